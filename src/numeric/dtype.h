// The element types that programs use, and what each one is made of.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace viewfuzz {

enum class DType : std::uint8_t {
  boolean,
  uint8,
  int8,
  int16,
  int32,
  int64,
  float16,
  bfloat16,
  float32,
  float64,
  complex64,
  complex128,
  uint16,
  uint32,
  uint64,
  float8_e4m3fn,
  float8_e5m2,
};

// In the order of torch's type promotion.
enum class Category : std::uint8_t { boolean, integer, floating, complex };

struct DTypeInfo {
  DType dtype;
  std::string_view name;  // as in torch.<name>
  std::int64_t size;      // bytes
  Category category;
  bool is_signed;
  int precision;  // floats: significant bits, the hidden one included
  DType part;     // complex: the dtype of each half; otherwise the dtype itself
};

std::span<const DTypeInfo> all_dtypes();
const DTypeInfo& info(DType dtype);
std::optional<DType> dtype_named(std::string_view name);

inline std::string_view name_of(DType dtype) { return info(dtype).name; }
inline std::int64_t size_of(DType dtype) { return info(dtype).size; }
inline DType part_of(DType dtype) { return info(dtype).part; }
inline bool is_bool(DType dtype) { return dtype == DType::boolean; }
inline bool is_integer(DType dtype) { return info(dtype).category == Category::integer; }
inline bool is_float(DType dtype) { return info(dtype).category == Category::floating; }
inline bool is_complex(DType dtype) { return info(dtype).category == Category::complex; }
inline bool is_integral(DType dtype) { return is_bool(dtype) || is_integer(dtype); }
inline bool is_inexact(DType dtype) { return !is_integral(dtype); }
inline bool is_real(DType dtype) { return !is_complex(dtype); }
inline bool is_number(DType dtype) { return !is_bool(dtype); }
inline bool is_real_number(DType dtype) { return is_real(dtype) && is_number(dtype); }
inline bool is_any(DType /*dtype*/) { return true; }
inline bool is_float8(DType dtype) { return is_float(dtype) && size_of(dtype) == 1; }
inline bool is_arithmetic_float(DType dtype) { return is_float(dtype) && !is_float8(dtype); }
inline bool is_half(DType dtype) { return is_float(dtype) && size_of(dtype) == 2; }

// float8 and the wide unsigned types, which torch views, casts and copies but does not compute in.
inline bool is_storage_only(DType dtype) { return dtype >= DType::uint16; }

// How many real numbers make one element.
inline std::size_t parts_in(DType dtype) { return is_complex(dtype) ? 2 : 1; }

// The dtype that kernels do a float dtype's arithmetic in: float32 for the narrow ones.
inline DType compute_dtype(DType dtype) {
  return part_of(dtype) == DType::float64 ? DType::float64 : DType::float32;
}

}  // namespace viewfuzz

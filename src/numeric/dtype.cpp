#include "numeric/dtype.h"

#include <array>

namespace viewfuzz {
namespace {

constexpr std::array<DTypeInfo, 17> kDTypes{{
    {DType::boolean, "bool", 1, Category::boolean, false, 0, DType::boolean},
    {DType::uint8, "uint8", 1, Category::integer, false, 0, DType::uint8},
    {DType::int8, "int8", 1, Category::integer, true, 0, DType::int8},
    {DType::int16, "int16", 2, Category::integer, true, 0, DType::int16},
    {DType::int32, "int32", 4, Category::integer, true, 0, DType::int32},
    {DType::int64, "int64", 8, Category::integer, true, 0, DType::int64},
    {DType::float16, "float16", 2, Category::floating, true, 11, DType::float16},
    {DType::bfloat16, "bfloat16", 2, Category::floating, true, 8, DType::bfloat16},
    {DType::float32, "float32", 4, Category::floating, true, 24, DType::float32},
    {DType::float64, "float64", 8, Category::floating, true, 53, DType::float64},
    {DType::complex64, "complex64", 8, Category::complex, true, 24, DType::float32},
    {DType::complex128, "complex128", 16, Category::complex, true, 53, DType::float64},
    {DType::uint16, "uint16", 2, Category::integer, false, 0, DType::uint16},
    {DType::uint32, "uint32", 4, Category::integer, false, 0, DType::uint32},
    {DType::uint64, "uint64", 8, Category::integer, false, 0, DType::uint64},
    {DType::float8_e4m3fn, "float8_e4m3fn", 1, Category::floating, true, 4, DType::float8_e4m3fn},
    {DType::float8_e5m2, "float8_e5m2", 1, Category::floating, true, 3, DType::float8_e5m2},
}};

}  // namespace

std::span<const DTypeInfo> all_dtypes() { return kDTypes; }

const DTypeInfo& info(DType dtype) { return kDTypes[static_cast<std::size_t>(dtype)]; }

std::optional<DType> dtype_named(std::string_view name) {
  for (const DTypeInfo& entry : kDTypes) {
    if (entry.name == name) return entry.dtype;
  }
  return std::nullopt;
}

}  // namespace viewfuzz

#include "numeric/number.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>

namespace viewfuzz {
namespace {

static_assert(std::endian::native == std::endian::little);

int width(DType dtype) { return static_cast<int>(size_of(dtype)) * 8; }
int fraction_bits(DType dtype) { return info(dtype).precision - 1; }
int max_exponent(DType dtype) { return (1 << (width(dtype) - info(dtype).precision - 1)) - 1; }
std::uint64_t sign_bit(DType dtype) { return std::uint64_t{1} << (width(dtype) - 1); }

// The bits just above the greatest finite number. float8_e4m3fn has no infinity: it spends its last
// exponent on numbers, and has its one NaN here.
std::uint64_t overflow_bits(DType dtype) {
  return sign_bit(dtype) -
         (dtype == DType::float8_e4m3fn ? 1 : std::uint64_t{1} << fraction_bits(dtype));
}

// The exponent of the leading bit, or that of the smallest normal number for denormals.
int exponent_of(Real value, DType dtype) {
  const int least = 1 - max_exponent(dtype);
  // A double's exponent is quicker to read, and is the same unless the value rounds up to a power
  // of 2.
  const auto near = static_cast<double>(value);
  if (std::isnormal(near)) {
    const auto bits = std::bit_cast<std::uint64_t>(near);
    if (near == value || bits << 12U != 0)
      return std::max(static_cast<int>(bits << 1U >> 53U) - 1023, least);
  }
  return value == 0 ? least : std::max(std::ilogb(value), least);
}

Real decode_float(std::uint64_t bits, DType dtype) {
  if (dtype == DType::float64) return std::bit_cast<double>(bits);
  if (dtype == DType::float32) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  const std::uint64_t hidden = std::uint64_t{1} << fraction_bits(dtype);
  const std::uint64_t fraction = bits & (hidden - 1);
  const int field = static_cast<int>((bits & ~sign_bit(dtype)) >> fraction_bits(dtype));
  Real magnitude = fraction == 0 ? kInfinity : std::numeric_limits<Real>::quiet_NaN();
  if ((bits & ~sign_bit(dtype)) < overflow_bits(dtype)) {
    magnitude = std::ldexp(static_cast<double>(field == 0 ? fraction : hidden + fraction),
                           std::max(field, 1) - max_exponent(dtype) - fraction_bits(dtype));
  }
  return (bits & sign_bit(dtype)) != 0 ? -magnitude : magnitude;
}

std::uint64_t encode_float(Real value, DType dtype) {
  if (dtype == DType::float64) return std::bit_cast<std::uint64_t>(static_cast<double>(value));
  if (dtype == DType::float32) return std::bit_cast<std::uint32_t>(static_cast<float>(value));
  const std::uint64_t sign = std::signbit(value) ? sign_bit(dtype) : 0;
  const std::uint64_t hidden = std::uint64_t{1} << fraction_bits(dtype);
  const std::uint64_t infinity = overflow_bits(dtype);
  if (std::isnan(value)) return infinity | hidden / 2;
  if (std::isinf(value)) return sign | infinity;
  const int exponent = exponent_of(value, dtype);
  const auto significand = static_cast<std::uint64_t>(
      std::rint(std::ldexp(std::abs(value), fraction_bits(dtype) - exponent)));
  // The hidden bit carries into the exponent field, which also handles rounding up to a power of 2.
  const auto field = static_cast<std::uint64_t>(exponent + max_exponent(dtype) - 1);
  return sign | std::min(field * hidden + significand, infinity);
}

template <typename Float>
std::string shortest(Float value) {
  std::array<char, 32> text{};
  std::string out(text.data(), std::to_chars(text.begin(), text.end(), value).ptr);
  return out.find_first_of(".en") == std::string::npos ? out + ".0" : out;
}

}  // namespace

Real decode(std::uint64_t bits, DType dtype) {
  if (is_float(dtype)) return decode_float(bits, dtype);
  if (!info(dtype).is_signed) return static_cast<Real>(bits);
  const int unused = 64 - width(dtype);
  return static_cast<Real>(static_cast<std::int64_t>(bits << unused) >> unused);
}

std::uint64_t encode(Real value, DType dtype) {
  if (is_float(dtype)) return encode_float(value, dtype);
  if (value >= 0) return static_cast<std::uint64_t>(value) & full_mask(dtype);
  return static_cast<std::uint64_t>(static_cast<std::int64_t>(value)) & full_mask(dtype);
}

Real round_to(Real value, DType dtype) {
  if (dtype == DType::float32) return static_cast<float>(value);
  if (dtype == DType::float64) return static_cast<double>(value);
  return decode_float(encode_float(value, dtype), dtype);
}

Real lowest(DType dtype) {
  if (is_float(dtype)) return -highest(dtype);
  return info(dtype).is_signed ? -highest(dtype) - 1 : 0;
}

Real highest(DType dtype) {
  if (is_bool(dtype)) return 1;
  if (is_float(dtype)) return decode_float(encode_float(kInfinity, dtype) - 1, dtype);
  return static_cast<Real>(full_mask(dtype) >> (info(dtype).is_signed ? 1U : 0U));
}

Real smallest_normal(DType dtype) {
  return decode_float(std::uint64_t{1} << fraction_bits(dtype), dtype);
}

Real ulp(Real value, DType dtype) {
  const std::int64_t exponent = exponent_of(value, dtype) - fraction_bits(dtype);
  if (std::abs(exponent) > 1022) return std::ldexp(Real{1}, static_cast<int>(exponent));
  return std::bit_cast<double>(static_cast<std::uint64_t>(exponent + 1023) << 52U);
}

Real last_set_bit(Real value) {
  if (value == 0) return kInfinity;
  int exponent = 0;
  const auto digits =
      static_cast<std::uint64_t>(std::ldexp(std::frexp(std::abs(value), &exponent), 64));
  return std::ldexp(Real{1}, exponent - 64 + std::countr_zero(digits));
}

Real steps_between(Real low, Real high, DType dtype) {
  const auto position = [dtype](Real value) {
    const auto magnitude = static_cast<Real>(encode_float(std::abs(value), dtype));
    return value < 0 ? -magnitude : magnitude;
  };
  return position(high) - position(low);
}

std::uint64_t full_mask(DType dtype) { return ~std::uint64_t{0} >> (64 - width(dtype)); }

std::uint64_t bits_at(const std::uint8_t* data, std::size_t index, DType dtype) {
  const auto size = static_cast<std::size_t>(size_of(part_of(dtype)));
  std::uint64_t bits = 0;
  std::memcpy(&bits, data + index * size, size);
  return bits;
}

void append_bits(Bytes& data, std::uint64_t bits, DType dtype) {
  for (std::int64_t i = 0; i < size_of(part_of(dtype)); ++i) {
    data.push_back(static_cast<std::uint8_t>(bits >> (8 * i)));
  }
}

std::string spell_number(Real value, DType dtype) {
  if (is_bool(dtype) && value <= 1) return value == 0 ? "False" : "True";
  if (!is_float(dtype))
    return cat(value < 0 ? "-" : "", static_cast<std::uint64_t>(std::abs(value)));
  if (std::isnan(value)) return "nan";
  if (dtype != DType::float64) {
    // Readers parse the text as a double first, so it has to survive rounding twice.
    std::string text = shortest(static_cast<float>(value));
    if (static_cast<float>(std::strtod(text.c_str(), nullptr)) == value) return text;
  }
  return shortest(static_cast<double>(value));
}

}  // namespace viewfuzz

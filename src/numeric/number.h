// Numbers and their bit patterns in each real dtype.
#pragma once

#include <cstdint>
#include <limits>
#include <string>

#include "base/text.h"
#include "numeric/dtype.h"

namespace viewfuzz {

// Holds every int64 and every float64 exactly, with bits to spare for unrounded results.
using Real = long double;
static_assert(std::numeric_limits<Real>::digits >= 64);

inline constexpr Real kInfinity = std::numeric_limits<Real>::infinity();

Real decode(std::uint64_t bits, DType dtype);

// Floats round to nearest. For the other dtypes the value must be whole and in range.
std::uint64_t encode(Real value, DType dtype);

// The nearest value of a float dtype, ties to even.
Real round_to(Real value, DType dtype);

// The finite range of a dtype.
Real lowest(DType dtype);
Real highest(DType dtype);

Real smallest_normal(DType dtype);

// The distance between neighbouring values of a float dtype at this magnitude.
Real ulp(Real value, DType dtype);

// The largest power of two that a finite value is a multiple of.
Real last_set_bit(Real value);

// How many values of a float dtype lie between two of them.
Real steps_between(Real low, Real high, DType dtype);

// All ones, as wide as the dtype.
std::uint64_t full_mask(DType dtype);

// The `index`th real number in little-endian data; a complex element counts as two.
std::uint64_t bits_at(const std::uint8_t* data, std::size_t index, DType dtype);
void append_bits(Bytes& data, std::uint64_t bits, DType dtype);

// The shortest text that reads back as this value in this dtype: "3", "0.1", "-0.0", "inf", "True".
std::string spell_number(Real value, DType dtype);

}  // namespace viewfuzz

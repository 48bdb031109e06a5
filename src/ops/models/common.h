// What the table's entries for models' ops share: reading arguments, steps of envelopes, and draws.
#pragma once

#include <optional>

#include "ops/numerics.h"
#include "ops/op_table.h"

namespace viewfuzz {

// Past this many terms, an op's envelope is measured instead.
inline constexpr std::int64_t kMostEnvelopeTerms = std::int64_t{1} << 22;

// An op's arguments by name, with their defaults.
class Arguments {
 public:
  Arguments(Definition& d, const Op& op) : d_(d), op_(op) {}

  // Whether the op has such a parameter, and the argument is not None.
  bool has(std::string_view name) const;

  Operand tensor(std::string_view name) const { return d_.tensor(argument_of(op_, name)); }
  Real real(std::string_view name) const;
  std::int64_t integer(std::string_view name) const;
  bool flag(std::string_view name) const {
    return has(name) && argument_of(op_, name) == Arg{true};
  }

  // One number for each of `count` dims. A single one stands for all.
  Shape list(std::string_view name, std::size_t count) const;

  // The dims that an argument names, from 0. None and an empty list name all.
  Shape dims(std::string_view name, const Layout& x) const;

  // Throws NotCovered unless it is a float tensor of 16 bits or more.
  Operand floats(std::string_view name) const;

  // Throws UndefinedBehaviour if an element depends on rounding.
  Shape indices(std::string_view name) const;

 private:
  Definition& d_;
  const Op& op_;
};

// Applies `function` to the elements along `dims`, once for each position in the other dims. It
// gives as many numbers as it takes, which stay in their places, or else one number or any for a
// single dim.
using RowFunction = std::function<Numbers(const Numbers&)>;
Operand over_rows(Numerics& d, const Operand& x, const Shape& dims, DType dtype,
                  const RowFunction& function);

// The same values and derivatives, with these relative errors.
Operand loosened(Numerics& d, const Operand& x, Real value_error, Real slope_error);

// With room for a kernel that takes the same steps in another order, and for its backward formula.
Operand with_slack(Numerics& d, const Operand& x);

// A node with this derivative by each of the numbers.
Tape::Node hub_of(Numerics& d, const Numbers& numbers, const Interval& slope);

// The op's result, if nothing is known of it but that it depends on these.
Operand unknown_result(Numerics& d, const std::vector<Operand>& operands);

Operand cast_to(Definition& d, const Operand& x, DType dtype);
Operand reshaped(Definition& d, const Operand& x, const Shape& shape);

std::vector<Interval> values_of(const Numbers& numbers);
bool are_finite(const Numbers& numbers);
Real largest_magnitude(const Numbers& numbers);

// A float tensor with elements. If it is a new input, it has this shape, and otherwise its rank.
Operand draw_floats(Draw& draw, const Shape& shape);

// One of any shape, or a few rows of some length at which kernels change.
Operand draw_rows(Draw& draw);

// A dim that is mostly the last, and may be written as a negative number.
std::int64_t draw_row_dim(Draw& draw, const Layout& x);

// One dim or several.
Shape draw_dims(Draw& draw, const Layout& x);

// A tensor of this shape with that probability, and otherwise None.
Arg draw_optional(Draw& draw, double probability, DType dtype, const Shape& shape);

// A new input of multiples of 1/16, from `low` to `high`.
Operand draw_between(Draw& draw, DType dtype, const Shape& shape, double low, double high);

// Gives the entries their family.
std::vector<OpInfo> in_family(Family family, std::vector<OpInfo> ops);

}  // namespace viewfuzz

#include "ops/models/common.h"

#include <algorithm>
#include <numeric>

#include "base/error.h"

namespace viewfuzz {
namespace {

namespace iv = interval;

// The row-major index of each element, in an order in which `dims` come last.
std::vector<std::int64_t> with_dims_last(const Shape& shape, const Shape& dims) {
  const Layout dense = contiguous_layout(DType::int64, shape);
  Layout reordered;
  for (const bool is_listed : {false, true}) {
    for (std::int64_t dim = 0; dim < rank(dense); ++dim) {
      if ((std::ranges::count(dims, dim) > 0) != is_listed) continue;
      reordered.shape.push_back(shape[dim]);
      reordered.strides.push_back(dense.strides[dim]);
    }
  }
  return positions(reordered);
}

}  // namespace

bool Arguments::has(std::string_view name) const {
  const auto is_named = [&](const Parameter& parameter) { return parameter.name == name; };
  return std::ranges::any_of(op_info(op_).parameters, is_named) && argument_of(op_, name) != Arg{};
}

Real Arguments::real(std::string_view name) const {
  const Arg& arg = argument_of(op_, name);
  if (const auto* number = std::get_if<double>(&arg)) return *number;
  return static_cast<Real>(integer(name));
}

std::int64_t Arguments::integer(std::string_view name) const {
  if (const auto* whole = std::get_if<std::int64_t>(&argument_of(op_, name))) return *whole;
  throw InvalidProgram(cat(op_.schema, ": `", name, "` must be a number"));
}

Shape Arguments::list(std::string_view name, std::size_t count) const {
  const Shape& given = list_argument(argument_of(op_, name));
  if (given.size() != count && given.size() != 1)
    throw InvalidProgram(cat(op_.schema, ": `", name, "` must have 1 or ", count, " numbers"));
  return given.size() == count ? given : Shape(count, given.front());
}

Shape Arguments::dims(std::string_view name, const Layout& x) const {
  const Arg& arg = argument_of(op_, name);
  Shape dims;
  if (const auto* list = std::get_if<Shape>(&arg)) dims = *list;
  if (const auto* dim = std::get_if<std::int64_t>(&arg)) dims = {*dim};
  if (dims.empty() || rank(x) == 0) {
    dims.resize(x.shape.size());
    std::iota(dims.begin(), dims.end(), 0);
  }
  for (std::int64_t& dim : dims) dim += dim < 0 ? rank(x) : 0;
  return dims;
}

Operand Arguments::floats(std::string_view name) const {
  Operand x = tensor(name);
  if (!is_arithmetic_float(x.dtype)) throw NotCovered{};
  return x;
}

Shape Arguments::indices(std::string_view name) const {
  Shape found;
  for (const Interval& index : d_.values(argument_of(op_, name))) {
    if (!iv::is_point(index))
      throw UndefinedBehaviour(cat("`", name, "` of ", op_.schema, " depends on rounding"));
    found.push_back(static_cast<std::int64_t>(index.lo));
  }
  return found;
}

Operand over_rows(Numerics& d, const Operand& x, const Shape& dims, DType dtype,
                  const RowFunction& function) {
  std::int64_t length = 1;
  for (const std::int64_t dim : dims) length *= x.shape.at(dim);
  if (numel(x.shape) == 0) throw NotCovered{};
  const Numbers all = d.numbers(x);
  const std::vector<std::int64_t> from = with_dims_last(x.shape, dims);
  Numbers results;
  for (auto first = from.begin(); first != from.end(); first += length) {
    Numbers row(length);
    std::transform(first, first + length, row.begin(), [&](std::int64_t i) { return all[i]; });
    std::ranges::copy(function(row), std::back_inserter(results));
  }
  const std::int64_t given = std::ssize(results) / (std::ssize(all) / length);
  Shape shape = x.shape;
  for (const std::int64_t dim : given == length ? Shape{} : dims) shape[dim] = given;
  const std::vector<std::int64_t> to = with_dims_last(shape, dims);
  Numbers placed(results.size());
  for (std::size_t i = 0; i < to.size(); ++i) placed[to[i]] = results[i];
  return d.tensor_of(dtype, shape, placed);
}

Operand loosened(Numerics& d, const Operand& x, Real value_error, Real slope_error) {
  Numbers numbers = d.numbers(x);
  const Interval slope = with_relative_error(iv::point(1), slope_error);
  for (Number& number : numbers) {
    number = {iv::either_zero(with_relative_error(number.value, value_error)),
              d.node(compute_dtype(x.dtype), {{number.node, slope}})};
  }
  return d.tensor_of(x.dtype, x.shape, numbers);
}

Operand with_slack(Numerics& d, const Operand& x) {
  return loosened(d, x, 8 * epsilon(x.dtype), 4 * roundoff(x.dtype) + 16 * epsilon(x.dtype));
}

Tape::Node hub_of(Numerics& d, const Numbers& numbers, const Interval& slope) {
  std::vector<Tape::Edge> edges;
  for (const Number& number : numbers) edges.push_back({number.node, slope});
  return d.node(DType::float64, std::move(edges));
}

Operand unknown_result(Numerics& d, const std::vector<Operand>& operands) {
  Numbers all;
  for (const Operand& operand : operands)
    std::ranges::copy(d.numbers(operand), std::back_inserter(all));
  const Layout result = d.result();
  const Number unknown{iv::anything(), hub_of(d, all, iv::anything())};
  return d.tensor_of(result.dtype, result.shape, Numbers(numel(result.shape), unknown));
}

Operand cast_to(Definition& d, const Operand& x, DType dtype) {
  return x.dtype == dtype ? x : d.op("aten::to.dtype", {x, dtype});
}

Operand reshaped(Definition& d, const Operand& x, const Shape& shape) {
  return d.op("aten::reshape", {x, shape});
}

std::vector<Interval> values_of(const Numbers& numbers) {
  std::vector<Interval> values(numbers.size());
  std::ranges::transform(numbers, values.begin(), &Number::value);
  return values;
}

bool are_finite(const Numbers& numbers) {
  return std::ranges::all_of(numbers, iv::is_finite, &Number::value);
}

Real largest_magnitude(const Numbers& numbers) {
  Real largest = 0;
  for (const Number& number : numbers) largest = std::max(largest, iv::magnitude(number.value));
  return largest;
}

Operand draw_floats(Draw& draw, const Shape& shape) {
  const auto fits = [&](const Layout& x) {
    return x.shape.size() == shape.size() && numel(x.shape) > 0;
  };
  return draw.tensor_or_new(is_arithmetic_float, fits, shape);
}

Operand draw_rows(Draw& draw) {
  if (draw.chance(0.7)) return draw.tensor(is_arithmetic_float);
  const auto length = draw.one_of<std::int64_t>({5, 15, 16, 31, 33, 64, 100, 257, 1025});
  return draw_floats(draw, {draw.between(1, length > 200 ? 2 : 4), length});
}

std::int64_t draw_row_dim(Draw& draw, const Layout& x) {
  return draw.chance(0.4) ? -1 : draw.dim(x) - (draw.chance(0.2) ? rank(x) : 0);
}

Shape draw_dims(Draw& draw, const Layout& x) {
  if (rank(x) < 2 || draw.chance(0.6)) return {draw_row_dim(draw, x)};
  Shape dims = draw.permutation(rank(x));
  dims.resize(draw.between(2, rank(x)));
  return dims;
}

Arg draw_optional(Draw& draw, double probability, DType dtype, const Shape& shape) {
  return draw.chance(probability) ? Arg{draw.tensor_of(dtype, shape)} : Arg{};
}

Operand draw_between(Draw& draw, DType dtype, const Shape& shape, double low, double high) {
  constexpr double steps = 16;
  return draw.filled(dtype, shape, [&](std::int64_t /*index*/) {
    const auto step = [](double bound) { return static_cast<std::int64_t>(bound * steps); };
    return static_cast<Real>(draw.between(step(low), step(high))) / steps;
  });
}

std::vector<OpInfo> in_family(Family family, std::vector<OpInfo> ops) {
  for (OpInfo& op : ops) op.family = family;
  return ops;
}

}  // namespace viewfuzz

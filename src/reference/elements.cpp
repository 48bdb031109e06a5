#include "reference/elements.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"

namespace viewfuzz {
namespace {

namespace iv = interval;

// Kernels negate by flipping a bit or by subtracting from zero, and the neg bit promises neither.
Interval lazily_negated(const Interval& x) { return iv::either_zero(iv::neg(x)); }

Interval to_integer(const Interval& x, DType from, DType to) {
  if (is_integral(from))
    return iv::is_point(x) ? iv::point(decode(encode(x.lo, to), to)) : iv::anything();
  const Real whole = std::trunc(x.lo);
  const bool defined =
      iv::is_finite(x) && whole == std::trunc(x.hi) && whole >= lowest(to) && whole <= highest(to);
  return defined ? iv::point(whole + 0) : iv::anything();
}

Interval convert_part(const Interval& x, DType from, DType to) {
  if (from == to) return x;
  const Interval seen = is_float(from) ? iv::maybe_flushed(x, compute_dtype(from)) : x;
  if (is_bool(to)) return iv::nonzero(seen);
  if (is_integer(to)) return to_integer(seen, from, to);
  // Past the end of a float8 dtype, some kernels saturate and others do not.
  if (is_float8(to) && iv::has_numbers(seen) && iv::magnitude(seen) > highest(to))
    return iv::anything();
  // Some GPUs reach float8 by way of float16.
  if (is_float8(to)) return iv::maybe_rounded(iv::maybe_rounded(seen, DType::float16), to);
  return iv::maybe_flushed(iv::maybe_rounded(seen, to), compute_dtype(to));
}

}  // namespace

ComplexInterval convert(const ComplexInterval& value, DType from, DType to) {
  ComplexInterval out{convert_part(value.re, part_of(from), part_of(to)), iv::point(0)};
  if (is_complex(from) && is_real(to) && !is_bool(to)) return out;
  if (is_complex(from)) out.im = convert_part(value.im, part_of(from), part_of(to));
  return is_bool(to) ? ComplexInterval{iv::maximum(out.re, out.im), iv::point(0)} : out;
}

ComplexInterval scalar_operand(const Arg& scalar, DType dtype) {
  const auto real = [&](auto value, DType from) {
    return convert({iv::point(static_cast<Real>(value)), iv::point(0)}, from, dtype);
  };
  if (const auto* value = std::get_if<bool>(&scalar)) return real(*value, DType::boolean);
  if (const auto* value = std::get_if<std::int64_t>(&scalar)) return real(*value, DType::int64);
  if (const auto* value = std::get_if<double>(&scalar)) return real(*value, DType::float64);
  if (const auto* z = std::get_if<std::complex<double>>(&scalar)) {
    return convert({iv::point(z->real()), iv::point(z->imag())}, DType::complex128, dtype);
  }
  throw InvalidProgram("an operand must be a tensor or a number");
}

Elements::Elements(const aten::Tensor& tensor, Memory& memory, Shadow& shadow,
                   Strictness strictness)
    : tensor_(&tensor),
      memory_(&memory),
      shadow_(&shadow),
      strictness_(strictness),
      part_(part_of(tensor.layout.dtype)),
      tracked_(aten::requires_grad(tensor)),
      positions_(positions(tensor.layout)) {}

std::size_t Elements::byte_of(std::size_t index, std::size_t part) const {
  return positions_[index] * size_of(dtype()) + part * size_of(part_);
}

Cells Elements::cells_of(std::size_t index, std::size_t part) const {
  return Cells(memory_->cells).subspan(byte_of(index, part), size_of(part_));
}

std::uint64_t Elements::eager_bits(std::size_t index, std::size_t part) const {
  return bits_at(&tensor_->storage[byte_of(index, part)], 0, part_);
}

Real Elements::eager_value(std::size_t index, std::size_t part) const {
  const Real stored = decode(eager_bits(index, part), part_);
  return is_negated(part) ? -stored : stored;
}

Interval Elements::loosened(const Interval& range) const {
  return strictness_ == Strictness::lenient && is_float(part_) ? iv::either_zero(range) : range;
}

ComplexInterval Elements::load(std::size_t index) const {
  const auto read = [&](std::size_t part) {
    const Interval stored = shadow_->load(cells_of(index, part), part_);
    return is_negated(part) ? lazily_negated(stored) : stored;
  };
  return {read(0), is_complex(dtype()) ? read(1) : iv::point(0)};
}

void Elements::store(std::size_t index, const ComplexInterval& value) {
  for (std::size_t part = 0; part < parts_in(dtype()); ++part) {
    const Interval range = loosened(part == 0 ? value.re : value.im);
    shadow_->store(cells_of(index, part), is_negated(part) ? lazily_negated(range) : range, part_);
  }
}

void Elements::store_eager_value(std::size_t index) {
  const Cells cells = cells_of(index, 0);
  store_bits(cells, eager_bits(index, 0));
}

void Elements::assign(std::size_t index, const Elements& source, std::size_t source_index) {
  const bool lazy = tensor_->conj || tensor_->neg || source.tensor_->conj || source.tensor_->neg;
  if (lazy || source.dtype() != dtype()) {
    store(index, convert(source.load(source_index), source.dtype(), dtype()));
    return;
  }
  for (std::size_t part = 0; part < parts_in(dtype()); ++part) {
    const Cells from = source.cells_of(source_index, part);
    std::copy(from.begin(), from.end(), cells_of(index, part).begin());
  }
  forget_unpromised_bits(index);
}

void Elements::forget_unpromised_bits(std::size_t index) {
  if (!is_float(part_)) return;
  for (std::size_t part = 0; part < parts_in(dtype()); ++part) {
    const Interval range = shadow_->load(cells_of(index, part), part_);
    if (range.nan || (strictness_ == Strictness::lenient && iv::touches_zero(range))) {
      shadow_->store(cells_of(index, part), loosened(range), part_);
    }
  }
}

bool Elements::contains_eager_value(std::size_t index) const {
  for (std::size_t part = 0; part < parts_in(dtype()); ++part) {
    if (!allows(shadow_->observe(cells_of(index, part), part_), eager_bits(index, part), part_))
      return false;
  }
  return true;
}

Tape::Edge Elements::edge(std::size_t index, std::size_t part, const Interval& slope) const {
  if (!tracked_ || memory_->nodes.empty() || part >= parts_in(dtype())) return {};
  return {memory_->nodes[byte_of(index, part)], is_negated(part) ? iv::neg(slope) : slope};
}

void Elements::record(Tape& tape, std::size_t index, std::size_t part,
                      std::vector<Tape::Edge> edges) {
  for (Tape::Edge& edge : edges) edge.slope = is_negated(part) ? iv::neg(edge.slope) : edge.slope;
  memory_->nodes.resize(memory_->cells.size());
  memory_->nodes[byte_of(index, part)] = tape.add(part_, std::move(edges));
}

Bound Elements::bound(std::size_t index, std::size_t part) const {
  const Bound stored = shadow_->observe(cells_of(index, part), part_);
  const bool any_zero =
      strictness_ == Strictness::lenient && is_float(part_) && iv::touches_zero(stored.range);
  // Whoever observes a tensor with a conj or neg bit resolves it first, and that is a copy.
  if (!tensor_->conj && !tensor_->neg && !any_zero) return stored;
  const Interval range = loosened(is_negated(part) ? lazily_negated(stored.range) : stored.range);
  if (!iv::is_point(range)) return {.range = range};
  return {encode(range.lo, part_), full_mask(part_), range};
}

}  // namespace viewfuzz

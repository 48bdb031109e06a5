// Ops from torch's OpInfo database. Its own tests run each alone, and here they read views and
// fused results, and writes come after them.
#include <cmath>

#include "generators/motif.h"
#include "generators/samples.h"

namespace viewfuzz {
namespace {

constexpr std::size_t kSampledOps = 3;
constexpr int kAttemptsAtASample = 8;

// Multiples of 1 / `fineness`, or of 1 for integers.
Fill numbers_within(DType dtype, Real low, Real high, Real fineness) {
  const DType part = part_of(dtype);
  const Real steps = is_float(part) ? fineness : 1;
  const auto end = [&](Real value) {
    return std::llround(std::clamp(value, lowest(part), highest(part)) * steps);
  };
  return [=, from = end(low), to = end(high)](Random& random, std::int64_t /*index*/) {
    return static_cast<Real>(random.between(from, to)) / steps;
  };
}

// The same values, or nearly, by way of ops that a compiler fuses or takes for views.
Operand disguised(MotifWriter& m, const Operand& x) {
  const std::int64_t dim = m.draw.dim(x);
  switch (m.random.between(0, 7)) {
    case 0:
      return m.op("aten::flip", {x, Shape{dim}});
    case 1:
      return is_bool(x.dtype)
                 ? x
                 : m.op("aten::mul.Tensor", {x, is_inexact(x.dtype) ? Arg{0.5} : Arg{1}});
    case 2:
      return rank(x) < 2 ? x : m.transposed(m.op("aten::contiguous", {m.transposed(x)}));
    case 3:
      if (x.dtype != DType::float32) return x;
      return m.op("aten::view.dtype", {m.op("aten::view.dtype", {x, DType::int32}), x.dtype});
    default:
      return x;
  }
}

Operand operand_for(MotifWriter& m, const SampleTensor& tensor, DType drawn, bool any_data) {
  const DType dtype = tensor.dtype.value_or(drawn);
  if (const std::optional<Shape>& values = tensor.values) {
    return m.input(dtype, tensor.shape, [&](Random& /*from*/, std::int64_t index) {
      return values->empty() ? 0 : static_cast<Real>((*values)[index % std::ssize(*values)]);
    });
  }
  const std::optional<Operand> earlier =
      m.draw.existing([&](const Layout& x) { return x.dtype == dtype && x.shape == tensor.shape; });
  if (earlier && m.random.chance(0.25)) return *earlier;
  const Fill within = numbers_within(dtype, tensor.low, tensor.high, m.random.one_of({16, 16, 2}));
  return disguised(m, m.draw.add_input(dtype, tensor.shape, any_data ? Fill{} : within));
}

DType dtype_for(MotifWriter& m, const OpSample& sample) {
  std::vector<double> weights;
  for (const DTypeInfo& entry : all_dtypes()) {
    const double weight = entry.dtype == DType::float32 ? 8 : is_float(entry.dtype) ? 1.5 : 0.5;
    weights.push_back(
        sample.dtypes.contains(entry.dtype) && m.draw.generator().allows(entry.dtype) ? weight : 0);
  }
  const std::size_t index = m.random.weighted(weights);
  if (index == weights.size()) throw NoFit{};
  return all_dtypes()[index].dtype;
}

void write_sample(MotifWriter& m, const OpSample& sample) {
  const DType dtype = dtype_for(m, sample);
  const bool any_data = m.random.chance(0.25);
  std::vector<Operand> tensors;
  for (const SampleTensor& tensor : sample.tensors)
    tensors.push_back(operand_for(m, tensor, dtype, any_data));
  Op op = sample.op;
  for (Ref* use : uses(op)) *use = tensors.at(use->index);
  const Operand result = m.op(op);
  if (m.random.chance(0.3)) m.any_op(Family::arithmetic, result);
  if (m.random.chance(0.3))
    m.any_op(Family::write,
             tensors.empty() || m.random.chance(0.3) ? result : m.random.element_of(tensors));
}

}  // namespace

void sampled_ops(MotifWriter& m) {
  const GeneratorOptions& generator = m.draw.generator();
  std::vector<const std::vector<OpSample>*> choices;
  for (const auto& [name, some] : samples()) {
    if (generator.ops.allows(name) &&
        (generator.featured_sample.empty() || generator.featured_sample == name))
      choices.push_back(&some);
  }
  const auto is_sampled = [](const Op& op) { return op.pass_through.has_value(); };
  const auto count = [&] {
    return static_cast<std::size_t>(std::ranges::count_if(m.draw.ops(), is_sampled));
  };
  for (int attempt = 0; !choices.empty() && attempt < kAttemptsAtASample && count() < kSampledOps;
       ++attempt) {
    try {
      write_sample(m, m.random.element_of(*m.random.element_of(choices)));
    } catch (const NoFit&) {
      // The next sample may suit.
    }
  }
  if (count() == 0) throw NoFit{};
}

}  // namespace viewfuzz

// A pass-through op is an ATen op from outside the table, so it has no rule. Its envelope is
// measured: it runs again in float64, and on operands pushed to the ends of their envelopes.
#include <algorithm>
#include <bit>
#include <cmath>

#include "base/error.h"
#include "reference/measured.h"
#include "reference/rules.h"

namespace viewfuzz {
namespace {

namespace iv = interval;

// A compiler may be this many times as far from LibTorch as the farthest probe.
constexpr Real kProbeFactor = 8;

// Probes come in opposite pairs, so that one of each pair flips a near tie.
constexpr int kProbePairs = 4;

// With less room than this factor below the largest float, a partial result may overflow.
constexpr Real kHeadroom = 64;

bool name_contains(const Op& op, std::initializer_list<std::string_view> parts) {
  return std::any_of(parts.begin(), parts.end(), [&](std::string_view part) {
    return base_name(op.schema).find(part) != std::string_view::npos;
  });
}

// Whether an infinity or a NaN gets into the result may depend on the order of the op's steps, or
// on which neighbours an interpolation gives a weight of zero.
bool may_spread(const Op& op, const Interval& number, DType dtype) {
  if (!iv::is_finite(number)) return name_contains(op, {"upsample", "grid_sampler"});
  return std::max(-number.lo, number.hi) > highest(compute_dtype(part_of(dtype))) / kHeadroom;
}

// LibTorch's float64 kernels for these have polynomials or constants that are good for float32
// alone. No probe can show that, and a compiler's result may be the nearer one.
bool has_short_constants(const Op& op) {
  return name_contains(op, {"special_", "i0", "gamma", "erfinv", "binary_cross_entropy"});
}

// LibTorch's are off by more than float32's rounding, and a compiler may call the C library's.
using Function = double (*)(double);
Function true_bessel_function(const Op& op) {
  static const std::map<std::string_view, Function> functions{{"special_bessel_j0", ::j0},
                                                              {"special_bessel_j1", ::j1},
                                                              {"special_bessel_y0", ::y0},
                                                              {"special_bessel_y1", ::y1}};
  const auto found = functions.find(base_name(op.schema));
  return found == functions.end() ? nullptr : found->second;
}

bool is_a_float_dtype(const Arg& arg) {
  return std::holds_alternative<DType>(arg) && is_float(std::get<DType>(arg));
}

bool is_zero(const Interval& x) { return !x.nan && x.lo == 0 && x.hi == 0; }

// The same on every run, and without a pattern that an op's symmetry could cancel.
bool is_pushed_up(std::uint64_t index, int pair) {
  std::uint64_t mixed = (index * kProbePairs + pair + 1) * 0x9e3779b97f4a7c15;
  mixed = (mixed ^ (mixed >> 31U)) * 0xbf58476d1ce4e5b9;
  // Any two numbers go opposite ways in one of the further pairs.
  if (pair >= kProbePairs) return (index >> static_cast<unsigned>(pair - kProbePairs)) % 2 == 0;
  return pair == 0 || (mixed >> 40U) % 2 == 0;
}

class Prober {
 public:
  // With `promoted`, integers are passed as floats of that dtype.
  Prober(const Op& op, const std::map<Ref, Elements>& operands, std::optional<DType> promoted)
      : op_(op), operands_(operands), promoted_(promoted) {}

  // `number` gives the value of each float in the operands. Throws InvalidProgram if the op fails.
  template <typename Number>
  std::vector<Real> run(bool in_float64, Number number) const {
    std::map<Ref, aten::Tensor> copies;
    std::uint64_t count = 0;
    for (const auto& [ref, elements] : operands_) {
      DType dtype = promoted_.value_or(elements.dtype());
      if (in_float64 && is_inexact(dtype))
        dtype = is_complex(dtype) ? DType::complex128 : DType::float64;
      Bytes data;
      for (std::size_t i = 0; i < elements.size(); ++i) {
        for (std::size_t part = 0; part < parts_in(dtype); ++part) {
          const Real value = is_inexact(dtype) ? number(elements, i, part, count++)
                                               : elements.eager_value(i, part);
          append_bits(data, encode(value, part_of(dtype)), dtype);
        }
      }
      copies[ref] = aten::from_bytes(dtype, elements.shape(), data);
    }
    std::map<Ref, std::vector<Real>> before;
    for (const auto& [ref, copy] : copies) {
      if (!writes(op_) || ref != viewfuzz::operands(op_).front()) before[ref] = numbers_of(copy);
    }
    // A compiler may drop the cast that a `dtype` asks for.
    Op op = op_;
    if (in_float64) std::ranges::replace_if(op.args, is_a_float_dtype, DType::float64);
    const std::vector<aten::Tensor> results = aten::call(
        op, [&](Ref ref) -> auto& { return copies.at(ref); });
    const auto same = [](Real a, Real b) { return a == b || (std::isnan(a) && std::isnan(b)); };
    for (const auto& [ref, numbers] : before) {
      if (!std::ranges::equal(numbers, numbers_of(copies.at(ref)), same))
        throw InvalidProgram(cat(op_.schema, " writes to an argument other than its first"));
    }
    return op_.pick >= 0 && op_.pick < std::ssize(results) ? numbers_of(results[op_.pick])
                                                           : std::vector<Real>{};
  }

 private:
  const Op& op_;
  const std::map<Ref, Elements>& operands_;
  std::optional<DType> promoted_;
};

Interval part_at(const Elements& elements, std::size_t index, std::size_t part) {
  const ComplexInterval number = elements.load(index);
  return part == 0 ? number.re : number.im;
}

// An end of the number's envelope, and one unit beyond: inside the op, a compiler may round
// differently before it compares or steps.
Real pushed(const Elements& elements, std::size_t index, std::size_t part, DType dtype, bool up) {
  const Interval range = part_at(elements, index, part);
  if (!iv::is_finite(range) || is_zero(range)) return elements.eager_value(index, part);
  const Real end = up ? range.hi : range.lo;
  return end + (up ? 1 : -1) * ulp(end, part_of(dtype));
}

Real root_mean_square(const std::vector<Real>& numbers) {
  Real sum = 0;
  for (const Real number : numbers) sum += std::isfinite(number) ? number * number : 0;
  return numbers.empty() ? 0 : std::sqrt(sum / static_cast<Real>(numbers.size()));
}

void record_unknown_derivatives(const Application& app) {
  std::vector<Tape::Edge> edges;
  for (const auto& [ref, elements] : app.operands) {
    for (std::size_t i = 0; i < elements.size() * 2; ++i)
      edges.push_back(elements.edge(i / 2, i % 2, iv::anything()));
  }
  const Tape::Node hub = app.tape->add(DType::float64, std::move(edges));
  for (std::size_t i = 0; i < app.result.size(); ++i) {
    for (std::size_t part = 0; part < parts_in(app.result.dtype()); ++part)
      app.result.record(*app.tape, i, part, {{hub, iv::anything()}});
  }
}

}  // namespace

std::vector<Real> numbers_of(const aten::Tensor& tensor) {
  const aten::Tensor dense =
      aten::call(
          {"aten::clone", {input_ref(0)}}, [&](Ref /*ref*/) -> auto& { return tensor; })
          .front();
  const DType dtype = dense.layout.dtype;
  std::vector<Real> numbers;
  for (const std::int64_t position : positions(dense.layout)) {
    for (std::size_t part = 0; part < parts_in(dtype); ++part) {
      numbers.push_back(
          decode(bits_at(dense.storage.data(), position * parts_in(dtype) + part, part_of(dtype)),
                 part_of(dtype)));
    }
  }
  return numbers;
}

Probes run_probes(const Op& op, const aten::Lookup& tensors,
                  const std::map<Ref, Elements>& operands) {
  const aten::Tags tags = aten::tags_of(op);
  if (tags.may_name_a_file)
    throw InvalidProgram(
        cat(op.schema, " takes text that may name a file, so it cannot be passed through"));
  Probes probes{.allows_anything = tags.random && !name_contains(op, {"attention"})};
  bool floats = false;
  std::size_t numbers = 0;
  for (const auto& [ref, elements] : operands) {
    numbers += elements.size() * parts_in(elements.dtype());
    floats = floats || is_inexact(elements.dtype());
    for (std::size_t i = 0; i < elements.size() * parts_in(elements.dtype()); ++i) {
      const std::size_t parts = parts_in(elements.dtype());
      const Interval range = part_at(elements, i / parts, i % parts);
      const bool is_known = iv::is_point(range) || !iv::has_numbers(range);
      probes.allows_anything =
          probes.allows_anything ||
          !(is_known || (is_inexact(elements.dtype()) && iv::is_finite(range))) ||
          (is_inexact(elements.dtype()) && !tags.pointwise && !tags.view &&
           may_spread(op, range, elements.dtype()));
    }
  }
  // These may divide integers, which can kill the process.
  if (!floats && name_contains(op, {"div", "remainder", "fmod"}))
    throw InvalidProgram(cat(op.schema, " on integers cannot be passed through"));
  // Fresh memory holds anything, and which of two equal integers comes first is not promised.
  probes.allows_anything = probes.allows_anything || name_contains(op, {"empty"}) ||
                           (!floats && (op.pick > 0 || name_contains(op, {"argsort"})) &&
                            name_contains(op, {"sort", "topk", "median", "mode", "kthvalue"}));
  if (probes.allows_anything || tags.view) {
    // An op like reshape may or may not return a view, and a view needs no probes.
    if (probes.allows_anything || aten::call(op, tensors).front().storage_id ==
                                      tensors(viewfuzz::operands(op).front()).storage_id)
      return probes;
  }

  // A function of floats rounds as much when it is given integers.
  std::optional<DType> promoted;
  if (!floats && tags.pointwise && !writes(op)) {
    const DType result = aten::call(op, tensors).front().layout.dtype;
    floats = is_float(result);
    if (floats) promoted = result;
  }
  const Prober prober(op, operands, promoted);
  const auto as_is = [](const Elements& elements, std::size_t i, std::size_t part,
                        std::uint64_t /*count*/) { return elements.eager_value(i, part); };
  const std::size_t size = prober.run(false, as_is).size();
  // A tie may be between any two numbers, and these ops show which way it was broken.
  const bool ranks = name_contains(
      op, {"sort", "topk", "median", "mode", "kthvalue", "max", "min", "bucketize", "unique"});
  const int pairs = kProbePairs + (ranks ? static_cast<int>(std::bit_width(numbers)) : 0);
  for (int probe = 0; floats && probe < 2 * pairs; ++probe) {
    probes.results.push_back(prober.run(
        false, [&](const Elements& elements, std::size_t i, std::size_t part, std::uint64_t count) {
          return pushed(elements, i, part, promoted.value_or(elements.dtype()),
                        is_pushed_up(count, probe / 2) == (probe % 2 == 0));
        }));
    if (probes.results.back().size() != size)
      throw UndefinedBehaviour(cat("the shape of ", op.schema, " depends on rounding"));
  }
  try {
    if (floats || std::ranges::any_of(op.args, is_a_float_dtype))
      probes.in_float64 = prober.run(true, as_is);
  } catch (const InvalidProgram&) {
    // The op has no float64 kernel, so the other probes must suffice.
  }
  if (probes.in_float64.size() != size) probes.in_float64.clear();
  if (const Function function = true_bessel_function(op)) {
    const Elements& x = operands.begin()->second;
    for (std::size_t i = 0; i < x.size(); ++i)
      probes.in_truth.push_back(function(static_cast<double>(x.eager_value(i, 0))));
  }
  if (!tags.pointwise && !operands.empty()) {
    const aten::Tensor& first = tensors(viewfuzz::operands(op).front());
    probes.terms = std::max<Real>(1, static_cast<Real>(numel(first.layout.shape)) /
                                         static_cast<Real>(std::max<std::size_t>(size, 1)));
    probes.scale = is_inexact(first.layout.dtype) ? root_mean_square(numbers_of(first)) : 0;
  }
  return probes;
}

RuleOutcome apply_probed(const Application& app) {
  const Probes& probes = app.probes;
  const DType dtype = app.result.dtype();
  const std::size_t parts = parts_in(dtype);
  if (app.tape != nullptr) record_unknown_derivatives(app);

  std::vector<Real> centre(app.result.size() * parts);
  std::vector<Real> spread(centre.size());
  for (std::size_t k = 0; k < centre.size(); ++k) {
    centre[k] = app.result.eager_value(k / parts, k % parts);
    const auto widen = [&](Real other) {
      if (other != centre[k])
        spread[k] = std::isnan(other - centre[k])
                        ? kInfinity
                        : std::max(spread[k], std::abs(other - centre[k]));
    };
    for (const std::vector<Real>& result : probes.results) widen(result[k]);
    if (!probes.in_float64.empty()) widen(probes.in_float64[k]);
  }
  // In a reduction, a few probes may miss one element's error, so each also gets the typical error.
  // A pointwise op gets a small absolute error, for formulas that cancel, like exp(x) - 1.
  const bool is_coarse = dtype == DType::float64 && has_short_constants(app.op);
  const DType precision = is_coarse           ? DType::float32
                          : is_inexact(dtype) ? compute_dtype(dtype)
                                              : DType::float64;
  const Real typical =
      probes.terms == 0
          ? ulp(1, precision) / kProbeFactor
          : root_mean_square(spread) +
                std::sqrt(probes.terms) * ulp(root_mean_square(centre) + probes.scale, precision);
  for (std::size_t i = 0; i < app.result.size(); ++i) {
    const auto envelope = [&](std::size_t part) {
      const std::size_t k = i * parts + part;
      if (probes.allows_anything) return iv::anything();
      if (is_integral(dtype)) return measured_envelope(centre[k], spread[k], dtype, false);
      const Real rounding =
          std::isfinite(centre[k]) ? 4 * ulp(centre[k], is_coarse ? precision : part_of(dtype)) : 0;
      const bool has_truth = k < probes.in_truth.size() && std::isfinite(probes.in_truth[k]) &&
                             std::isfinite(centre[k]);
      const Real own_error = has_truth ? std::abs(probes.in_truth[k] - centre[k]) : 0;
      const Interval range =
          measured_envelope(centre[k], kProbeFactor * (spread[k] + typical) + rounding + own_error,
                            part_of(dtype), is_complex(dtype));
      return iv::is_finite(range) ? as_result(range, dtype) : range;
    };
    app.result.store(i, {envelope(0), envelope(parts - 1)});
  }
  return {.float_arithmetic = is_inexact(dtype),
          .accumulation = app.accumulation,
          .source = EnvelopeSource::probed_ops};
}

}  // namespace viewfuzz

#include "generators/real_sizes.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "generators/inputs.h"
#include "ops/real_sizes.h"
#include "ops/validate.h"
#include "reference/interpreter.h"

namespace viewfuzz {
namespace {

constexpr int kDrawsOfSizes = 12;
constexpr std::int64_t kGrowthInProbe = 4;
constexpr std::int64_t kLargestSmallSize = 130;

constexpr double kLeastLarge = 1000;
constexpr double kMebi = 1 << 20;
constexpr double kWideIndices = 0x1p31;

// For all inputs and results together. The worker holds about four times as much.
constexpr double kMostBytesOnCpu = 96 * kMebi;
constexpr double kMostBytesOnGpu = 512 * kMebi;
constexpr double kMostHugeBytes = 13 * 1024 * kMebi;

// A reduction loops above 1,024 elements, is split above 8,192 and may be cooperative from 32,768.
// A CUDA grid has at most 65,535 blocks along y.
std::int64_t size_near_a_border(Random& random) {
  const auto border = random.one_of<std::int64_t>({1024, 1024, 8192, 8192, 32768, 65535, 1 << 18});
  return border + random.one_of<std::int64_t>({-1, 0, 0, 1, 1, 3, 16, border / 3});
}

// Reductions over rows and columns share a kernel from 5 x 2^20 elements.
double random_total(Random& random, const GeneratorOptions& generator) {
  if (generator.profile.scale == Scale::huge) return kWideIndices * random.one_of({1.0, 1.01, 1.1});
  return kMebi * (is_cuda(generator.target) ? random.one_of({0.25, 1.0, 5.0, 5.0, 8.0, 15.0})
                                            : random.one_of({0.25, 0.25, 1.0, 1.0, 3.5}));
}

struct Value {
  double elements = 0;
  double element_bytes = 0;           // 0 if it is a view
  std::map<std::int64_t, int> power;  // of each small size, in its number of elements
};

// The inputs and then the results, when the program runs at these sizes.
std::vector<Value> values_at(Random& random, Program program, const RealSizes& sizes) {
  program.compile.real_sizes = sizes;
  program = at_real_sizes(std::move(program));
  Call& call = program.calls.front();
  std::vector<Value> values;
  for (const Input& input : call.inputs) {
    const Layout& layout = input.layout;
    call.buffers[input.buffer] =
        filled_buffer(random, layout.dtype, extent(layout), small_numbers(layout.dtype));
    const auto elements = static_cast<double>(numel(layout.shape));
    const auto bytes =
        static_cast<double>((extent(layout) - layout.offset) * size_of(layout.dtype));
    values.push_back({elements, bytes / std::max(elements, 1.0)});
  }
  Interpreter state;
  state.load(call);
  for (std::size_t i = 0; i < program.ops.size(); ++i) {
    const bool is_new = !state.run(program.ops[i]).is_view && !writes(program.ops[i]);
    const Layout layout = state.describe(op_ref(i)).layout;
    values.push_back({static_cast<double>(numel(layout.shape)),
                      is_new ? static_cast<double>(size_of(layout.dtype)) : 0});
  }
  return values;
}

// Returns whether the program still runs when this size grows, to one that nothing divides evenly.
bool measure_growth(Random& random, const Program& program, std::int64_t size,
                    std::vector<Value>& values) {
  try {
    const std::vector<Value> grown =
        values_at(random, program, {{size, kGrowthInProbe * size + 1}});
    for (std::size_t i = 0; i < values.size(); ++i) {
      const double ratio = std::max(grown[i].elements, 1.0) / std::max(values[i].elements, 1.0);
      values[i].power[size] =
          static_cast<int>(std::lround(std::log(ratio) / std::log(kGrowthInProbe)));
    }
    return true;
  } catch (const InvalidProgram&) {
    return false;
  }
}

double elements_at(const Value& value, const RealSizes& sizes) {
  double elements = value.elements;
  for (const auto& [small, real] : sizes)
    elements *=
        std::pow(static_cast<double>(real) / static_cast<double>(small), value.power.at(small));
  return elements;
}

// The least real size for `small` with which some value has `total` elements.
std::int64_t size_to_reach(const std::vector<Value>& values, const RealSizes& others,
                           std::int64_t small, double total) {
  double growth = total;
  for (const Value& value : values) {
    if (const int power = value.power.at(small); power > 0 && value.elements > 0)
      growth = std::min(growth, std::pow(total / elements_at(value, others), 1.0 / power));
  }
  return std::llround(std::ceil(growth * static_cast<double>(small)));
}

bool fits(const std::vector<Value>& values, const RealSizes& sizes, double total,
          const GeneratorOptions& generator) {
  double largest = 0;
  double bytes = 0;
  for (const Value& value : values) {
    largest = std::max(largest, elements_at(value, sizes));
    bytes += elements_at(value, sizes) * value.element_bytes;
  }
  const bool is_huge = generator.profile.scale == Scale::huge;
  return largest <= 1.06 * total && (!is_huge || largest >= kWideIndices) &&
         bytes <= (is_huge                     ? kMostHugeBytes
                   : is_cuda(generator.target) ? kMostBytesOnGpu
                                               : kMostBytesOnCpu);
}

bool is_mostly_large(const Program& program, const std::vector<Value>& values,
                     const RealSizes& sizes) {
  const auto is_large = [&](Ref ref) {
    const std::size_t inputs = program.calls.front().inputs.size();
    return elements_at(values[ref.index + (is_input(ref) ? 0 : inputs)], sizes) >= kLeastLarge;
  };
  const auto large = std::ranges::count_if(program.ops, [&](const Op& op) {
    return op_info(op).family != Family::view && std::ranges::any_of(operands(op), is_large);
  });
  return large >= 2 && 2 * large >= std::ssize(program.ops);
}

}  // namespace

std::optional<Program> with_real_sizes(Random& random, const GeneratorOptions& generator,
                                       Program program) {
  program.calls.resize(1);
  std::set<std::int64_t> sizes;
  for (const Input& input : program.calls.front().inputs) {
    for (const std::int64_t size : input.layout.shape) {
      if (size >= 2 && size <= kLargestSmallSize) sizes.insert(size);
    }
  }
  if (sizes.empty()) return std::nullopt;
  try {
    program.compile.real_sizes = {{*sizes.begin(), kLargestSmallSize + 1}};
    expect_generated(program);
    std::vector<Value> values = values_at(random, program, {});
    Shape growing;
    for (const std::int64_t size : sizes) {
      if (measure_growth(random, program, size, values)) growing.push_back(size);
    }
    for (int draw = 0; draw < kDrawsOfSizes && !growing.empty(); ++draw) {
      const double total = random_total(random, generator);
      const std::int64_t first = random.element_of(growing);
      const std::int64_t second = random.element_of(growing);
      RealSizes real;
      if (first != second || random.chance(0.5)) real[first] = size_near_a_border(random);
      if (!real.contains(second)) real[second] = size_to_reach(values, real, second, total);
      std::erase_if(real, [](const auto& entry) { return entry.second <= entry.first; });
      if (real.empty()) continue;
      if (!fits(values, real, total, generator) || !is_mostly_large(program, values, real))
        continue;
      program.compile.real_sizes = real;
      check_structure(program);
      return program;
    }
  } catch (const InvalidProgram&) {
    // It has an op or an input that does not suit real sizes.
  }
  return std::nullopt;
}

const OpInfo* random_reduction(Random& random, const GeneratorOptions& generator) {
  const auto name = random.one_of<std::string_view>(
      {"sum", "sum", "sum", "mean", "amax", "argmax", "min", "any", "cumsum", "cummax", "var",
       "var_mean", "softmax", "log_softmax", "logsumexp", "layer_norm", "rms_norm"});
  const auto found = std::ranges::find(op_table(), name, op_name);
  return found != op_table().end() && generator.allows(*found) ? &*found : nullptr;
}

}  // namespace viewfuzz

#include "generators/data_sets.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "generators/inputs.h"
#include "ir/phrases.h"
#include "ir/switches.h"
#include "ops/real_sizes.h"
#include "reference/expect.h"

namespace viewfuzz {
namespace {

// Of inputs and results, for each call that is asked for. The reference takes time for each.
constexpr std::int64_t kBytesForACall = 12000;

// An index or a divisor must stay what it is, and which buffers those are is found by trying.
constexpr std::array kSharesOfIntegersRedrawn{1.0, 0.5, 0.0};

constexpr int kAttemptsForASize = 3;

Real corner_of(Random& random, DType part) {
  if (is_bool(part)) return static_cast<Real>(random.between(0, 1));
  if (!is_float(part)) {
    return random.one_of({lowest(part), lowest(part) + 1, highest(part), Real{0}, Real{1}, Real{2},
                          Real{7}, info(part).is_signed ? Real{-1} : Real{3}});
  }
  const Real size =
      random.chance(0.2) && !is_float8(part)
          ? random.one_of({kInfinity, std::numeric_limits<Real>::quiet_NaN(), highest(part)})
          : random.one_of({0.0L, 0.5L, 1.0L, 1.5L, 2.0L, 2.5L, 3.0L});
  return random.chance(0.5) ? -size : size;
}

// A reduction's start shows only if a whole row is as extreme, as when it is masked.
Buffer uniform_buffer(Random& random, const Buffer& buffer) {
  const DType part = part_of(buffer.dtype);
  const Real value = is_float(part) && !is_float8(part) && random.chance(0.6)
                         ? random.one_of({-kInfinity, -kInfinity, kInfinity, -0.0L})
                         : corner_of(random, part);
  return filled_buffer(random, buffer.dtype, numel(buffer),
                       [=](Random& /*from*/, std::int64_t /*index*/) { return value; });
}

Buffer redrawn(Random& random, const Buffer& buffer) {
  const DType part = part_of(buffer.dtype);
  const double draw = random.fraction();
  if (draw < 0.15) return uniform_buffer(random, buffer);
  if (draw < 0.45) return random_buffer(random, buffer.dtype, numel(buffer));
  const Fill corners = [=](Random& from, std::int64_t /*index*/) { return corner_of(from, part); };
  return filled_buffer(random, buffer.dtype, numel(buffer),
                       draw < 0.7 ? small_numbers(buffer.dtype) : corners);
}

// A call that is only best effort would make every failure of the program low.
std::optional<std::int64_t> bytes_if_sound(Program& alone, const Call& call) {
  alone.calls = {call};
  try {
    const ExpectedCall expected = std::move(expect_generated(alone).front());
    return expected.best_effort ? std::nullopt : std::optional(expected.tensor_bytes);
  } catch (const InvalidProgram&) {
    return std::nullopt;
  }
}

// Those of the last call that torch takes for symbols.
std::set<std::int64_t> dynamic_sizes(const Program& program) {
  std::set<std::int64_t> sizes;
  const std::vector<Input>& first = program.calls.front().inputs;
  const std::vector<Input>& last = program.calls.back().inputs;
  for (std::size_t i = 0; i < last.size(); ++i) {
    const Shape& shape = last[i].layout.shape;
    const Shape& before = first[i].layout.shape;
    for (std::size_t dim = 0; dim < std::min(shape.size(), before.size()); ++dim) {
      if (shape[dim] > 1 &&
          (program.compile.shapes == Shapes::dynamic || shape[dim] != before[dim]))
        sizes.insert(shape[dim]);
    }
  }
  return sizes;
}

// Each input keeps its kind of layout, and each buffer repeats its numbers, which may be indices.
std::optional<Call> resized(Call call, const RealSizes& sizes) {
  std::vector<std::int64_t> bytes(call.buffers.size());
  for (Input& input : call.inputs) {
    const Layout& layout = input.layout = at_real_sizes(input.layout, sizes);
    if (numel(layout.shape) > kMostUsualElements) return std::nullopt;
    bytes[input.buffer] = std::max(bytes[input.buffer], extent(layout) * size_of(layout.dtype));
  }
  for (std::size_t b = 0; b < bytes.size(); ++b) {
    Buffer& buffer = call.buffers[b];
    const std::int64_t unit = size_of(buffer.dtype);
    if (!buffer.data.empty()) buffer = repeated(buffer, (bytes[b] + unit - 1) / unit);
  }
  return call;
}

}  // namespace

std::vector<Call> calls_at_other_sizes(Random& random, const Program& program, int count) {
  // CUDA graphs are recorded anew for each size.
  if (program.compile.shapes == Shapes::fixed || has_real_sizes(program) ||
      program.compile.switches.contains(std::string(kCudaGraphs)))
    return {};
  const std::set<std::int64_t> sizes = dynamic_sizes(program);
  const Call& model = program.calls.back();
  Program alone = program;
  std::vector<Call> calls;
  for (int attempt = 0; attempt < kAttemptsForASize * count && std::ssize(calls) < count;
       ++attempt) {
    RealSizes others;
    for (const std::int64_t size : sizes) {
      if (random.chance(0.5))
        others[size] = random.one_of({3, 8, 16, 16, 32, 64}) + random.between(-1, 1);
    }
    const std::optional<Call> call = resized(model, others);
    const auto has_its_sizes = [&](const Call& one) { return one.inputs == call.value().inputs; };
    if (call && !has_its_sizes(model) && std::ranges::none_of(calls, has_its_sizes) &&
        bytes_if_sound(alone, *call))
      calls.push_back(*call);
  }
  return calls;
}

Program with_more_data(Random& random, Program program, int count) {
  if (has_real_sizes(program)) return program;
  const std::vector<Call> models = program.calls;
  Program alone = program;
  const std::optional<std::int64_t> usual_bytes = bytes_if_sound(alone, models.front());
  if (!usual_bytes) return program;
  const std::int64_t bytes = std::max(*usual_bytes, kBytesForACall);
  for (std::int64_t made = 0; made < count * kBytesForACall / bytes; ++made) {
    const Call& model = models[made % models.size()];
    for (const double share : kSharesOfIntegersRedrawn) {
      Call call = model;
      for (Buffer& buffer : call.buffers) {
        if (!is_integer(buffer.dtype) || random.chance(share)) buffer = redrawn(random, buffer);
      }
      if (call == model || !bytes_if_sound(alone, call)) continue;
      program.calls.push_back(std::move(call));
      break;
    }
  }
  return program;
}

bool takes_more_data(const Program& program) {
  return !has_python(program) && !program.compile.disk_cache && !has_pass_through(program) &&
         !has_user_op(program) && !any_input(program, &Input::quantized) &&
         !program.compile.switches.contains(std::string(kFreezing));
}

}  // namespace viewfuzz

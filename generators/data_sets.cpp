#include "generators/data_sets.h"

#include <array>
#include "base/error.h"
#include "generators/inputs.h"
#include "ir/phrases.h"
#include "ir/switches.h"
#include "reference/expect.h"

namespace viewfuzz {
namespace {

// Of inputs and results, for each call that is asked for. The reference takes time for each.
constexpr std::int64_t kBytesForACall = 12000;

// An index or a divisor must stay what it is, and which buffers those are is found by trying.
constexpr std::array kSharesOfIntegersRedrawn{1.0, 0.5, 0.0};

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

}  // namespace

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

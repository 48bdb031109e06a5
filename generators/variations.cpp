#include "generators/variations.h"

#include <algorithm>

#include "base/error.h"
#include "generators/arguments.h"
#include "generators/inputs.h"
#include "reference/interpreter.h"

namespace viewfuzz {
namespace {

constexpr int kAttempts = 4;

// A gradient that is all zeros would hide most bugs.
bool has_nonzero_checked_gradient(const Expectation& expectation) {
  Coverage coverage;
  bool nonzero = false;
  for (const ExpectedTensor& gradient : expectation.front().gradients) {
    coverage.add(gradient);
    nonzero = nonzero ||
              std::any_of(gradient.bounds.begin(), gradient.bounds.end(),
                          [](const Bound& bound) { return !interval::touches_zero(bound.range); });
  }
  return nonzero && coverage.shows_faults();
}

// A model's weights get sums of many terms as their gradients, which seldom are all narrow.
bool has_one_checked_gradient(const Expectation& expectation) {
  return std::ranges::any_of(expectation.front().gradients, [](const ExpectedTensor& gradient) {
    return has_nonzero_checked_gradient({{.gradients = {gradient}}});
  });
}

std::optional<Program> first_accepted_change(const Program& program,
                                             const std::function<void(Program&)>& change,
                                             bool (*is_good)(const Expectation&)) {
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    Program changed = program;
    change(changed);
    try {
      if (changed != program && is_good(expect_generated(changed))) return pruned(changed);
    } catch (const InvalidProgram&) {
      // The next attempt may be luckier.
    }
  }
  return std::nullopt;
}

// Gives an input another layout and buffer, with the same elements.
void move_input(Random& random, Call& call, std::size_t index) {
  Input& input = call.inputs[index];
  const DType dtype = input.layout.dtype;
  Placement placement = random_placement(random, dtype, input.layout.shape);
  const std::int64_t shift = random.one_of({0, 1, 4});
  placement.layout.offset += shift;
  Buffer buffer = random_buffer(random, dtype, placement.buffer_elements + shift);
  const std::vector<std::int64_t> from = positions(input.layout);
  const std::vector<std::int64_t> to = positions(placement.layout);
  for (std::size_t i = 0; i < from.size(); ++i) {
    std::copy_n(call.buffers[input.buffer].data.begin() + from[i] * size_of(dtype), size_of(dtype),
                buffer.data.begin() + to[i] * size_of(dtype));
  }
  input.buffer = call.buffers.size();
  input.layout = placement.layout;
  call.buffers.push_back(std::move(buffer));
}

// The strides stay, so that aliasing is all that a guard could notice.
void overlap_inputs(Random& random, Call& call, std::size_t moved, std::size_t host) {
  Input& input = call.inputs[moved];
  Buffer& buffer = call.buffers[call.inputs[host].buffer];
  if (buffer.dtype != input.layout.dtype || buffer.data.empty()) return;
  input.buffer = call.inputs[host].buffer;
  input.layout.offset = call.inputs[host].layout.offset + random.between(0, 2);
  buffer = repeated(buffer, std::max(numel(buffer), extent(input.layout)));
}

// Gives the input a dense buffer of its own. Its numbers are repeated, so that indices stay valid.
void remake_input(Call& call, Input& input, DType dtype, const Shape& shape) {
  const DType from = part_of(input.layout.dtype);
  const std::vector<std::int64_t> places = positions(input.layout);
  Buffer buffer{dtype, {}};
  for (std::size_t i = 0; i < numel(shape) * parts_in(dtype); ++i) {
    const Real value =
        places.empty()
            ? 1
            : decode(bits_at(call.buffers[input.buffer].data.data(),
                             places[i % places.size()] * parts_in(input.layout.dtype), from),
                     from);
    append_bits(buffer.data, encode(value, part_of(dtype)), dtype);
  }
  input.buffer = call.buffers.size();
  input.layout = contiguous_layout(dtype, shape);
  call.buffers.push_back(std::move(buffer));
}

// Equal sizes stay equal, so that the inputs still fit each other.
void resize_inputs(Random& random, Call& call, Shape like) {
  if (like.empty()) return;
  const std::int64_t from = random.chance(0.5) ? like.front() : random.element_of(like);
  const std::int64_t to = random.one_of<std::int64_t>(
      {from + 1, from + 2, 2 * from, std::max<std::int64_t>(from - 1, 1)});
  for (Input& input : call.inputs) {
    Shape shape = input.layout.shape;
    std::ranges::replace(shape, from, to);
    if (shape != input.layout.shape && numel(shape) <= kMostUsualElements)
      remake_input(call, input, input.layout.dtype, shape);
  }
}

void retype_inputs(Random& random, Call& call, DType from) {
  const DType to = is_float(from) ? random.one_of({DType::float32, DType::float64}) : DType::int64;
  for (Input& input : call.inputs) {
    if (input.layout.dtype == from && from != to && is_real_number(from) && !is_storage_only(from))
      remake_input(call, input, to, input.layout.shape);
  }
}

}  // namespace

bool has_model_op(const Program& program) {
  return std::ranges::any_of(program.ops,
                             [](const Op& op) { return is_for_models(op_info(op).family); });
}

bool is_mostly_checked(const Expectation& expectation) {
  return output_coverage(expectation).shows_faults();
}

std::optional<Program> with_backward(Random& random, const Program& program) {
  // In training, Inductor rewrites attention only if all but the mask require grad.
  const bool may_attend = std::ranges::any_of(
      program.ops, [](const Op& op) { return op_info(op).family == Family::softmax; });
  const auto is_only_added = [&](std::size_t input) {
    return std::ranges::all_of(program.ops, [&](const Op& op) {
      return role_of(op) == "add" || std::ranges::count(operands(op), input_ref(input)) == 0;
    });
  };
  const auto change = [&](Program& changed) {
    const std::vector<Input> inputs = changed.calls.front().inputs;
    const bool trains_attention = may_attend && random.chance(0.8);
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      if (!is_inexact(inputs[i].layout.dtype) ||
          (trains_attention ? is_only_added(i) : random.chance(0.3)))
        continue;
      for (Call& call : changed.calls) call.inputs[i].requires_grad = true;
    }
  };
  return first_accepted_change(
      program, change,
      has_model_op(program) ? has_one_checked_gradient : has_nonzero_checked_gradient);
}

std::optional<Program> with_changed_input_call(Random& random, const GeneratorOptions& generator,
                                               const Program& program) {
  const std::int64_t last = std::ssize(program.calls.front().inputs) - 1;
  if (last < 0) return std::nullopt;
  const auto change = [&](Program& changed) {
    Call call = changed.calls.back();
    const auto index = static_cast<std::size_t>(random.between(0, last));
    const auto other = static_cast<std::size_t>(random.between(0, last));
    if (any_input(changed, &Input::requires_grad) && random.chance(0.6)) {
      call.inputs[index].requires_grad = !call.inputs[index].requires_grad;
    } else if (random.chance(0.2)) {
      resize_inputs(random, call, call.inputs[index].layout.shape);
    } else if (random.chance(0.1) && generator.dtypes.allows_all()) {
      retype_inputs(random, call, call.inputs[index].layout.dtype);
    } else if (call.inputs[index].buffer != call.inputs[other].buffer && random.chance(0.75)) {
      overlap_inputs(random, call, index, other);
    } else {
      move_input(random, call, index);
    }
    if (call == changed.calls.back()) return;
    changed.calls.insert(random.chance(0.7) ? changed.calls.end() : changed.calls.begin(), call);
  };
  return first_accepted_change(program, change, is_mostly_checked);
}

std::optional<Program> with_twin(Random& random, const Program& program) {
  const auto change = [&](Program& changed) {
    for (int attempt = 0; attempt < 4 * kAttempts; ++attempt) {
      Op& op = random.element_of(changed.ops);
      const auto position = static_cast<std::size_t>(random.between(0, std::ssize(op.args) - 1));
      const Arg arg = nearby_constant(random, op.args[position]);
      if (arg == op.args[position]) continue;
      op.twin = {position, arg};
      return;
    }
  };
  return first_accepted_change(program, change, is_mostly_checked);
}

}  // namespace viewfuzz

#include "ops/freezing.h"

#include <algorithm>
#include <cmath>

#include "ir/phrases.h"
#include "ir/switches.h"
#include "ops/op_table.h"

namespace viewfuzz {
namespace {

constexpr Real kLargestModerate = 8;
constexpr Real kUlpsOfAReorderedSum = 128;

bool is_foldable(const Op& op) {
  const std::string_view role = role_of(op);
  return role == "add" || role == "sub" || role == "mul" || role == "batch_norm";
}

bool takes_weights(const Op& op) {
  if (op.pass_through || op.user) return false;
  if (op.schema == "aten::batch_norm") return argument_of(op, "training") == Arg{false};
  return is_foldable(op) || op_info(op).family == Family::product || role_of(op) == "conv" ||
         role_of(op) == "conv_transpose";
}

template <typename Holds>
bool all_numbers(const Buffer& buffer, const Holds& holds) {
  const DType part = part_of(buffer.dtype);
  for (std::size_t i = 0; i < buffer.data.size() / size_of(part); ++i) {
    if (!holds(decode(bits_at(buffer.data.data(), i, part), part))) return false;
  }
  return true;
}

bool is_moderate(Real value) { return std::abs(value) <= kLargestModerate; }

bool has_moderate_numbers(const Program& program) {
  for (const Op& op : program.ops) {
    if (role_of(op).find("div") != std::string::npos) return false;
    for (const Arg& arg : is_foldable(op) ? op.args : Args{}) {
      const auto* real = std::get_if<double>(&arg);
      const auto* whole = std::get_if<std::int64_t>(&arg);
      if (!is_moderate(real != nullptr ? *real : whole != nullptr ? static_cast<Real>(*whole) : 0))
        return false;
    }
  }
  return std::ranges::all_of(program.calls, [](const Call& call) {
    return std::ranges::all_of(call.buffers,
                               [](const Buffer& one) { return all_numbers(one, is_moderate); });
  });
}

bool is_a_weight(const Program& program, std::size_t index) {
  const Call& first = program.calls.front();
  const Buffer& data = first.buffers[first.inputs[index].buffer];
  const Ref ref = input_ref(index);
  const auto stays = [&](const Call& call) {
    return owns_buffer(call, index) && call.inputs[index] == first.inputs[index] &&
           call.buffers[call.inputs[index].buffer] == data;
  };
  const auto leaves_it_alone = [&](const Op& op) {
    const std::vector<Ref> read = operands(op);
    if (std::ranges::count(read, ref) == 0) return true;
    if (!takes_weights(op) || read.front() == ref) return false;
    return op.schema != "aten::batch_norm" || argument_of(op, "running_var") != Arg{ref} ||
           all_numbers(data, [](Real variance) { return variance >= 1 / kLargestModerate; });
  };
  return is_arithmetic_float(data.dtype) && std::ranges::count(program.outputs, ref) == 0 &&
         std::ranges::all_of(program.calls, stays) &&
         std::ranges::all_of(program.ops, leaves_it_alone);
}

}  // namespace

std::vector<std::size_t> frozen_inputs(const Program& program) {
  std::vector<std::size_t> frozen;
  if (!program.compile.switches.contains(std::string(kFreezing)) || has_python(program) ||
      has_real_sizes(program) || any_input(program, &Input::requires_grad) ||
      any_input(program, &Input::quantized) || !has_moderate_numbers(program))
    return frozen;
  for (std::size_t i = 0; i < program.calls.front().inputs.size(); ++i) {
    if (is_a_weight(program, i)) frozen.push_back(i);
  }
  return frozen;
}

Real ulps_of_folding(const Program& program, DType dtype) {
  const auto folds = static_cast<Real>(std::ranges::count_if(program.ops, is_foldable));
  return folds + (is_half(dtype) ? 0.5 : kUlpsOfAReorderedSum);
}

}  // namespace viewfuzz

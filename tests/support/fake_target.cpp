#include "tests/support/fake_target.h"

#include <algorithm>

#include "ops/op_table.h"
#include "reduce/edit.h"

namespace viewfuzz {
namespace {

ObservedTensor seen(Interpreter& state, Ref ref, std::size_t& ops) {
  constexpr std::int64_t storage_spacing = 1 << 26;
  const auto [layout, storage, requires_grad, conj, neg] = state.describe(ref);
  // A clone has no lazy bits left.
  state.run({"aten::clone", {ref}});
  const Ref copy = op_ref(ops++);
  return {std::string(name_of(layout.dtype)),
          {layout.dtype, layout.shape, layout.strides, 0},
          static_cast<std::int64_t>(storage + 1) * storage_spacing +
              layout.offset * size_of(layout.dtype),
          gathered(state.concrete_storage(copy), state.describe(copy).layout).data};
}

ObservedTensor lowest_allowed(const ExpectedTensor& expected) {
  ObservedTensor tensor{std::string(name_of(expected.dtype)),
                        contiguous_layout(expected.dtype, expected.shape)};
  for (const Bound& bound : expected.bounds)
    append_bits(tensor.data, encode(bound.range.lo, part_of(expected.dtype)), expected.dtype);
  return tensor;
}

}  // namespace

Observation faithful_observation(const Program& program) {
  SideResult side;
  for (const Call& call : program.calls) {
    std::size_t ops = program.ops.size();
    Interpreter state = state_after(program, call, ops);
    ObservedCall& result = side.calls.emplace_back();
    result.buffers.resize(call.buffers.size());
    for (std::size_t i = 0; i < call.inputs.size(); ++i) {
      result.inputs.push_back(seen(state, input_ref(i), ops));
      result.buffers[call.inputs[i].buffer] = state.concrete_storage(input_ref(i));
    }
    for (const Ref output : program.outputs) result.outputs.push_back(seen(state, output, ops));
    Step step;
    for (const ExpectedTensor& gradient : state.gradients(program.outputs, step))
      result.gradients.push_back(lowest_allowed(gradient));
  }
  return {side, side};
}

FakeTarget::FakeTarget(Fault fault, const Backend& backend, const std::string& torch)
    : fault_(std::move(fault)),
      environment_{.python = "python", .device = "cpu", .backend = backend, .torch = torch} {}

Observation FakeTarget::run(const Program& program, const RunOptions& run_options) {
  ++runs;
  hurried_runs += run_options.is_hurried ? 1 : 0;
  Observation observation = faithful_observation(program);
  Program visible = program;
  for (const std::size_t index : run_options.eager_ops)
    visible.ops[index] = {"aten::detach", {input_ref(0)}};
  if (!run_options.disabled.contains(culprit) && !run_options.disabled.contains(other_cure))
    fault_(visible, run_options.backend, observation.compiled);
  if (markers_of) observation.markers = markers_of(program);
  if (run_options.explains) {
    observation.code = "def call(args): ...";
    observation.steps = steps;
    observation.entered_aot_autograd = enters_aot_autograd;
  }
  return observation;
}

bool uses_op(const Program& program, std::string_view name) {
  return std::any_of(program.ops.begin(), program.ops.end(),
                     [&](const Op& op) { return base_name(op.schema) == name; });
}

void spoil_outputs(SideResult& compiled) {
  if (compiled.calls.empty()) return;
  for (ObservedTensor& output : compiled.calls[0].outputs) {
    const std::size_t size = size_of(output.layout.dtype);
    if (output.data.size() >= size)
      output.data[size - 1] ^= is_bool(output.layout.dtype) ? 1U : 0x40U;
  }
}

void raise_in(SideResult& compiled, const std::string& type, const std::string& message) {
  compiled = {RunStatus::raised,
              {},
              {"BackendCompilerFailed", type, message, {"torch/_inductor/lowering.py:lower"}}};
}

}  // namespace viewfuzz

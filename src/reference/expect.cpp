#include "reference/expect.h"

#include "base/error.h"
#include "ops/freezing.h"
#include "ops/validate.h"
#include "reference/interpreter.h"
#include "reference/real_size_ops.h"
#include "reference/sizes.h"

namespace viewfuzz {
namespace {

ExpectedCall expect_call(const Program& program, const Call& call, Strictness strictness) {
  announce_step("loading the inputs");
  Interpreter interpreter(strictness, program.compile);
  interpreter.load(call);
  for (const std::size_t input : frozen_inputs(program))
    interpreter.blur_input(input, ulps_of_folding(program, call.inputs[input].layout.dtype));
  ExpectedCall expected;
  const auto count_bytes = [&](Ref ref) {
    const Layout layout = interpreter.describe(ref).layout;
    expected.tensor_bytes += numel(layout.shape) * size_of(layout.dtype);
  };
  for (std::size_t i = 0; i < call.inputs.size(); ++i) count_bytes(input_ref(i));
  std::size_t last_break = 0;
  for (std::size_t i = 0; i < program.ops.size(); ++i) {
    const Op& op = program.ops[i];
    announce_step("ops[" + std::to_string(i) + "], " + op.schema);
    expected.best_effort = interpreter.run(op).best_effort || expected.best_effort;
    if (has_real_sizes(program)) require_suits_real_sizes(program, i, op, interpreter);
    count_bytes(op_ref(i));
    if (op.graph_break) last_break = i;
  }
  // Dynamo may break the graph at any Python.
  if (!program.python.empty()) last_break = program.ops.size();
  announce_step("the outputs");
  for (const Ref output : program.outputs) expected.outputs.push_back(interpreter.expected(output));
  for (std::size_t i = 0; i < call.buffers.size(); ++i)
    expected.buffers.push_back(interpreter.expected_buffer(i));
  announce_step("the backward pass");
  expected.broken_backward = interpreter.leaves_a_broken_backward(last_break);
  if (expected.broken_backward && has_real_sizes(program))
    throw InvalidProgram("a program with real_sizes needs a backward pass that eager can run");
  Step backward;
  expected.gradients = interpreter.gradients(program.outputs, backward);
  announce_step("freeing the tensors, after some op wrote outside one");
  return expected;
}

Expectation expect_here(const Program& program, Strictness strictness) {
  if (const std::optional<Program> twin = twin_of(program)) {
    check_structure(*twin);
    expect_call(*twin, twin->calls.front(), Strictness::strict);
  }
  Expectation expectation;
  for (const Call& call : program.calls)
    expectation.push_back(expect_call(program, call, strictness));
  return expectation;
}

Expectation expect_in_child(const Program& program, Strictness strictness) {
  if (has_pass_through(program)) aten::guard_new_tensors();
  return expect_here(program, strictness);
}

using ExpectRequest = std::pair<Program, Strictness>;

Expectation answer_request(const ExpectRequest& request) {
  return expect_here(request.first, request.second);
}

// A pass-through op may corrupt the heap without crashing, so nothing may run after it in the same
// process. Large inputs are cheaper to inherit through a fork than to send.
bool needs_its_own_process(const Program& program) {
  std::int64_t input_bytes = 0;
  for (const Call& call : program.calls) {
    for (const Buffer& buffer : call.buffers) input_bytes += std::ssize(buffer.data);
  }
  return has_pass_through(program) || input_bytes > kMebibyte;
}

}  // namespace

// For Wire, which finds these by argument-dependent lookup.
static auto members_of(ExpectedTensor& tensor) {
  auto& [dtype, shape, bounds, source, from_float_arithmetic, may_be_a_copy, places] = tensor;
  return std::tie(dtype, shape, bounds, source, from_float_arithmetic, may_be_a_copy, places);
}

static auto members_of(ExpectedCall& call) {
  auto& [outputs, buffers, gradients, best_effort, broken_backward, tensor_bytes] = call;
  return std::tie(outputs, buffers, gradients, best_effort, broken_backward, tensor_bytes);
}

Expectation expect(const Program& program, Strictness strictness, const ResourceLimits& limits) {
  check_structure(program);
  if (needs_its_own_process(program) || limits != ResourceLimits{}) {
    return IsolatedProcess::run_once([&] { return expect_in_child(program, strictness); },
                                     aten::fork_between_ops, limits);
  }
  thread_local IsolatedProcess child(answer_request, aten::fork_between_ops);
  return child.ask<Expectation>(ExpectRequest{program, strictness});
}

void check_runs(const Program& program) {
  check_structure(program);
  const auto run = [&] {
    check_memory_estimate(program);
    expect_in_child(program, Strictness::strict);
    return None{};
  };
  IsolatedProcess::run_once(run, aten::fork_between_ops);
}

Expectation expect_generated(const Program& program) {
  if (has_pass_through(program)) return expect(program);
  check_structure(program);
  return expect_here(program, Strictness::strict);
}

}  // namespace viewfuzz

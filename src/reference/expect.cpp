#include "reference/expect.h"

#include "ops/validate.h"
#include "reference/interpreter.h"
#include "reference/sizes.h"

namespace viewfuzz {
namespace {

ExpectedCall expect_call(const Program& program, const Call& call, Strictness strictness) {
  announce_step("loading the inputs");
  Interpreter interpreter(strictness, program.compile);
  interpreter.load(call);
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
    count_bytes(op_ref(i));
    if (op.graph_break) last_break = i;
  }
  announce_step("the outputs");
  for (const Ref output : program.outputs) expected.outputs.push_back(interpreter.expected(output));
  for (std::size_t i = 0; i < call.buffers.size(); ++i)
    expected.buffers.push_back(interpreter.expected_buffer(i));
  announce_step("the backward pass");
  expected.broken_backward = interpreter.leaves_a_broken_backward(last_break);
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
  if (has_pass_through(program)) aten::fence_new_tensors();
  return expect_here(program, strictness);
}

// Sends or receives, as the transfer does, so that both sides go by one description.
class Carrier {
 public:
  Carrier(const Transfer& transfer, bool sends) : transfer_(transfer), sends_(sends) {}

  template <typename... Parts>
  void operator()(Parts&... parts) const {
    (carry(parts), ...);
  }

 private:
  void carry(ExpectedCall& call) const {
    auto& [outputs, buffers, gradients, best_effort, broken_backward, tensor_bytes] = call;
    (*this)(outputs, buffers, gradients, best_effort, broken_backward, tensor_bytes);
  }

  void carry(ExpectedTensor& tensor) const {
    auto& [dtype, shape, bounds, from_float_arithmetic, may_be_a_copy] = tensor;
    (*this)(dtype, shape, bounds, from_float_arithmetic, may_be_a_copy);
  }

  template <typename Item>
  void carry(std::vector<Item>& items) const {
    std::size_t size = items.size();
    carry(size);
    items.resize(size);
    if constexpr (std::is_trivially_copyable_v<Item>) {
      transfer_(std::as_writable_bytes(std::span(items)));
    } else {
      for (Item& item : items) carry(item);
    }
    // Otherwise both processes would hold all of it at the end.
    if (sends_) items = std::vector<Item>();
  }

  template <typename Plain>
  void carry(Plain& value) const {
    static_assert(std::is_trivially_copyable_v<Plain>);
    transfer_(std::as_writable_bytes(std::span(&value, 1)));
  }

  const Transfer& transfer_;
  bool sends_;
};

}  // namespace

Expectation expect(const Program& program, Strictness strictness, const Allowance& allowance) {
  check_structure(program);
  Expectation expectation;
  run_isolated(
      allowance, [&] { expectation = expect_in_child(program, strictness); },
      [&](const Transfer& transfer) {
        Carrier{transfer, !expectation.empty()}(expectation);
      });
  return expectation;
}

void check_runs(const Program& program) {
  check_structure(program);
  run_isolated({}, [&] {
    check_results_ahead(program);
    expect_in_child(program, Strictness::strict);
  });
}

Expectation expect_generated(const Program& program) {
  check_structure(program);
  return expect_here(program, Strictness::strict);
}

}  // namespace viewfuzz

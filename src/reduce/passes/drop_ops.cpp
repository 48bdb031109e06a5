// Removes one op. Its users get one of its operands instead, or a new input that holds its result.
#include <algorithm>

#include "ops/op_table.h"

#include "reduce/edit.h"
#include "reduce/reducer.h"

namespace viewfuzz {
namespace {

Program with_result_as_input(Program program, std::size_t index, bool dense) {
  const Ref input = input_ref(program.calls.front().inputs.size());
  for (Call& call : program.calls) {
    const Interpreter interpreter = state_after(program, call, index + 1);
    const Layout layout = interpreter.describe(op_ref(index)).layout;
    Buffer storage{layout.dtype, interpreter.concrete_storage(op_ref(index))};
    storage.data.resize(extent(layout) * size_of(layout.dtype));
    call.buffers.push_back(std::move(storage));
    call.inputs.push_back({.buffer = call.buffers.size() - 1,
                           .layout = layout,
                           .requires_grad = interpreter.describe(op_ref(index)).requires_grad});
    if (dense) make_dense(call, input.index);
  }
  return with_uses_replaced(std::move(program), op_ref(index), input);
}

}  // namespace

Candidates drop_ops(const Program& program) {
  Candidates candidates;
  for (std::size_t i = program.ops.size(); i-- > 0;) {
    if (writes(program.ops[i])) {
      candidates.push_back(without_write(program, i));
      continue;
    }
    // An input that is only returned tests nothing.
    const bool consumed = std::any_of(program.ops.begin(), program.ops.end(), [&](const Op& op) {
      const std::vector<Ref> refs = operands(op);
      return std::count(refs.begin(), refs.end(), op_ref(i)) > 0;
    });
    if (consumed) candidates.push_back(with_result_as_input(program, i, true));
    for (const Ref operand : operands(program.ops[i])) {
      candidates.push_back(with_uses_replaced(program, op_ref(i), operand));
    }
    if (consumed) candidates.push_back(with_result_as_input(program, i, false));
  }
  return candidates;
}

}  // namespace viewfuzz

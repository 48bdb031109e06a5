// Removes an in-place op, by applying it to the input data or by using its functional variant.
#include <algorithm>

#include "ops/op_table.h"
#include "reduce/edit.h"
#include "reduce/reducer.h"

namespace viewfuzz {
namespace {

// The buffer that a write goes to starts out as the write would leave it.
Program with_write_in_data(Program program, std::size_t index) {
  for (Call& call : program.calls) {
    const Interpreter state = state_after(program, call, index + 1);
    const std::size_t storage = state.describe(op_ref(index)).storage;
    if (storage < call.buffers.size())
      call.buffers[storage].data = state.concrete_storage(op_ref(index));
  }
  return without_write(std::move(program), index);
}

Op functional_variant(const Op& op) {
  const std::string_view name = base_name(op.schema);
  if (name == "copy_") return {"aten::clone", {op.args[1]}};
  if (name == "fill_") return {"aten::full_like", op.args};
  if (name == "zero_") return {"aten::zeros_like", op.args};
  Op functional = op;
  functional.schema.erase(op.schema.find(name) + name.size() - 1, 1);
  return functional;
}

Program with_functional_variant(Program program, std::size_t index) {
  const Ref target = operands(program.ops[index]).front();
  program.ops[index] = functional_variant(program.ops[index]);
  if (program.outputs.empty()) program.outputs.push_back(target);
  std::replace(program.outputs.begin(), program.outputs.end(), target, op_ref(index));
  for (std::size_t later = index + 1; later < program.ops.size(); ++later) {
    for (Ref* use : uses(program.ops[later])) {
      if (*use == target) *use = op_ref(index);
    }
  }
  return pruned(std::move(program));
}

}  // namespace

Candidates drop_writes(const Program& program) {
  Candidates candidates;
  for (std::size_t i = 0; i < program.ops.size(); ++i) {
    if (!writes(program.ops[i])) continue;
    candidates.push_back(with_write_in_data(program, i));
    candidates.push_back(with_functional_variant(program, i));
  }
  return candidates;
}

}  // namespace viewfuzz

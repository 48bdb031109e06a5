#include "tests/support/programs.h"

namespace viewfuzz {

Program program_of(const std::vector<Data>& inputs, std::vector<Op> ops,
                   const std::optional<std::vector<Ref>>& outputs) {
  Call call;
  for (const Data& data : inputs) {
    Buffer buffer{data.dtype, {}};
    for (const Real value : data.values)
      append_bits(buffer.data, encode(value, part_of(data.dtype)), data.dtype);
    call.inputs.push_back(
        {call.buffers.size(),
         contiguous_layout(data.dtype, data.shape.value_or(Shape{numel(buffer)}))});
    call.buffers.push_back(buffer);
  }
  for (Op& op : ops) op.schema.insert(0, has(op.schema, "::") ? "" : "aten::");
  return {ops, outputs.value_or(std::vector{t(ops.size() - 1)}), {call}};
}

std::string error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const UserError& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace viewfuzz

#include "reduce/edit.h"

#include <set>

#include "ir/phrases.h"
#include "ops/op_table.h"
#include "reference/aten.h"

namespace viewfuzz {
namespace {

Buffer converted(const Buffer& buffer, DType to) {
  const DType from = part_of(buffer.dtype);
  Buffer out{to, {}};
  for (std::size_t i = 0; i < numel(buffer) * parts_in(to); ++i) {
    const std::size_t index = i * parts_in(buffer.dtype) / parts_in(to);
    append_bits(out.data,
                encode(decode(bits_at(buffer.data.data(), index, from), from), part_of(to)), to);
  }
  return out;
}

// A pass-through op may crash LibTorch on the arguments of an edited program, so such a program is
// first run in a child process.
void require_no_crash(const Program& program) {
  thread_local Program last_checked;
  if (!has_pass_through(program) || program == last_checked) return;
  try {
    check_runs(program);
  } catch (const ReferenceStopped&) {
    throw;
  } catch (const InvalidProgram&) {
    // The caller meets this too, if it runs that far.
  }
  last_checked = program;
}

}  // namespace

Interpreter state_after(const Program& program, const Call& call, std::size_t ops) {
  require_no_crash(program);
  Interpreter interpreter(Strictness::strict, program.compile);
  interpreter.load(call);
  for (std::size_t i = 0; i < ops; ++i) interpreter.run(program.ops[i]);
  return interpreter;
}

Parameter parameter_at(const Op& op, std::size_t position) {
  if (op.user) return {"", ArgType::text};  // its record holds for no other argument
  if (!op.pass_through) return op_info(op).parameters.at(position);
  const std::string& name = aten::parameter_name(op, position);
  if (aten::takes_value_at(op, position)) return {name, ArgType::tensor_or_scalar};
  return {name, name.starts_with("dim") ? ArgType::dim : ArgType::integer};
}

bool brings_in_an_op(const Program& candidate, const Program& program) {
  return std::any_of(candidate.ops.begin(), candidate.ops.end(), [&](const Op& op) {
    return std::none_of(program.ops.begin(), program.ops.end(),
                        [&](const Op& old) { return old.schema == op.schema; });
  });
}

Op plain_op_like(const Op& op, Ref x) {
  const Family family = op_info(op).family;
  if (writes(op)) return {"aten::add_.Tensor", {x, 1}};
  if (family == Family::view || role_of(op) == "bitcast")
    return {"aten::slice.Tensor", {x, 0, None{}, None{}, 1}};
  return {"aten::add.Tensor", {x, 1}};
}

Program without_write(Program program, std::size_t index) {
  const Ref target = operands(program.ops[index]).front();
  // pruned() removes this op, since it neither writes nor is used.
  program.ops[index] = {"aten::detach", {target}, 0, program.ops[index].graph_break};
  return with_uses_replaced(std::move(program), op_ref(index), target);
}

Program with_uses_replaced(Program program, Ref from, Ref to) {
  for (Ref* use : uses(program)) {
    if (*use == from) *use = to;
  }
  return pruned(std::move(program));
}

Program slice_for(Program program, const std::vector<Ref>& outputs,
                  const std::vector<std::size_t>& buffers) {
  const Interpreter interpreter = state_after(program, program.calls.front(), program.ops.size());

  // Buffers are the first storages. Going backwards, a write matters if its storage is read later.
  std::set<std::size_t> read_later(buffers.begin(), buffers.end());
  std::set<Ref> needed;
  const auto need = [&](Ref ref) {
    needed.insert(ref);
    read_later.insert(interpreter.describe(ref).storage);
  };
  std::for_each(outputs.begin(), outputs.end(), need);
  program.outputs = outputs;
  std::vector<bool> dropped(program.ops.size());
  for (std::size_t i = program.ops.size(); i-- > 0;) {
    bool matters =
        writes(program.ops[i]) && read_later.contains(interpreter.describe(op_ref(i)).storage);
    for (const Ref updated : updated_operands(program.ops[i])) {
      if (needed.contains(op_ref(i)) || !read_later.contains(interpreter.describe(updated).storage))
        continue;
      matters = true;
      if (program.ops[i].user) continue;
      // Any other such op stays in a program only as long as its result is used.
      need(op_ref(i));
      program.outputs.push_back(op_ref(i));
    }
    dropped[i] = !matters && !needed.contains(op_ref(i));
    if (dropped[i]) continue;
    for (const Ref ref : operands(program.ops[i])) need(ref);
  }
  return pruned(without_ops(std::move(program), dropped));
}

Program slice_up_to(Program program, std::size_t last) {
  program.ops.resize(last + 1);
  const Op& op = program.ops[last];
  const Ref result = writes(op)                 ? operands(op).front()
                     : op_info(op).is_statement ? updated_operands(op).back()
                                                : op_ref(last);
  return slice_for(std::move(program), {result}, {});
}

Program focus_on(Program program, const Failure& failure) {
  program.calls.resize(std::min(program.calls.size(), failure.call + 1));
  // Python may touch anything, and is quick to reduce.
  if (has_python(program)) return program;
  std::vector<Ref> outputs;
  std::vector<std::size_t> buffers;
  for (const TensorRef subject : {failure.other, failure.subject}) {
    if (subject.role == TensorRef::Role::output)
      outputs.push_back(program.outputs.at(subject.index));
    if (subject.role == TensorRef::Role::buffer) buffers.push_back(subject.index);
  }
  if ((outputs.empty() && buffers.empty()) || failure.kind == Kind::memory) return program;
  Program slice = slice_for(program, outputs, buffers);
  return slice.ops.empty() ? program : slice;
}

Buffer gathered(const Bytes& storage, const Layout& layout) {
  Buffer buffer{layout.dtype, {}};
  const std::int64_t size = size_of(layout.dtype);
  for (const std::int64_t position : positions(layout)) {
    const auto first = storage.begin() + position * size;
    buffer.data.insert(buffer.data.end(), first, first + size);
  }
  return buffer;
}

void make_dense(Call& call, std::size_t input) {
  Input& own = call.inputs[input];
  call.buffers.push_back(gathered(call.buffers[own.buffer].data, own.layout));
  own.buffer = call.buffers.size() - 1;
  own.layout = contiguous_layout(own.layout.dtype, own.layout.shape);
}

Program retyped(Program program, DType from, DType to) {
  for (Call& call : program.calls) {
    for (Buffer& buffer : call.buffers) {
      if (buffer.dtype == from) buffer = converted(buffer, to);
    }
    for (Input& input : call.inputs) {
      if (input.layout.dtype == from) input.layout.dtype = to;
    }
  }
  return program;
}

Buffer counting_buffer(DType dtype, std::int64_t elements, std::int64_t first) {
  constexpr std::int64_t period = 100;
  Buffer buffer{dtype, {}};
  for (std::int64_t i = 0; i < elements * static_cast<std::int64_t>(parts_in(dtype)); ++i) {
    const std::int64_t value = (first + i) % (is_bool(dtype) ? 2 : period);
    append_bits(buffer.data, encode(static_cast<Real>(value), part_of(dtype)), dtype);
  }
  return buffer;
}

}  // namespace viewfuzz

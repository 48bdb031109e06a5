#include "reduce/excerpt.h"

#include <algorithm>
#include <map>

#include "ops/op_table.h"
#include "reduce/edit.h"

namespace viewfuzz {
namespace {

// Follows one call through the program, and builds the excerpt's inputs for it.
class CallExcerpt {
 public:
  CallExcerpt(const Program& program, const Call& call)
      : state(state_after(program, call, 0)), call(call), own_buffers_(call.buffers.size()) {}

  // A storage is taken as it is when the excerpt first looks at it.
  std::size_t buffer_of(Ref ref) {
    const ValueInfo value = state.describe(ref);
    const bool is_own = value.storage < own_buffers_;
    const auto [found, is_new] =
        buffers_.emplace(value.storage, is_own ? value.storage : call.buffers.size());
    if (is_new && !is_own) call.buffers.push_back({value.layout.dtype});
    if (is_new) call.buffers[found->second].data = state.concrete_storage(ref);
    return found->second;
  }

  void add_input(Ref ref) {
    const ValueInfo value = state.describe(ref);
    call.inputs.push_back(
        {buffer_of(ref), value.layout, value.conj, value.neg, value.requires_grad});
  }

  bool is_computed(Ref ref) const { return state.describe(ref).storage >= own_buffers_; }

  Interpreter state;
  Call call;

 private:
  std::size_t own_buffers_;
  std::map<std::size_t, std::size_t> buffers_;  // by storage
};

}  // namespace

Program excerpt(const Program& program, const std::vector<bool>& kept, Surroundings surroundings) {
  std::deque<CallExcerpt> calls;
  for (const Call& call : program.calls) calls.emplace_back(program, call);
  CallExcerpt& first = calls.front();
  Program out{.compile = program.compile};
  std::map<Ref, Ref> renamed;

  // The result of a write is its destination again.
  const auto resolved = [&](Ref ref) {
    while (!is_input(ref) && !kept[ref.index] && writes(program.ops[ref.index]))
      ref = operands(program.ops[ref.index]).front();
    return ref;
  };
  const auto surrounded = [&](Ref ours, Ref original) {
    const DType dtype = first.state.describe(original).layout.dtype;
    if (surroundings == Surroundings::none || is_bool(dtype) || is_storage_only(dtype)) return ours;
    out.ops.push_back({"aten::add.Tensor", {ours, 1}});
    return op_ref(out.ops.size() - 1);
  };
  const auto bring_in = [&](Ref ref) {
    if (renamed.contains(ref)) return renamed.at(ref);
    if (is_input(ref)) {
      for (CallExcerpt& call : calls) call.buffer_of(ref);
      return ref;
    }
    for (CallExcerpt& call : calls) call.add_input(ref);
    const Ref input = input_ref(first.call.inputs.size() - 1);
    return renamed[ref] = first.is_computed(ref) ? surrounded(input, ref) : input;
  };
  const auto is_kept = [&](Ref ref) { return !is_input(ref) && kept[ref.index]; };

  std::set<Ref> used_outside;
  for (std::size_t i = 0; i < program.ops.size(); ++i) {
    Op op = program.ops[i];
    for (Ref* use : uses(op)) {
      const Ref ref = resolved(*use);
      if (kept[i]) {
        *use = bring_in(ref);
      } else if (is_kept(ref)) {
        used_outside.insert(ref);
      }
    }
    for (CallExcerpt& call : calls) call.state.run(program.ops[i]);
    if (!kept[i]) continue;
    out.ops.push_back(std::move(op));
    renamed[op_ref(i)] = op_ref(out.ops.size() - 1);
  }

  for (const Ref ref : used_outside) out.outputs.push_back(surrounded(renamed.at(ref), ref));
  for (const Ref output : program.outputs) {
    const Ref ref = resolved(output);
    if (is_kept(ref) && (surroundings != Surroundings::none || !used_outside.contains(ref)))
      out.outputs.push_back(renamed.at(ref));
  }
  for (CallExcerpt& call : calls) out.calls.push_back(std::move(call.call));
  return pruned(std::move(out));
}

Program excerpt(const Program& program, std::size_t first, std::size_t end) {
  std::vector<bool> kept(program.ops.size());
  std::fill(kept.begin() + first, kept.begin() + end, true);
  return excerpt(program, kept);
}

}  // namespace viewfuzz

// Replaces an op by the simplest one of its kind. An op that cannot be replaced is part of the bug.
#include <algorithm>

#include "ops/op_table.h"
#include "reduce/edit.h"
#include "reduce/reducer.h"

namespace viewfuzz {
namespace {

// The simplest first.
std::vector<Op> replacements(const Op& op, Ref x) {
  if (writes(op)) return {{"aten::add_.Tensor", {x, 1}}, {"aten::fill_.Scalar", {x, 1}}};
  if (op_info(op).family == Family::view) {
    return {{"aten::slice.Tensor", {x, 0, 1, None{}, 1}}, {"aten::transpose.int", {x, 0, 1}}};
  }
  std::vector<Op> plain{
      {"aten::add.Tensor", {x, 1}}, {"aten::clone", {x}}, {"aten::mul.Tensor", {x, 1}}};
  if (role_of(op) == "bitcast") plain.push_back(plain_op_like(op, x));
  return plain;
}

std::vector<Op> simpler_ops(const Op& op) {
  std::vector<Op> simpler;
  const std::vector<Ref> refs = operands(op);
  if (role_of(op) == "view" || refs.empty()) return simpler;
  for (const Op& replacement : replacements(op, refs.front())) {
    if (replacement.schema == op.schema && replacement.args == op.args) return simpler;
    simpler.push_back(replacement);
  }
  if (const auto* list = std::get_if<std::vector<Ref>>(&op.args.front())) {
    for (std::int64_t i = 0; list->size() > 1 && i < std::ssize(*list); ++i) {
      auto& shorter = std::get<std::vector<Ref>>(simpler.emplace_back(op).args.front());
      shorter.erase(shorter.begin() + i);
    }
  } else if (refs.size() == 2 && op.args.size() == 2) {
    if (writes(op)) simpler.push_back({"aten::copy_", op.args});
    if (!writes(op) && base_name(op.schema) != "add")
      simpler.push_back({"aten::add.Tensor", op.args});
    if (op.schema.ends_with(".Tensor")) simpler.push_back({op.schema, {refs.front(), 2}});
  }
  // It may be there only to make use of a later operand.
  for (const Ref ref : std::span(refs).subspan(1)) {
    if (!writes(op) && ref != refs.front() && base_name(op.schema) != "add")
      simpler.push_back(replacements(op, ref).front());
  }
  return simpler;
}

}  // namespace

Candidates simplify_ops(const Program& program) {
  Candidates candidates;
  for (std::size_t i = program.ops.size(); i-- > 0;) {
    for (Op& op : simpler_ops(program.ops[i])) {
      op.graph_break = program.ops[i].graph_break;
      Program candidate = program;
      // All copies of the op are replaced, since the bug may depend on their being equal.
      std::replace(candidate.ops.begin(), candidate.ops.end(), program.ops[i], op);
      candidates.push_back(pruned(std::move(candidate)));
    }
  }
  return candidates;
}

}  // namespace viewfuzz

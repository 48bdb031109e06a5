#include "campaign/patterns.h"

#include <algorithm>

#include "ir/phrases.h"
#include "ops/op_table.h"
#include "reduce/edit.h"
#include "triage/traits.h"

namespace viewfuzz {
namespace {

std::string_view kind_of_layout(const Layout& layout) {
  if (numel(layout.shape) == 0) return "empty";
  if (layout.shape.empty()) return "0-dim";
  if (overlaps_itself(layout)) return "overlapping";
  if (is_contiguous(layout)) return layout.offset == 0 ? "dense" : "offset";
  return extent(layout) - layout.offset == numel(layout.shape) ? "permuted" : "gapped";
}

}  // namespace

std::set<std::string> patterns_in(const Program& program) {
  const Traits needs = needs_of(program, Stage::backend);
  std::set<std::string> patterns = needs;
  if (!program.python.empty()) {
    for (const std::string& need : needs) {
      for (const char* other : {"dynamic", "graph break"}) {
        if (needs.contains(other)) patterns.insert(cat(need, " with ", other));
      }
    }
    return patterns;
  }
  const Interpreter state = state_after(program, program.calls.front(), program.ops.size());
  std::set<std::size_t> written;
  for (std::size_t i = 0; i < program.ops.size(); ++i) {
    if (writes(program.ops[i])) written.insert(state.describe(op_ref(i)).storage);
  }
  for (std::size_t i = 0; i < program.ops.size(); ++i) {
    const Op& op = program.ops[i];
    const std::string name = cat(base_name(op.schema), ' ', trait_of(op));
    const DType result = state.describe(op_ref(i)).layout.dtype;
    const bool is_returned = std::ranges::count(program.outputs, op_ref(i)) > 0;
    patterns.insert(cat(name, " gives ", result));
    for (const std::string& need : needs) patterns.insert(cat(trait_of(op), " with ", need));
    for (const Ref ref : operands(op)) {
      const auto operand = state.describe(ref);
      const std::string maker = is_input(ref) ? "input" : trait_of(program.ops[ref.index]);
      const DTypeInfo& from = info(operand.layout.dtype);
      patterns.insert(cat(name, " from ", from.dtype, " to ", result));
      patterns.insert(cat(name, " of ", kind_of_layout(operand.layout)));
      patterns.insert(cat(name, " of ", kind_of_layout(operand.layout), " resized ",
                          size_of(result) != size_of(from.dtype), " after ", maker));
      patterns.insert(cat(trait_of(op), " after ", maker, is_returned ? ", returned" : ""));
      if (written.contains(operand.storage)) patterns.insert(cat(name, " of written ", maker));
      if (writes(op) && !is_input(ref)) patterns.insert(cat("write with ", maker));
    }
  }
  return patterns;
}

}  // namespace viewfuzz

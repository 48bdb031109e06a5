// Removes all compile options at once, or one of them: dynamic shapes, a switch, the backward pass,
// a graph break and so on.
#include "ir/phrases.h"
#include "reduce/edit.h"
#include "reduce/reducer.h"

namespace viewfuzz {

Candidates simplify_compile_options(const Program& program) {
  // Which calls to make is left to drop_calls.
  Traits traits = compile_traits_of(program);
  traits.insert("changing inputs");
  Candidates candidates{with_only_traits(program, {"changing inputs"})};
  // Phrases are left to drop_python.
  Traits of_phrases;
  for (const Phrase& phrase : program.python) of_phrases.merge(traits_of(phrase));
  for (const std::string& trait : traits) {
    if (of_phrases.contains(trait)) continue;
    Traits others = traits;
    if (trait != "changing inputs") others.erase(trait);
    candidates.push_back(with_only_traits(program, others));
  }
  for (Op& op : candidates.emplace_back(program).ops) op.twin.reset();
  for (bool Input::*bit : {&Input::conj, &Input::neg}) {
    for (Call& call : candidates.emplace_back(program).calls) {
      for (Input& input : call.inputs) input.*bit = false;
    }
  }

  for (std::size_t i = 0; i < program.calls.front().inputs.size(); ++i) {
    for (Call& call : candidates.emplace_back(program).calls) call.inputs[i].requires_grad = false;
  }

  // Numbers in place of the sizes that are read off tensors.
  Program& numbered = candidates.emplace_back(program);
  Interpreter state = state_after(program, program.calls.front(), 0);
  for (Op& op : numbered.ops) {
    op = state.resolved(op);
    state.run(op);
  }
  numbered = pruned(numbered);
  std::erase(candidates, program);
  return candidates;
}

}  // namespace viewfuzz

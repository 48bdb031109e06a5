// Takes away one of the ways in which a program is compiled or called, or all of them at once.
#include "triage/edit.h"
#include "triage/reducer.h"

namespace viewfuzz {
namespace {

using Edit = std::function<void(Program&)>;

Edit clearing(bool Input::*flag) {
  return [=](Program& program) {
    for (Call& call : program.calls) {
      for (Input& input : call.inputs) input.*flag = false;
    }
  };
}

void drop_twin(Program& program) {
  for (Op& op : program.ops) op.twin.reset();
}

}  // namespace

Candidates simplify_compiling(const Program& program) {
  std::vector<Edit> edits{
      [](Program& p) { p.compile.shapes = Shapes::fixed; },
      [](Program& p) {
        drop_twin(p);
        p.compile.disk_cache = false;
      },
      drop_twin,
      [](Program& p) {
        for (Op& op : p.ops) op.graph_break = false;
      },
      clearing(&Input::requires_grad),
      clearing(&Input::conj),
      clearing(&Input::neg),
  };
  for (const std::string& name : program.compile.switches) {
    edits.emplace_back([&name](Program& p) { p.compile.switches.erase(name); });
  }

  Candidates candidates{program};
  for (const Edit& edit : edits) edit(candidates.front());
  for (const Edit& edit : edits) edit(candidates.emplace_back(program));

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

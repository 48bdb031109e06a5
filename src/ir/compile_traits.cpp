#include "ir/compile_traits.h"

#include <algorithm>

#include "ir/phrases.h"

namespace viewfuzz {

Traits compile_traits_of(const Program& program) {
  Traits traits = program.compile.switches;
  for (const auto& setting : program.compile.settings) traits.insert(setting.first);
  if (program.compile.shapes != Shapes::fixed) traits.insert("dynamic");
  if (program.compile.disk_cache) traits.insert("disk cache");
  if (has_real_sizes(program)) traits.insert("real sizes");
  if (has_graph_break(program)) traits.insert("graph break");
  if (any_input(program, &Input::requires_grad)) traits.insert("backward");
  if (any_input(program, &Input::conj) || any_input(program, &Input::neg))
    traits.insert("lazy input");
  const auto is_odd = [&](const Call& call) { return call.inputs != program.calls.front().inputs; };
  if (!traits.contains("dynamic") &&
      std::any_of(program.calls.begin(), program.calls.end(), is_odd))
    traits.insert("changing inputs");
  traits.merge(python_traits_of(program));
  for (const Call& call : program.calls) {
    if (!call.mode.empty()) traits.insert("under " + call.mode);
  }
  for (const Op& op : program.ops) {
    if (op.passed) traits.insert("scalar argument");
  }
  return traits;
}

Program with_only_traits(Program program, const Traits& kept) {
  const auto lacks = [&](const std::string& trait) { return !kept.contains(trait); };
  Compile& compile = program.compile;
  std::erase_if(compile.switches, lacks);
  std::erase_if(compile.settings, [&](const auto& setting) { return lacks(setting.first); });
  if (lacks("dynamic")) compile.shapes = Shapes::fixed;
  if (lacks("disk cache")) compile.disk_cache = false;
  if (lacks("real sizes")) compile.real_sizes.clear();
  for (Op& op : program.ops) {
    if (lacks("disk cache")) op.twin.reset();
    if (lacks("graph break")) op.graph_break = false;
    if (lacks("scalar argument")) op.passed.reset();
  }
  std::erase_if(program.python, [&](const Phrase& phrase) {
    return std::ranges::any_of(traits_of(phrase), lacks);
  });
  for (Call& call : program.calls) {
    if (lacks("under " + call.mode)) call.mode.clear();
    if (lacks("scalar argument")) call.passes_others = false;
    if (program.python.empty()) call.values.clear();
    for (Input& input : call.inputs) {
      if (lacks("backward")) input.requires_grad = false;
      if (lacks("lazy input")) input.conj = input.neg = false;
    }
  }
  if (lacks("changing inputs") && lacks("dynamic")) {
    const std::vector<Input> last = program.calls.back().inputs;
    std::erase_if(program.calls, [&](const Call& call) { return call.inputs != last; });
  }
  return program;
}

}  // namespace viewfuzz

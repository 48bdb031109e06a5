#include "triage/traits.h"

#include <algorithm>

#include "ir/phrases.h"
#include "ir/switches.h"
#include "ops/op_table.h"
#include "oracles/oracles.h"
#include "repro/title.h"

namespace viewfuzz {
namespace {

// A guard that misses one of these is another bug than a guard that misses the next.
Traits changes_between(const Call& first, const Call& later, Shapes shapes) {
  Traits changes;
  for (std::size_t i = 0; i < first.inputs.size(); ++i) {
    const Input& a = first.inputs[i];
    const Input& b = later.inputs.at(i);
    if (a.layout.offset != b.layout.offset) changes.insert("another offset");
    if (a.layout.shape == b.layout.shape && a.layout.strides != b.layout.strides)
      changes.insert("other strides");
    if (a.layout.shape != b.layout.shape && shapes == Shapes::fixed) return {"other sizes"};
    if (a.layout.dtype != b.layout.dtype) return {"another dtype"};
    if (a.requires_grad != b.requires_grad) changes.insert("another requires_grad");
    for (std::size_t j = 0; j < i; ++j) {
      if ((a.buffer == first.inputs[j].buffer) != (b.buffer == later.inputs[j].buffer))
        return {"other sharing"};
    }
  }
  return changes;
}

Traits input_traits(const Program& program) {
  const Needed needed = needed_by(program);
  Traits traits;
  for (const Call& call : program.calls) {
    if (call.buffers.size() < call.inputs.size()) traits.insert("shared inputs");
    traits.merge(changes_between(program.calls.front(), call, program.compile.shapes));
    for (const Variable* variable : needed.variables) {
      if (value_in(call, *variable) != value_in(program.calls.front(), *variable))
        traits.insert("another " + variable->name);
    }
    if (call.passes_others != program.calls.front().passes_others) traits.insert("another scalar");
  }
  return traits;
}

bool returns_views_of_a_temporary(const Program& program) {
  const auto is_view = [](const Op& op) { return role_of(op) == "view"; };
  const auto is_later = [](Ref ref) { return !is_input(ref) && ref.index > 0; };
  const auto views_a_result = [&](const Op& op) {
    return is_view(op) && !is_input(operands(op).at(0));
  };
  return !program.ops.empty() && is_plain(program.ops[0]) && !is_view(program.ops[0]) &&
         !writes(program.ops[0]) &&
         std::all_of(program.ops.begin() + 1, program.ops.end(), views_a_result) &&
         std::ranges::all_of(program.outputs, is_later);
}

}  // namespace

bool is_wrong_data(const Failure& failure) {
  return failure.kind == Kind::value || failure.kind == Kind::mutation;
}

std::string trait_of(const Op& op) {
  std::string trait(role_of(op));
  for (const Arg& arg : op.args) {
    if (const auto* mode = std::get_if<std::string>(&arg)) trait += ' ' + one_line(*mode);
  }
  return trait;
}

Traits ops_of(const Program& program, Stage stage) {
  Traits traits;
  for (const Op& op : program.ops) {
    if (writes(op) || has_user_writes(op)) traits.insert("write");
    // In a user's backend, no op is above suspicion.
    if ((!is_plain(op) && role_of(op) != "copy_") || stage == Stage::backend)
      traits.insert(trait_of(op));
  }
  if (traits.size() > traits.count("write")) return traits;
  for (const Op& op : program.ops) traits.emplace(base_name(op.schema));
  return traits;
}

Traits needs_of(const Program& program, Stage stage) {
  Traits needs = compile_traits_of(program);
  needs.merge(input_traits(program));
  // A switch that only turns something off lays a bug bare, and has none of its own.
  for (const std::string& name : program.compile.switches) {
    if (stage != Stage::backend && (!is_inductor(stage) || !switch_named(name).disables.empty()))
      needs.erase(name);
  }
  return needs;
}

Traits traits_of(const Program& program, Stage stage) {
  Traits traits = ops_of(program, stage);
  traits.merge(needs_of(program, stage));
  return traits;
}

Traits traits_of(const Program& witness, const Fingerprint& bug) {
  return is_in_python_alone(bug) ? needs_of(witness, bug.stage) : traits_of(witness, bug.stage);
}

bool names_a_module(const std::string& trait) {
  return trait.starts_with(kNeedsModule) && !is_trait_of_a_form(trait);
}

Traits features_of(const Program& program) {
  Traits features = traits_of(program, Stage::backend);
  for (const Op& op : program.ops) {
    features.emplace(base_name(op.schema));
    if (op.user) features.insert(kNeedsModule + op.user->module);
  }
  return features;
}

Category main_category(const Program& program) {
  const std::vector<Input>& inputs = program.calls.front().inputs;
  const auto inexact = std::ranges::find_if(
      inputs, [](const Input& input) { return is_inexact(input.layout.dtype); });
  if (inputs.empty()) return Category::floating;
  return info((inexact != inputs.end() ? *inexact : inputs.front()).layout.dtype).category;
}

std::string effect_of(const Failure& failure) {
  std::string effect = symptom_of(failure);
  // One fault makes one function raise all sorts of errors, depending on the shapes at hand.
  if (failure.kind == Kind::compile_error && !is_op_fault(failure.error))
    effect = "raises in " + raising_frame(failure.error);
  if (failure.kind == Kind::dtype || failure.kind == Kind::shape) effect = name_of(failure.kind);
  if (failure.kind == Kind::alias)
    effect += failure.other.role == TensorRef::Role::input ? " with an input" : " of outputs";
  return effect + (failure.best_effort ? ", best effort" : "");
}

Fingerprint unmeasured_fingerprint(const Program& program, const Failure& failure, Stage stage) {
  const bool is_about_memory = failure.kind == Kind::layout ||
                               (failure.kind == Kind::alias && failure.severity != Severity::high);
  return {
      .symptom = symptom_of(failure),
      .effect = effect_of(failure),
      .severity = failure.severity,
      .message_tells = message_identifies_bug(failure),
      .stage = stage,
      .ops = is_all_python(program, failure) ? Traits{}
             : is_about_memory && stage == Stage::inductor && returns_views_of_a_temporary(program)
                 ? Traits{kViewsOfATemporary}
                 : ops_of(program, stage),
      .needs = needs_of(program, stage),
      .dtype = main_category(program)};
}

}  // namespace viewfuzz

#include "triage/duplicates.h"

#include <algorithm>

#include "ir/phrases.h"
#include "ops/op_table.h"
#include "oracles/symptom.h"
#include "reduce/edit.h"
#include "reduce/excerpt.h"
#include "reduce/reducer.h"
#include "repro/title.h"
#include "triage/blame.h"
#include "triage/cures.h"
#include "triage/traits.h"

namespace viewfuzz {
namespace {

constexpr int kMostCompilesForForms = 6;

bool is_named(const Op& op, const Fingerprint& bug) {
  return bug.ops.contains(trait_of(op)) || bug.ops.contains(std::string(base_name(op.schema)));
}

bool is_part_of(const Op& op, const Fingerprint& bug) {
  return is_named(op, bug) ||
         (writes(op) && bug.ops.contains("write") && bug.stage != Stage::backend);
}

// The inputs keep their layouts.
Program with_unshared_inputs(Program program) {
  for (Call& call : program.calls) {
    const std::vector<Buffer> buffers = std::exchange(call.buffers, {});
    for (Input& input : call.inputs) {
      call.buffers.push_back(buffers[input.buffer]);
      input.buffer = call.buffers.size() - 1;
    }
  }
  return program;
}

Program with_only_needs(Program program, const Traits& needs) {
  program = pruned(with_only_traits(std::move(program), needs));
  return needs.contains("shared inputs") ? program : with_unshared_inputs(std::move(program));
}

// The program's instance of the bug, with nothing else but plain ops.
Program instance_of(const Fingerprint& bug, const Program& program, Surroundings surroundings) {
  const bool names_plain_ops = std::ranges::any_of(
      program.ops, [&](const Op& op) { return is_plain(op) && is_named(op, bug); });
  std::vector<bool> kept;
  for (const Op& op : program.ops) {
    const bool is_harmless =
        bug.stage != Stage::backend && !names_plain_ops && is_plain(op) && !writes(op);
    kept.push_back(is_part_of(op, bug) || is_harmless);
  }
  Program instance = excerpt(program, kept, surroundings);
  for (Op& op : instance.ops) {
    if (writes(op) && !is_named(op, bug) && role_of(op) != "copy_")
      op = {"aten::add_.Tensor", {op.args[0], true}};
  }
  return with_only_needs(std::move(instance), bug.needs);
}

bool fails_as(const Fingerprint& bug, Judge& judge, const Program& instance) {
  if (instance.ops.empty() || ops_of(instance, bug.stage) != bug.ops ||
      needs_of(instance, bug.stage) != bug.needs || bug.spared.contains(main_category(instance)))
    return false;
  const std::optional<Failure> failure =
      judge.shows(instance, backend_of(bug.stage, judge.target().environment()), bug.symptom);
  return failure && effect_of(*failure) == bug.effect;
}

bool has_its_cures(const Fingerprint& bug, Judge& judge, const Program& instance) {
  const auto cures = [&](Cure cure) { return is_cured_by(judge, instance, bug, cure); };
  const Backend backend = backend_of(bug.stage, judge.target().environment());
  return std::ranges::all_of(bug.cures, cures) &&
         (bug.needs.empty() || judge.is_cured(with_only_needs(instance, {}), backend, bug.symptom));
}

// Running an op in eager keeps its values, layout and aliasing, so it is an equivalent spelling.
bool passes_respelled(const Fingerprint& bug, Judge& judge, const Program& program) {
  RunOptions run_options = judge.target().environment().backend;
  for (std::size_t i = 0; i < program.ops.size(); ++i) {
    const Op& op = program.ops[i];
    if (is_part_of(op, bug)) run_options.eager_ops.insert(i);
  }
  return judge.is_cured(program, run_options, bug.symptom);
}

// The bug's forms fail with no others around them, and the program passes without their phrases.
bool is_explained_by_forms(const Fingerprint& bug, Judge& judge, const Program& program) {
  const Backend backend = backend_of(bug.stage, judge.target().environment());
  const auto others_in = [&](const Program& one) {
    return std::ranges::count_if(
        python_traits_of(one), [&](const std::string& form) { return !bug.needs.contains(form); });
  };
  const auto has_a_form = [&](const Phrase& phrase) {
    return std::ranges::any_of(traits_of(phrase),
                               [&](const std::string& form) { return bug.needs.contains(form); });
  };
  const auto fails = [&](const Program& one) {
    const std::optional<Failure> failure = judge.shows(one, backend, bug.symptom);
    return failure && effect_of(*failure) == bug.effect;
  };
  Program instance = program;
  std::erase_if(instance.python, std::not_fn(has_a_form));
  if (!fails(instance)) return false;
  int compiles = 0;
  std::int64_t others = others_in(instance);
  Reducer reducer(instance, [&](const Program& candidate) {
    if (others_in(candidate) >= others ||
        !std::ranges::includes(features_of(candidate), bug.needs) ||
        ++compiles > kMostCompilesForForms || !fails(candidate))
      return false;
    others = others_in(candidate);
    return true;
  });
  if (others > 0) reducer.run(std::to_array<Pass>({drop_python, simplify_python}));
  Program rest = program;
  std::erase_if(rest.python, has_a_form);
  return others == 0 && (rest.python.empty() || judge.is_cured(rest, backend, bug.symptom));
}

}  // namespace

bool could_be(const std::string& bug_symptom, const Traits& bug_traits, const std::string& symptom,
              const Traits& features) {
  return (bug_symptom.empty() || gist_of(symptom) == gist_of(bug_symptom)) &&
         std::ranges::includes(features, bug_traits);
}

bool fails_without_its_ops(const Fingerprint& bug, Judge& judge, const Program& program) {
  Program plain = program;
  for (Op& op : plain.ops) {
    if (!is_named(op, bug) || is_plain(op) || operands(op).empty()) continue;
    const Op replacement = plain_op_like(op, operands(op).front());
    op = {replacement.schema, replacement.args, 0, op.graph_break};
  }
  if (plain == program || any_input(program, &Input::quantized)) return false;
  const std::optional<Failure> failure = judge.shows(
      pruned(std::move(plain)), backend_of(bug.stage, judge.target().environment()), bug.symptom);
  return failure && symptom_of(*failure) == bug.symptom;
}

bool is_explained_by(const Fingerprint& bug, Judge& judge, const Program& program) {
  if (is_in_python_alone(bug)) return is_explained_by_forms(bug, judge, program);
  // Nothing in a program with quantized weights may change.
  if (any_input(program, &Input::quantized)) return fails_as(bug, judge, program);
  for (const Surroundings surroundings : {Surroundings::none, Surroundings::additions}) {
    if (surroundings == Surroundings::additions && bug.stage == Stage::backend) break;
    const Program instance = instance_of(bug, program, surroundings);
    if (!fails_as(bug, judge, instance)) continue;
    const bool is_all_of_it = instance.ops == program.ops && instance.compile == program.compile;
    return has_its_cures(bug, judge, instance) &&
           (is_all_of_it || passes_respelled(bug, judge, program));
  }
  return false;
}

}  // namespace viewfuzz

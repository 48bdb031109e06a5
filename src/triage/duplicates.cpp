#include "triage/duplicates.h"

#include <algorithm>

#include "ops/op_table.h"
#include "reduce/edit.h"
#include "reduce/excerpt.h"
#include "triage/blame.h"

namespace viewfuzz {
namespace {

// These patterns say nothing of ops.
bool is_about_inputs(const Pattern& pattern) {
  return pattern.traits.contains("changing inputs") || pattern.traits.contains("lazy input") ||
         pattern.traits.contains("shared inputs");
}

// Traits of aliasing and layout leave out the views and writes that led there.
bool is_about_memory(const Pattern& pattern) {
  return pattern.what.starts_with("alias") || pattern.what.starts_with("layout");
}

bool is_named(const Op& op, const Pattern& pattern) {
  return pattern.traits.contains(std::string(role_of(op))) ||
         (role_of(op) == "copy_" && is_about_memory(pattern) && pattern.traits.contains("copy"));
}

bool is_part_of(const Op& op, const Pattern& pattern) {
  return is_named(op, pattern) ||
         (writes(op) && pattern.traits.contains("write") && pattern.stage != Stage::backend);
}

Program with_separate_inputs(Program program) {
  for (Call& call : program.calls) {
    const std::vector<Buffer> buffers = std::exchange(call.buffers, {});
    for (Input& input : call.inputs) {
      call.buffers.push_back(buffers[input.buffer]);
      input.buffer = call.buffers.size() - 1;
    }
  }
  return program;
}

// The program's instance of the pattern, with nothing else but plain ops.
Program instance_of(const Pattern& pattern, const Program& program, Surroundings surroundings) {
  std::vector<bool> kept;
  for (const Op& op : program.ops) {
    const bool leads_there = is_about_memory(pattern) && !is_named(op, pattern) &&
                             traits_of({{op}, {}, {Call{}}}, {.kind = Kind::layout}).empty();
    const bool is_harmless =
        pattern.stage != Stage::backend && (leads_there || (is_plain(op) && !writes(op)));
    kept.push_back(is_about_inputs(pattern) || is_part_of(op, pattern) || is_harmless);
  }
  Program instance = with_only_traits(excerpt(program, kept, surroundings), pattern.traits);
  if (is_about_inputs(pattern)) return instance;
  for (Op& op : instance.ops) {
    if (writes(op) && !is_named(op, pattern) && role_of(op) != "copy_")
      op = {"aten::add_.Tensor", {op.args[0], true}};
  }
  return with_separate_inputs(pruned(std::move(instance)));
}

bool fails_as(const Pattern& pattern, Judge& judge, const Program& instance,
              const std::string& symptom) {
  const std::optional<Failure> failure =
      judge.shows(instance, backend_of(pattern.stage, judge.target().environment()), symptom);
  if (!failure) return false;
  Pattern found = pattern_of(signature_of(instance, *failure, pattern.stage)).value();
  // The reducer would go on to real numbers, which we cannot afford to.
  if (!pattern.traits.empty() && !pattern.traits.contains("complex") &&
      !std::any_of(instance.ops.begin(), instance.ops.end(),
                   [](const Op& op) { return role_of(op) == "complex"; }))
    found.traits.erase("complex");
  return found.what == pattern.what && found.traits == pattern.traits;
}

bool passes_respelled(const Pattern& pattern, Judge& judge, Program program,
                      const std::string& symptom) {
  RunOptions run_options = judge.target().environment().backend;
  for (std::size_t i = 0; i < program.ops.size() && !is_about_inputs(pattern); ++i) {
    const Op& op = program.ops[i];
    if (is_part_of(op, pattern) || (pattern.traits.empty() && is_plain(op)))
      run_options.eager_ops.insert(i);
  }
  if (run_options.eager_ops.empty()) {
    Traits others = compile_traits_of(program);
    std::erase_if(others, [&](const std::string& way) { return pattern.traits.contains(way); });
    program = with_only_traits(std::move(program), others);
    if (pattern.traits.contains("shared inputs"))
      program = with_separate_inputs(std::move(program));
  }
  return judge.is_cured(program, run_options, symptom);
}

}  // namespace

bool is_explained_by(const Pattern& pattern, Judge& judge, const Program& program,
                     const std::string& symptom) {
  // Nothing in a program with quantized weights may change.
  if (any_input(program, &Input::quantized))
    return features_of(program) == pattern.traits && fails_as(pattern, judge, program, symptom);
  for (const Surroundings surroundings : {Surroundings::none, Surroundings::additions}) {
    if (surroundings == Surroundings::additions && pattern.stage == Stage::backend) break;
    const Program instance = instance_of(pattern, program, surroundings);
    if (!fails_as(pattern, judge, instance, symptom)) continue;
    const bool is_all_of_it = instance.ops == program.ops && instance.compile == program.compile &&
                              !is_about_inputs(pattern);
    return is_all_of_it || passes_respelled(pattern, judge, program, symptom);
  }
  return false;
}

}  // namespace viewfuzz

#include "triage/blame.h"

#include <algorithm>

#include "ops/target_support.h"
#include "oracles/symptom.h"
#include "python/render.h"

namespace viewfuzz {
namespace {

constexpr std::array kLadder{Backend::aoti, Backend::inductor, Backend::aot_eager_decomp_partition,
                             Backend::aot_eager, Backend::eager};

// As torch's bisector does it: all items after some point are left out, and the point is moved to
// where that stops curing the failure. The item that is returned cures it if it alone is left out.
template <typename Item, typename Cures>
std::optional<Item> bisect(const std::vector<Item>& items, const Cures& cures) {
  const auto cures_from = [&](std::size_t first) {
    return cures(std::set<Item>(items.begin() + first, items.end()));
  };
  if (items.empty() || !cures_from(0)) return std::nullopt;
  std::size_t good = 0;
  for (std::size_t bad = items.size(); bad - good > 1;) {
    const std::size_t middle = (good + bad) / 2;
    (cures_from(middle) ? good : bad) = middle;
  }
  return cures(std::set{items[good]}) ? std::optional(items[good]) : std::nullopt;
}

// One pass holds dozens of patterns, and each may have a bug of its own.
std::vector<CompilerStep> patterns_of(const CompilerStep& pass,
                                      const std::vector<CompilerStep>& steps) {
  const auto first = std::ranges::find(steps, pass) + 1;
  return {first, std::find_if(first, steps.end(), [](const CompilerStep& step) {
            return step.kind != CompilerStep::Kind::pattern;
          })};
}

}  // namespace

std::vector<Backend> ladder_from(const Backend& failing) {
  const auto* rung = std::find(kLadder.begin(), kLadder.end(), failing.kind());
  if (rung != kLadder.end()) return {rung, kLadder.end()};
  // A custom backend comes after Dynamo, and most are built on AOTAutograd.
  return {failing, Backend::aot_eager, Backend::eager};
}

Backend cheapest_failing(const Backend& failing, const std::function<bool(const Backend&)>& shows) {
  const std::vector<Backend> ladder = ladder_from(failing);
  auto rung = ladder.begin();
  while (rung + 1 != ladder.end() && shows(rung[1])) ++rung;
  // A custom backend may also sit right on Dynamo.
  return is_custom(*rung) && shows(Backend::eager) ? Backend::eager : *rung;
}

Stage failing_stage(Judge& judge, const Program& program, const Failure& failure,
                    const Backend& failing) {
  if (failure.uncompiled) return stage_of(*failure.uncompiled);
  return stage_of(cheapest_failing(failing, [&](const Backend& backend) {
    return judge.shows(program, backend, symptom_of(failure)).has_value();
  }));
}

bool is_cured_without(Judge& judge, Program program, const std::string& symptom, Stage stage,
                      const CompilerStep& step) {
  RunOptions run_options = backend_of(stage, judge.target().environment());
  if (step.kind != CompilerStep::Kind::optimization) run_options.disabled = {step};
  for (const Switch& entry : switches()) {
    if (step.kind == CompilerStep::Kind::optimization && entry.disables == step.name &&
        can_use(judge.target().environment(), entry))
      program.compile.switches.emplace(entry.name);
  }
  return judge.is_cured(program, run_options, symptom);
}

Backend backend_of(Stage stage, const Environment& environment) {
  if (const std::optional<Backend> backend = builtin_backend_of(stage)) return *backend;
  if (stage == Stage::user_op) return Backend::audited;
  return stage == Stage::subclass ? Backend::uncompiled : environment.backend;
}

Culprit find_culprit(Judge& judge, const Program& program, const std::string& symptom, Stage stage,
                     const std::vector<CompilerStep>& steps) {
  using enum CompilerStep::Kind;
  const Environment& environment = judge.target().environment();
  const Backend backend = backend_of(stage, environment);
  const auto is_cured_by = [&](const std::set<CompilerStep>& left_out) {
    RunOptions run_options = backend;
    run_options.disabled = left_out;
    return judge.is_cured(program, run_options, symptom);
  };
  const auto bisect_steps = [&](CompilerStep::Kind kind) {
    std::vector<CompilerStep> of_kind = steps;
    std::erase_if(of_kind, [&](const CompilerStep& step) { return step.kind != kind; });
    return bisect(of_kind, is_cured_by);
  };
  if (stage == Stage::decomposition) return {bisect_steps(decomposition)};
  if (!is_inductor(backend)) return {};

  std::vector<std::string> candidates;
  for (const Switch& entry : switches()) {
    if (!entry.disables.empty() && can_use(environment, entry) &&
        !program.compile.switches.contains(std::string(entry.name)))
      candidates.emplace_back(entry.name);
  }
  const std::optional<std::string> cure = bisect(candidates, [&](std::set<std::string> left_out) {
    Program changed = program;
    changed.compile.switches.merge(left_out);
    return judge.is_cured(changed, backend, symptom);
  });
  Culprit culprit;
  if (cure)
    culprit = {CompilerStep{optimization, std::string(switch_named(*cure).disables)},
               render_options({.switches = {*cure}})};
  if (const std::optional<CompilerStep> found = bisect_steps(pass)) {
    culprit.step = bisect(patterns_of(*found, steps), is_cured_by).value_or(*found);
    // Newer releases can be told to leave a pass out.
    std::string name = found->name;
    std::transform(name.begin(), name.end(), name.begin(), ::toupper);
    Program changed = program;
    changed.compile.settings["inductor.disabled_passes"] = python_string(name);
    if (!cure && judge.is_cured(changed, backend, symptom))
      culprit.options = render_options({.settings = changed.compile.settings});
  }
  for (const CompilerStep::Kind kind : {lowering, decomposition}) {
    if (!culprit.step) culprit.step = bisect_steps(kind);
  }
  return culprit;
}

Culprit find_culprit(Judge& judge, const Program& program, const std::string& symptom,
                     Stage stage) {
  if (stage != Stage::decomposition && !is_inductor(stage)) return {};
  Target& target = judge.target();
  RunOptions run_options = backend_of(stage, target.environment());
  run_options.explains = true;
  const Program compiled = as_compiled(program, target.environment(), run_options.backend);
  return find_culprit(judge, program, symptom, stage, target.run(compiled, run_options).steps);
}

}  // namespace viewfuzz

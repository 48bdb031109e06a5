#include "triage/blame.h"

#include <algorithm>

#include "ops/abilities.h"
#include "python/render.h"

namespace viewfuzz {
namespace {

const std::vector<Blame> kLadder{{"aoti", "aoti"},
                                 {"inductor", "inductor"},
                                 {"decomposition", "aot_eager_decomp_partition"},
                                 {"aot_autograd", "aot_eager"},
                                 {"dynamo", "eager"}};

using Names = std::vector<std::string>;
using Cures = std::function<bool(const std::set<std::string>& left_out)>;

// As torch's bisector does it: all that follow some point are left out, and the point is moved to
// where that stops curing. The one found cures the failure if it alone is left out.
std::optional<std::string> bisect(const Names& names, const Cures& cures) {
  const auto cures_from = [&](std::size_t first) {
    return cures({names.begin() + first, names.end()});
  };
  if (names.empty() || !cures_from(0)) return std::nullopt;
  std::size_t good = 0;
  for (std::size_t bad = names.size(); bad - good > 1;) {
    const std::size_t middle = (good + bad) / 2;
    (cures_from(middle) ? good : bad) = middle;
  }
  return cures({names[good]}) ? std::optional(names[good]) : std::nullopt;
}

std::string with_options(const std::string& options) {
  return cat("torch.compile(..., options=", options, ')');
}

}  // namespace

std::vector<Blame> ladder_from(const std::string& failing) {
  const auto rung = std::find_if(kLadder.begin(), kLadder.end(),
                                 [&](const Blame& step) { return step.backend == failing; });
  if (rung != kLadder.end()) return {rung, kLadder.end()};
  // The user's own backend comes after Dynamo, and most are built on AOTAutograd.
  return {{"backend", failing}, kLadder.rbegin()[1], kLadder.back()};
}

Blame blame(const std::string& failing, const std::function<bool(const std::string&)>& shows) {
  const std::vector<Blame> ladder = ladder_from(failing);
  auto rung = ladder.begin();
  while (rung + 1 != ladder.end() && shows(rung[1].backend)) ++rung;
  // It may also sit right on Dynamo.
  const bool skips = rung->stage == "backend" && shows(ladder.back().backend);
  return skips ? ladder.back() : *rung;
}

std::string backend_of(const std::string& stage, const Environment& environment) {
  for (const Blame& step : kLadder) {
    if (step.stage == stage) return step.backend;
  }
  return stage == "subclass" ? kUncompiled : environment.backend;
}

Culprit find_culprit(Judge& judge, const Program& program, const std::string& symptom,
                     const std::string& stage, const std::vector<std::string>& steps) {
  const Environment& environment = judge.target().environment();
  const std::string backend = backend_of(stage, environment);
  const auto bisect_steps = [&](std::string_view kind) {
    Names names;
    std::copy_if(steps.begin(), steps.end(), std::back_inserter(names),
                 [&](const std::string& step) { return step.starts_with(kind); });
    return bisect(names, [&](const std::set<std::string>& left_out) {
      Route route = backend;
      route.disabled = left_out;
      return judge.is_cured(program, route, symptom);
    });
  };
  if (stage == "decomposition") return {bisect_steps("decomposition").value_or("")};
  if (!is_inductor(backend)) return {};

  Names candidates;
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
    culprit = {std::string(switch_named(*cure).disables),
               with_options(render_options({.switches = {*cure}}))};
  if (const std::optional<std::string> pass = bisect_steps("pass")) {
    culprit.name = *pass;
    // Newer releases can be told to leave a pass out.
    std::string name = pass->substr(pass->find(' ') + 1);
    std::transform(name.begin(), name.end(), name.begin(), ::toupper);
    Program changed = program;
    changed.compile.settings["inductor.disabled_passes"] = python_string(name);
    if (!cure && judge.is_cured(changed, backend, symptom))
      culprit.workaround = with_options(render_options({.settings = changed.compile.settings}));
  }
  for (const std::string_view kind : {"lowering", "decomposition"}) {
    if (culprit.name.empty()) culprit.name = bisect_steps(kind).value_or("");
  }
  return culprit;
}

}  // namespace viewfuzz

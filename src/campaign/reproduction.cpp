#include "campaign/reproduction.h"

#include <algorithm>

#include "judge/judge.h"
#include "oracles/symptom.h"

namespace viewfuzz {
namespace {

constexpr double kChanceOfLuck = 0.001;

// Releases add extensions to the name, as in "avx512 amx_tile".
std::string vector_family(const Environment& environment) {
  return environment.vector_isa.substr(0, environment.vector_isa.find(' '));
}

}  // namespace

// Laplace's rule of succession gives the chance of each further pass. Every finding has failed
// once.
std::int64_t passes_needed(Reproduction seen) {
  const double failed = std::max(static_cast<double>(seen.failed), 1.0);
  double runs = std::max(static_cast<double>(seen.runs), failed);
  std::int64_t passes = 0;
  for (double chance = 1; chance >= kChanceOfLuck && passes <= kMostPasses; ++passes, ++runs)
    chance *= (runs - failed + 1) / (runs + 2);
  return passes;
}

Reproduction measure_reproduction(Target& target, const Program& program,
                                  const std::string& symptom, int times) {
  Reproduction seen;
  for (int run = 0; run < times; ++run) {
    const TrialOutcome outcome = outcome_for(symptom, judge(target, program));
    if (outcome == TrialOutcome::not_judged) continue;
    ++seen.runs;
    if (outcome != TrialOutcome::passes) ++seen.failed;
  }
  return seen;
}

Rerun rerun_while_it_passes(Target& target, const Program& program, const std::string& symptom,
                            std::int64_t most) {
  Rerun rerun;
  while (rerun.passes < most) {
    rerun.verdict = judge(target, program);
    rerun.outcome = outcome_for(symptom, rerun.verdict);
    if (rerun.outcome != TrialOutcome::passes) break;
    ++rerun.passes;
  }
  return rerun;
}

bool is_same_target(const Environment& a, const Environment& b) {
  return is_cuda(a) == is_cuda(b) && a.backend == b.backend && a.subclass == b.subclass;
}

std::string why_incomparable(const Finding& finding, const Environment& found,
                             const Environment& here) {
  if (!is_same_target(found, here)) {
    return one_line(cat("it was found with ", found.backend, found.subclass.empty() ? "" : " and ",
                        found.subclass, " on ", found.device));
  }
  if (found.settings != here.settings) {
    const auto spell = [](const Environment& environment) {
      return environment.settings.empty() ? "no settings" : settings_line(environment);
    };
    return cat("it was found with ", spell(found), ", and this run has ", spell(here));
  }
  // Inductor writes other kernels for other hardware.
  if (!is_inductor(finding.stage)) return "";
  if (found.device_name != here.device_name)
    return one_line("it was found on " + found.device_name);
  if (vector_family(found) != vector_family(here))
    return one_line("it was found with the vector instructions " + found.vector_isa);
  return "";
}

}  // namespace viewfuzz

#include "triage/identity.h"

#include <algorithm>

#include "ir/phrases.h"
#include "ops/op_table.h"
#include "repro/title.h"
#include "triage/blame.h"
#include "triage/cures.h"
#include "triage/traits.h"

namespace viewfuzz {
namespace {

bool is_covered(const Fingerprint& hit, const Fingerprint& bug) {
  const bool has_needs =
      hit.message_tells ? std::ranges::includes(hit.needs, bug.needs) : hit.needs == bug.needs;
  return has_needs && std::ranges::includes(hit.ops, bug.ops) &&
         std::ranges::includes(hit.cures, bug.cures) && !bug.spared.contains(hit.dtype) &&
         !hit.spared.contains(bug.dtype);
}

// Both have been reduced, so each of their forms is needed.
bool share_a_form(const Program& a, const Program& b) {
  const std::vector<const Form*> others = forms_in(b);
  return std::ranges::any_of(forms_in(a), [&](const Form* form) {
    return !form->is_plain && std::ranges::count(others, form) > 0;
  });
}

enum class Steps : std::uint8_t { none, shared, different };

// Several steps may cure one bug, so two names are not yet two bugs.
Steps compare_steps(Judge& judge, const Witness& hit, const Witness& bug) {
  const auto cures = [&](const CompilerStep& step, const Witness& witness) {
    return is_cured_without(judge, witness.program, witness.fingerprint.symptom,
                            witness.fingerprint.stage, step);
  };
  const std::optional<CompilerStep>& ours = hit.fingerprint.step;
  const std::optional<CompilerStep>& theirs = bug.fingerprint.step;
  if (ours) return ours == theirs || cures(*ours, bug) ? Steps::shared : Steps::different;
  if (!theirs || !cures(*theirs, bug)) return Steps::none;
  return cures(*theirs, hit) ? Steps::shared : Steps::different;
}

}  // namespace

std::optional<Witness> live_witness(Judge& judge, const Program& program,
                                    const std::optional<Fingerprint>& recorded) {
  const Environment& environment = judge.target().environment();
  const Backend backend = recorded ? backend_of(recorded->stage, environment) : environment.backend;
  if (recorded && stage_of(backend) != recorded->stage) return std::nullopt;
  const Failures failures = judge.verdict(program, backend).failures;
  const auto failure = std::ranges::find_if(failures, [&](const Failure& one) {
    return !recorded || gist_of(symptom_of(one)) == gist_of(recorded->symptom);
  });
  if (failure == failures.end()) return std::nullopt;
  const Stage stage = failing_stage(judge, program, *failure, backend);
  if (recorded && stage != recorded->stage) return std::nullopt;

  Witness witness{program, unmeasured_fingerprint(program, *failure, stage)};
  Fingerprint& found = witness.fingerprint;
  if (recorded) std::tie(found.step, found.severity) = std::tie(recorded->step, recorded->severity);
  if (recorded && recorded->is_measured) {
    std::tie(found.is_measured, found.cures, found.spared) =
        std::tie(recorded->is_measured, recorded->cures, recorded->spared);
  } else {
    measure_fingerprint(judge, witness);
  }
  return witness;
}

bool may_be_same_bug(const Fingerprint& hit, const Fingerprint& bug) {
  if (hit.severity != bug.severity || hit.stage != bug.stage ||
      gist_of(hit.symptom) != gist_of(bug.symptom))
    return false;
  return hit.severity == Severity::low || (hit.message_tells && hit.effect == bug.effect) ||
         std::ranges::includes(hit.ops, bug.ops);
}

bool is_same_bug(Judge& judge, const Witness& hit, const Witness& bug) {
  const Fingerprint& ours = hit.fingerprint;
  const Fingerprint& theirs = bug.fingerprint;
  if (ours.severity != theirs.severity || ours.stage != theirs.stage ||
      ours.effect != theirs.effect)
    return false;
  const bool is_low = ours.severity == Severity::low;
  const bool has_its_message = ours.message_tells && ours.symptom == theirs.symptom;
  if (!is_low && !has_its_message && !is_covered(ours, theirs)) return false;
  // Where both need the same odd inputs or options, the plain ops around those say little.
  const auto is_plain_or_shared = [&](const Op& op) {
    return is_plain(op) || theirs.ops.contains(trait_of(op)) || role_of(op) == "copy_";
  };
  const bool shares_needs = !theirs.needs.empty() && ours.needs == theirs.needs &&
                            std::ranges::all_of(hit.program.ops, is_plain_or_shared);
  if (ours.ops == theirs.ops && ours.ops.contains(kViewsOfATemporary)) return true;
  const Steps steps = compare_steps(judge, hit, bug);
  if (steps == Steps::different) return false;
  // Turning fusion off cures all sorts of bugs, and leaving out one pass or lowering only a few.
  const bool shares_a_step =
      steps == Steps::shared &&
      (ours.step ? ours.step : theirs.step)->kind != CompilerStep::Kind::optimization;
  if (has_its_message)
    return shares_a_step || share_a_form(hit.program, bug.program) || shares_needs ||
           is_covered(ours, theirs);
  // Nothing of low severity turns a run red, so here a repeat costs more than a wrong join.
  if (is_low)
    return shares_a_step || ours.ops == theirs.ops ||
           (steps == Steps::none && ours.ops.contains("write") && theirs.ops.contains("write"));
  // A lowering sees one op, so the others only feed it.
  const bool shares_a_lowering =
      shares_a_step && ours.step && ours.step->kind == CompilerStep::Kind::lowering;
  return ours.ops == theirs.ops || shares_needs || shares_a_lowering;
}

bool resembles(const Fingerprint& hit, const Fingerprint& bug) {
  // A bug in Python alone has no ops, and what it needs are its forms.
  const bool has_its_ops =
      hit.ops == bug.ops && (!bug.ops.empty() || std::ranges::includes(hit.needs, bug.needs));
  return hit.stage == bug.stage && hit.severity == bug.severity &&
         ((hit.message_tells && hit.symptom == bug.symptom) ||
          (hit.effect == bug.effect && ((hit.step && hit.step == bug.step) || has_its_ops ||
                                        (!bug.needs.empty() && hit.needs == bug.needs))));
}

}  // namespace viewfuzz

#include "campaign/findings.h"

#include "repro/title.h"
#include "triage/traits.h"

namespace viewfuzz {

Finding finding_of(const Triage& triage) {
  const Failure& failure = triage.failure;
  return {.kind = failure.kind,
          .severity = failure.severity,
          .stage = triage.stage,
          .title = title_of(triage.program, failure, triage.stage),
          .detail = failure.detail,
          .symptom = symptom_of(failure),
          .traits = traits_of(triage.program,
                              unmeasured_fingerprint(triage.program, failure, triage.stage)),
          .ops = std::ssize(triage.program.ops)};
}

void apply_known_bug(const KnownBug& bug, Finding& finding) {
  if (!bug.report) finding.status = Status::known;
  finding.link = bug.link;
  finding.note = bug.note.empty() ? bug.title : cat(bug.title, ". ", bug.note);
}

std::string signature_of(const KnownBug& bug) { return cat("known bug: ", bug.title, " |"); }

}  // namespace viewfuzz

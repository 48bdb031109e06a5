#include "campaign/findings.h"

#include "repro/title.h"
#include "triage/signature.h"

namespace viewfuzz {

Finding finding_of(const Triage& triage) {
  const Failure& failure = triage.failure;
  return {.kind = failure.kind,
          .severity = failure.severity,
          .stage = triage.stage,
          .title = title_of(triage.program, failure),
          .detail = failure.detail,
          .symptom = symptom_of(failure),
          .traits = traits_of(triage.program, failure),
          .ops = std::ssize(triage.program.ops)};
}

ReducedFailure reduced_failure_of(const Finding& finding, const Program& program,
                                  const FindingDetails& details, const Environment& environment) {
  return {program,        environment,    finding.kind,    finding.stage,
          finding.traits, finding.detail, finding.symptom, describe(details.culprit)};
}

const KnownBug* apply_known_bugs(const KnownBugs& bugs, Finding& finding, const Program& program,
                                 const FindingDetails& details, const Environment& environment) {
  const KnownBug* bug = recognise(bugs, reduced_failure_of(finding, program, details, environment));
  if (bug == nullptr) return bug;
  if (!bug->report) finding.status = Status::known;
  finding.link = bug->link;
  finding.note = bug->note.empty() ? bug->title : cat(bug->title, ". ", bug->note);
  return bug;
}

}  // namespace viewfuzz

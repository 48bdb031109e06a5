#include "campaign/findings.h"

#include "triage/signature.h"
#include "repro/title.h"

namespace viewfuzz {

Finding finding_of(const Triage& triage) {
  const Failure& failure = triage.failure;
  return {.kind = std::string(name_of(failure.kind)),
          .severity = std::string(name_of(failure.severity)),
          .stage = triage.stage,
          .title = title_of(triage.program, failure),
          .detail = failure.detail,
          .symptom = symptom_of(failure),
          .traits = traits_of(triage.program, failure),
          .ops = std::ssize(triage.program.ops)};
}

Sighting sighting_of(const Finding& finding, const Program& program, const Exhibit& exhibit,
                     const Environment& environment) {
  return {program,        environment,    finding.kind,    finding.stage,
          finding.traits, finding.detail, finding.symptom, exhibit.culprit};
}

const KnownBug* apply_known_bugs(const KnownBugs& bugs, Finding& finding, const Program& program,
                                 const Exhibit& exhibit, const Environment& environment) {
  const KnownBug* bug = recognise(bugs, sighting_of(finding, program, exhibit, environment));
  if (bug == nullptr) return bug;
  if (!bug->report) finding.status = "known";
  finding.link = bug->link;
  finding.note = bug->note.empty() ? bug->title : cat(bug->title, ". ", bug->note);
  return bug;
}

}  // namespace viewfuzz

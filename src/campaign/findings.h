// Turns what triage has found into the store's records, and matches those with known bugs.
#pragma once

#include "finding/records.h"
#include "triage/known_bugs.h"
#include "triage/triage.h"

namespace viewfuzz {

// The record of a confirmed triage.
Finding finding_of(const Triage& triage);

ReducedFailure reduced_failure_of(const Finding& finding, const Program& program,
                                  const FindingDetails& details, const Environment& environment);

// Gives the finding the status, link and note of the known bug that it is, and returns that bug.
const KnownBug* apply_known_bugs(const KnownBugs& bugs, Finding& finding, const Program& program,
                                 const FindingDetails& details, const Environment& environment);

}  // namespace viewfuzz

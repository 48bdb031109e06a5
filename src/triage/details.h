// Gathers what a reader is shown of a finding.
#pragma once

#include "finding/details.h"
#include "judge/judge.h"

namespace viewfuzz {

// Looking for the culprit takes about ten compiles, and may be left out.
FindingDetails collect_details(Judge& judge, const Program& program, const Failure& failure,
                               Stage stage, bool with_culprit);

}  // namespace viewfuzz

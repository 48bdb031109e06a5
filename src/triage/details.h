// Gathers what a reader is shown of a finding.
#pragma once

#include "finding/details.h"
#include "judge/judge.h"

namespace viewfuzz {

// Looking for the culprit takes about ten compiles, and may be left out.
Exhibit make_exhibit(Judge& judge, const Program& program, const Failure& failure,
                     const std::string& stage, bool with_culprit);

}  // namespace viewfuzz

// Calls that a campaign has added to a program, to get more out of its compile. They may show a
// bug, but they never keep the program's own calls from being judged.
#pragma once

#include "oracles/verdict.h"

namespace viewfuzz {

// Whether its added calls probe its guards, and do not bring more data. Such a program runs alone.
bool takes_probing_calls(const Program& program);

// Judges a program whose calls after the first `own` are such. Of those, `program` keeps only what
// its failure needs.
Verdict judge_with_added_calls(Program& program, std::size_t own, Expectation strict,
                               Observation seen, const Backend& backend);

}  // namespace viewfuzz

// The experiments behind a fingerprint: which edits make a bug vanish.
#pragma once

#include "finding/fingerprint.h"
#include "judge/judge.h"

namespace viewfuzz {

// The program as it is if the cure does not apply. The result need not be valid.
Program with_cure(Program program, Cure cure);

// Whether the cure applies, and the program then runs without the symptom.
bool is_cured_by(Judge& judge, const Program& program, const Fingerprint& fingerprint, Cure cure);

// Fills in the cures and the spared dtypes, in up to ten compiles.
void measure_fingerprint(Judge& judge, Witness& witness);

}  // namespace viewfuzz

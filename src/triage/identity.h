// Whether two reduced programs show one bug. In doubt they do not: a repeated finding costs a
// minute to read, and a swallowed one is a bug that nobody hears of.
#pragma once

#include "finding/fingerprint.h"
#include "judge/judge.h"

namespace viewfuzz {

// The witness with its fingerprint as this torch has it, or nothing if its bug is not live here. It
// has to fail in the stage and in the kind of way that are on record, if they are. Cures that are
// on record stay, since a new bug on this torch would make them seem to have lost their power.
std::optional<Witness> live_witness(Judge& judge, const Program& program,
                                    const std::optional<Fingerprint>& recorded);

// Without a compile, and for a fingerprint from any torch: whether is_same_bug() is worth asking.
bool may_be_same_bug(const Fingerprint& hit, const Fingerprint& bug);

// The hit must lie within what the bug's live witness was shown to cover, and every cure of the bug
// must cure it.
bool is_same_bug(Judge& judge, const Witness& hit, const Witness& bug);

// Whether a person should look at the two side by side.
bool resembles(const Fingerprint& hit, const Fingerprint& bug);

}  // namespace viewfuzz

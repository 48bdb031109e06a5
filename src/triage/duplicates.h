// Recognises a hit on a live bug in a few compiles, without reducing it.
#pragma once

#include "finding/fingerprint.h"
#include "judge/judge.h"

namespace viewfuzz {

// Without a compile: whether a hit with this symptom and these features has what a bug needs. A
// bug without a symptom may have any.
bool could_be(const std::string& bug_symptom, const Traits& bug_traits, const std::string& symptom,
              const Traits& features);

// Whether the program fails in the bug's way even with plain ops in place of the bug's. It then has
// another cause, however much its error looks like the bug's.
bool fails_without_its_ops(const Fingerprint& bug, Judge& judge, const Program& program);

// All of these must hold, since each alone could hide a second bug. The bug's ops fail in the bug's
// way when they are taken out of the program. Every cure of the bug cures them. The whole program
// passes once they run in eager.
bool is_explained_by(const Fingerprint& bug, Judge& judge, const Program& program);

}  // namespace viewfuzz

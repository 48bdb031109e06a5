// Turns what triage has found into the store's records.
#pragma once

#include "finding/records.h"
#include "triage/known_bugs.h"
#include "triage/triage.h"

namespace viewfuzz {

// The record of a confirmed triage.
Finding finding_of(const Triage& triage);

// Gives the finding the bug's link and note, and the status `known` unless it is to be reported.
void apply_known_bug(const KnownBug& bug, Finding& finding);

// All findings of one known bug share this signature.
std::string signature_of(const KnownBug& bug);

}  // namespace viewfuzz

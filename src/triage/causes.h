// Signatures without ops, for bugs where something else says more than the ops do.
#pragma once

#include "triage/triage.h"

namespace viewfuzz {

// Reduced findings that share one of these are one bug. docs/triage.md has the rules.
std::vector<std::string> causes_of(const Triage& triage);

}  // namespace viewfuzz

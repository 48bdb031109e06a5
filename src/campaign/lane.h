// A lane: generates programs, judges them, and turns hits into findings.
#pragma once

#include "campaign/settings.h"
#include "store/store.h"
#include "triage/triage.h"

namespace viewfuzz {

// The record of a confirmed triage.
Finding finding_of(const Triage& triage);

// Returns when the campaign's programs are used up. Throws Interrupted when told to stop. `lane`
// marks the hits that it claims.
void run_lane(const CampaignSettings& settings, Id campaign, std::int64_t lane, Store& store,
              Target& target);

}  // namespace viewfuzz

// A lane: generates programs and judges them, and in between works off the hits.
#pragma once

#include "campaign/settings.h"
#include "store/store.h"
#include "target/target.h"

namespace viewfuzz {

// Returns when the campaign's programs are used up. Throws Interrupted when told to stop. `lane`
// marks the hits that it claims. A `baseline` is asked about each hit.
void run_lane(const CampaignSettings& settings, Id campaign, std::int64_t lane, Store& store,
              Target& target, Target* baseline = nullptr);

}  // namespace viewfuzz

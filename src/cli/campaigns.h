// A campaign as the command line asks for it, for `fuzz` and `nightly`.
#pragma once

#include "campaign/supervisor.h"
#include "cli/command.h"
#include "cli/progress.h"

namespace viewfuzz {

std::vector<Flags> campaign_flags();

// Its time counts from this call.
CampaignSettings settings_of(const Arguments& arguments);

// Having judged nothing is a problem too, since such a run must not look like a clean one.
CampaignEnd run_with_progress(const CampaignSettings& settings, Progress& progress);

}  // namespace viewfuzz

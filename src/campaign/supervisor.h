// The supervisor: starts and restarts lanes, reports progress, and stops on time.
#pragma once

#include <functional>

#include "campaign/settings.h"
#include "store/store.h"

namespace viewfuzz {

struct CampaignEvents {
  std::function<void(const Environment&, int lanes)> started;
  std::function<void(const Store&, Id campaign)> tick;  // a few times a second, and at the end
  std::function<void(const std::string&)> warning;
};

// Runs a campaign to its end, or until a signal asks it to stop, and returns its id. Throws
// UserError for an environment or a database that cannot be used.
Id run_campaign(CampaignSettings settings, const CampaignEvents& events);

}  // namespace viewfuzz

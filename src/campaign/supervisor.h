// The supervisor: starts and restarts lanes, reports progress, and stops on time.
#pragma once

#include <functional>

#include "campaign/settings.h"
#include "store/store.h"

namespace viewfuzz {

struct CampaignEvents {
  std::function<void(const Environment&)> approve;  // may throw UserError; nothing is stored yet
  std::function<void(const CampaignSettings&)> started;  // with all that has been found out
  std::function<void(const Store&, Id campaign)> tick;   // a few times a second, and at the end
  std::function<void(const std::string&)> warning;
};

struct CampaignEnd {
  Id campaign = 0;                    // 0 if starting up took all of the time
  std::string problem;                // what cut it short, like a full disk; empty if nothing did
  std::vector<std::string> warnings;  // of what it was asked to do, and not of a lane
};

// The open findings above low severity that the campaign has seen to be regressions.
std::vector<Finding> red_regressions(const Store& store, Id campaign);

// Runs a campaign to its end, or until a signal asks it to stop. Throws UserError for an
// environment or a database that cannot be used.
CampaignEnd run_campaign(CampaignSettings settings, const CampaignEvents& events);

}  // namespace viewfuzz

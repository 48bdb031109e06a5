// What a campaign was asked to do.
#pragma once

#include <filesystem>
#include <limits>

#include "campaign/schedule.h"
#include "generators/aim.h"
#include "ir/environment.h"
#include "base/process.h"
#include "triage/known_bugs.h"

namespace viewfuzz {

struct CampaignSettings {
  std::filesystem::path database;
  Environment environment;
  Seconds timeout{60};
  std::int64_t seed = 0;
  Aim aim;  // its target is taken from the environment, once that is known
  int jobs = 1;
  bool reduce = true;
  bool feedback = false;
  bool shortcuts = false;
  bool shipped_seeds = false;
  double triage_share = kUsualTriageShare;  // of a lane's time, at most
  std::int64_t programs = std::numeric_limits<std::int64_t>::max();
  Clock::time_point deadline = Clock::time_point::max();
  KnownBugs known_bugs;
  Shard shard;
};

}  // namespace viewfuzz

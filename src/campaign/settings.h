// What a campaign was asked to do.
#pragma once

#include <filesystem>
#include <limits>

#include "base/process.h"
#include "campaign/schedule.h"
#include "generators/options.h"
#include "ir/environment.h"
#include "target/baseline.h"
#include "triage/known_bugs.h"

namespace viewfuzz {

struct CampaignSettings {
  std::filesystem::path database;
  Environment environment;
  Seconds timeout{60};
  std::int64_t seed = 0;
  GeneratorOptions generator;  // its target is taken from the environment, once that is known
  int jobs = 1;
  bool fits_jobs_to_memory = false;  // the user has not said how many
  bool reduce = true;
  bool feedback = false;
  bool shortcuts = false;
  bool shipped_seeds = false;
  int data_sets = 0;  // a program gets calls with other data until it has so many
  double triage_share = kUsualTriageShare;  // of a lane's time, for the backlog
  std::int64_t programs = std::numeric_limits<std::int64_t>::max();
  Clock::time_point deadline = Clock::time_point::max();
  KnownBugs known_bugs;
  Shard shard;
  std::optional<BaselineSource> baseline_source;

  // The supervisor makes these of it.
  std::optional<Environment> baseline;
  std::string baseline_name;
  Change change;
};

}  // namespace viewfuzz

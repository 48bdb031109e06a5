// Runs stored findings on the torch that the flags name, for `replay` and `nightly`.
#pragma once

#include "cli/command.h"
#include "target/target.h"

namespace viewfuzz {

struct Replay {
  Finding finding;
  FindingBody body;
  Status was = finding.status;
  Trial trial;
  std::string detail;
  std::string caveat;  // why a pass did not make it fixed
  bool has_run = false;
  std::int64_t passes = 0;
  Reproduction measured;  // to add to the finding's
};

// Some bugs show in one process and not in the next, so a finding has to pass in this many.
inline constexpr int kReplayRounds = 3;

// Runs one process's share of a replay, counting rounds from 0. Returns whether the outcome and the
// status are settled, as they are after the last round.
bool replay_round(Target& target, Replay& replay, int round);

// All findings if `ids` is empty. Stores each trial and new status, unless --dry-run is given. One
// that cannot be run here has the reason as its detail.
std::vector<Replay> replay_findings(const Arguments& arguments, std::vector<Id> ids);

// A line for each reason why findings that are not ignored could not be run, with their numbers.
std::string describe_unrun(const std::vector<Replay>& replays);

}  // namespace viewfuzz

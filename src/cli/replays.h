// Runs stored findings on the torch that the flags name, for `replay` and `nightly`.
#pragma once

#include "cli/command.h"

namespace viewfuzz {

struct Replay {
  Finding finding;
  FindingBody body;
  std::string was = finding.status;
  Trial trial{{}, "not judged"};
  std::string detail;
};

// All findings if `ids` is empty. Stores each trial and new status, unless --dry-run is given.
// Throws UserError if the environment can run none of them.
std::vector<Replay> replay_findings(const Arguments& arguments, std::vector<Id> ids);

}  // namespace viewfuzz

// Decides whether a lane reduces a hit next, and which. Most hits are the same few shallow bugs,
// so those that look like no known finding go first, and the rest get a small share of the time.
#pragma once

#include "store/records.h"

namespace viewfuzz {

// The time that a lane has used so far.
struct TimeShares {
  double triage = 0;     // as a fraction of all of it
  bool closing = false;  // no new program could still become a finding
};

std::optional<std::size_t> choose_hit(const std::vector<Hit>& waiting,
                                      const std::vector<Finding>& findings, TimeShares shares);

}  // namespace viewfuzz

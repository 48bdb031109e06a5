// Decides whether a lane reduces a hit next, and which. Most hits are the same few shallow bugs,
// so those that look like no known finding go first, and the rest get a small share of the time.
#pragma once

#include "store/records.h"

namespace viewfuzz {

struct LaneTime {
  double elapsed = 0;     // seconds
  double triaging = 0;    // of those
  bool closing = false;   // the deadline is too near for a new program to become a finding
  bool draining = false;  // the campaign's programs are used up
};

std::optional<std::size_t> choose_hit(const std::vector<Hit>& waiting,
                                      const std::vector<Finding>& findings, LaneTime time);

}  // namespace viewfuzz

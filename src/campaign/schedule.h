// Decides whether a lane works on a hit next, and on which. Most hits are the same few shallow
// bugs, so those that look like no known finding go first, and the rest get a small share of the
// time.
#pragma once

#include <functional>

#include "finding/records.h"

namespace viewfuzz {

inline constexpr double kUsualTriageShare = 0.6;

struct LaneTime {
  double elapsed = 0;     // seconds
  double triaging = 0;    // of those
  bool closing = false;   // the deadline is too near for a new program to become a finding
  bool draining = false;  // the campaign's programs are used up
  double share = kUsualTriageShare;  // of the time, that triage may take
  double yield = 0.5;                // the share of reductions that have made a finding
};

// `is_screenable` tells whether a hit might be filed in a few compiles, without being reduced.
std::optional<std::size_t> choose_hit(
    const std::vector<Hit>& waiting, const std::vector<Finding>& findings, LaneTime time,
    const std::function<bool(const Hit&)>& is_screenable = [](const Hit& /*hit*/) {
      return false;
    });

}  // namespace viewfuzz

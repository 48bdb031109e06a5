// Decides whether a lane works on a hit next, and on which. What may be a regression goes first. In
// the backlog, most hits are the same few shallow bugs, so those that look like no finding go
// first, and the rest get a small share of the time.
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
  double share = kUsualTriageShare;  // of the time, that the backlog may take
  double yield = 0.5;                // the share of reductions that have made a finding
  // Nearly every wrong result looks new, so errors would never get a turn if those always went
  // first.
  bool wants_an_error = false;
};

inline bool is_an_error(const Hit& hit) { return hit.symptom.starts_with("compile_error"); }

// Tells whether a hit might be filed in a few compiles, without being reduced.
using IsScreenable = std::function<bool(const Hit&)>;

// Among the hits that may be regressions. `regressions` are those that have turned the run red.
// Until there is one, a hit that could do so waits for nothing.
std::optional<std::size_t> choose_suspect(const std::vector<Hit>& waiting,
                                          const std::vector<Finding>& regressions, LaneTime time,
                                          const IsScreenable& is_screenable);

// Among the others.
std::optional<std::size_t> choose_from_backlog(
    const std::vector<Hit>& waiting, const std::vector<Finding>& findings, LaneTime time,
    const IsScreenable& is_screenable = [](const Hit& /*hit*/) { return false; });

}  // namespace viewfuzz

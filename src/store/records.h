// What the store holds, as plain records.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "ir/environment.h"
#include "ir/program.h"

namespace viewfuzz {

using Id = std::int64_t;
using Traits = std::set<std::string>;

// One root cause.
struct Finding {
  Id id = 0;
  std::string kind;
  std::string severity;
  std::string stage;
  std::string title;
  std::string detail;
  std::string symptom;
  Traits traits;
  std::int64_t ops = 0;
  std::int64_t hits = 0;
  std::string status = "new";
};

// The bulky part of a finding, which lists do not need.
struct FindingBody {
  Program program;
  std::string traceback;
  std::string repro;
  Environment environment;  // filled in by the store, from the campaign
};

// One generated program that failed.
struct Hit {
  Id id = 0;
  std::string severity;
  std::string symptom;
  Traits traits;  // of the slice
  std::int64_t ops = 0;
  bool claimed = false;  // a lane is reducing it
};

struct HitBody {
  std::int64_t program_index = 0;
  Program program;
  Program slice;  // the part of the program that the failure is about, or the best reduction so far
};

// Programs that could not be judged, for one reason.
struct Unjudged {
  std::string outcome;  // invalid, inconclusive or refused
  std::string reason;
  std::int64_t programs = 0;
  std::int64_t first_program = 0;
};

struct CampaignTotals {
  std::int64_t seed = 0;
  std::int64_t programs = 0;  // judged or not
  std::int64_t ops = 0;
  double checked_fraction = 0;
  double float_checked_fraction = 0;
  double cpu_seconds = 0;
  std::int64_t hits = 0;
  std::int64_t waiting = 0;
  std::int64_t unconfirmed = 0;
  std::vector<Unjudged> unjudged;

  std::int64_t count(std::string_view outcome) const {
    std::int64_t sum = 0;
    for (const Unjudged& entry : unjudged) sum += entry.outcome == outcome ? entry.programs : 0;
    return sum;
  }
};

}  // namespace viewfuzz

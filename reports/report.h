// What a report is made from, whatever its format.
#pragma once

#include "finding/records.h"

namespace viewfuzz {

class Store;

struct Report {
  struct Entry {
    Finding finding;
    FindingBody body;
  };

  std::vector<Campaign> campaigns;
  std::vector<TestedOp> tested;
  std::optional<Gate> gate;  // if the last campaign had a baseline

  // Regressions, other open findings, then known, fixed and ignored ones; the most severe first.
  std::vector<Entry> entries;

  // These two come from the program that writes the report, not from the store.
  std::string version;
  std::vector<std::string> ops;  // all that could have been tested

  std::string problem;                // why tonight's run tested too little, if it did
  std::vector<std::string> warnings;  // what else it left undone
};

// The open findings that the last campaign has seen to be regressions.
std::vector<Finding> regressions_of(const Report& report);

// After a campaign with a baseline, only a regression does.
bool needs_attention(const Report& report, const Finding& finding);

// With `only`, the report holds that one finding. Throws UserError if there is no such finding.
Report read_report(const Store& store, std::optional<Id> only = std::nullopt);

}  // namespace viewfuzz

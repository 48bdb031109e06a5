// What a lane runs on its baseline while it searches. Triage has questions of its own.
#pragma once

#include "campaign/search.h"
#include "target/target.h"

namespace viewfuzz {

class BaselineRuns {
 public:
  BaselineRuns(const CampaignSettings& settings, Id campaign, Store& store, Target& target,
               Target& baseline)
      : settings_(settings),
        campaign_(campaign),
        store_(store),
        target_(target),
        baseline_(baseline) {}

  // A regression stays one, and keeps each run red, until it is mended or a person marks it.
  void compare_old_findings();

  // Stores which changed lines have been reached.
  void note_markers(const Markers& markers);

  // Whether the baseline generates other code for a program that agrees, if the aim asks.
  std::optional<bool> code_differs(const Aim& aim, const Candidate& candidate,
                                   const Verdict& verdict, RunOptions run_options);

  // The baseline's verdict on each program that diverges. It also stores which known bugs only the
  // baseline has. A new error is met again through Dynamo, as triage will meet it, and that
  // replaces its verdict.
  std::vector<std::optional<Verdict>> judge_hits(const std::vector<Candidate>& candidates,
                                                 std::vector<Verdict>& verdicts,
                                                 const RunOptions& run_options);

 private:
  const CampaignSettings& settings_;
  Id campaign_;
  Store& store_;
  Target& target_;
  Target& baseline_;
  std::set<Marker> noted_;
};

}  // namespace viewfuzz

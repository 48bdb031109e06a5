// The half of a lane that works off hits: it files duplicates, and turns the rest into findings.
#pragma once

#include "campaign/bug_index.h"
#include "campaign/schedule.h"
#include "campaign/settings.h"
#include "store/store.h"
#include "triage/triage.h"

namespace viewfuzz {

class HitFiler {
 public:
  // `lane` marks the hits that it claims. `baseline` may be null.
  HitFiler(const CampaignSettings& settings, Id campaign, std::int64_t lane, Store& store,
           Target& target, Target* baseline)
      : settings_(settings),
        campaign_(campaign),
        lane_(lane),
        store_(store),
        target_(target),
        baseline_(baseline),
        index_(settings.known_bugs, target, settings.shortcuts) {}

  // Takes one hit a step further, if the schedule has one for it.
  enum class Work : std::uint8_t { none, finding, other };  // a known bug is among the others
  Work work_once(LaneTime time);

 private:
  std::optional<std::size_t> choose(std::vector<Hit> waiting, LaneTime time);
  void postpone(const Hit& hit);
  void refresh();
  bool is_regression_here(const Finding& finding) const;
  BugIndex::Scope scope_for(const Hit& hit, bool with_fixed) const;
  std::string finding_in_function(const Hit& hit) const;
  bool is_screenable(const Hit& hit) const;

  void screen(const Hit& hit, const HitBody& body, Judge& judge);
  void reduce(const Hit& hit, const std::vector<Program>& programs, Judge& judge);
  std::vector<std::string> signatures_for(const Hit& hit, Triage& reduced, Finding& known);
  void store_finding(const Hit& hit, const Triage& result, const Finding& known,
                     const std::vector<std::string>& signatures);

  const CampaignSettings& settings_;
  Id campaign_;
  std::int64_t lane_;
  Store& store_;
  Target& target_;
  Target* baseline_;
  BugIndex index_;
  std::map<Id, Finding> findings_;
  std::map<Id, Clock::time_point> postponed_;         // hits, and until when
  std::map<std::string, StoredWitness> by_function_;  // of regressions, without their programs
  double reductions_ = 2;                             // as if one of two had made a finding
  double made_findings_ = 1;
  bool wants_an_error_ = false;
};

}  // namespace viewfuzz

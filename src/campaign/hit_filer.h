// The half of a lane that works off hits: it files duplicates, and turns the rest into findings.
#pragma once

#include "campaign/schedule.h"
#include "campaign/settings.h"
#include "store/store.h"
#include "triage/triage.h"

namespace viewfuzz {

class HitFiler {
 public:
  // `lane` marks the hits that it claims.
  HitFiler(const CampaignSettings& settings, Id campaign, std::int64_t lane, Store& store,
           Target& target)
      : settings_(settings), campaign_(campaign), lane_(lane), store_(store), target_(target) {}

  // Takes one hit a step further, if the schedule has one for it.
  bool work_once(LaneTime time);

 private:
  struct KnownPattern {
    Signature signature;
    Pattern pattern;
  };

  void refresh_patterns();
  std::vector<const KnownPattern*> untried_patterns(const Hit& hit) const;
  void screen(const Hit& hit, const HitBody& body);
  void reduce(const Hit& hit, const HitBody& body);
  Id store_finding(Id hit, Triage result);
  void measure(Id finding, const Program& program);

  const CampaignSettings& settings_;
  Id campaign_;
  std::int64_t lane_;
  Store& store_;
  Target& target_;
  double reductions_ = 2;  // as if one of two had made a finding
  double findings_ = 1;
  std::vector<KnownPattern> patterns_;  // oldest first
};

}  // namespace viewfuzz

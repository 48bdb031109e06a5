#include "campaign/lane.h"

#include "campaign/schedule.h"
#include "generators/generator.h"
#include "triage/edit.h"
#include "triage/judge.h"
#include "triage/signature.h"
#include "triage/triage.h"

namespace viewfuzz {
namespace {

// The end of a timed run is kept for hits that are already waiting, and the very end for
// confirming.
constexpr std::chrono::seconds kClosing{30};
constexpr std::chrono::seconds kConfirming{20};

std::optional<double> fraction_of(const Coverage& coverage) {
  return coverage.total == 0 ? std::nullopt : std::optional(coverage.fraction());
}

// A campaign with the user's own backend is about that backend. What fails just the same without it
// is Dynamo's doing, and a campaign with a built-in backend will report it.
Verdict judge_for_campaign(Target& target, const Program& program) {
  Verdict verdict = judge(target, program);
  if (verdict.outcome == Outcome::diverge && has_own_backend(target.environment()) &&
      !verdict.failures.front().uncompiled &&
      find_symptom(judge(target, program, "eager"), symptom_of(verdict.failures.front()))) {
    return {Outcome::inconclusive, {}, "Dynamo fails in the same way without the backend"};
  }
  return verdict;
}

class Lane {
 public:
  Lane(const CampaignSettings& settings, Id campaign, std::int64_t lane, Store& store,
       Target& target)
      : settings_(settings), campaign_(campaign), lane_(lane), store_(store), target_(target) {}

  void run() {
    aim_.target = target_.environment();
    const Clock::time_point start = Clock::now();
    Seconds triaging{0};
    bool programs_left = true;
    while (!stop_requested()) {
      const Clock::time_point now = Clock::now();
      const LaneTime time{Seconds(now - start).count(), triaging.count(),
                          now > settings_.deadline - kClosing, !programs_left};
      if (triage_one(time)) {
        triaging += Clock::now() - now;
      } else if (programs_left) {
        programs_left = fuzz_one();
      } else {
        return;
      }
    }
    throw Interrupted{};
  }

 private:
  bool fuzz_one() {
    const std::optional<std::int64_t> index =
        store_.take_program_index(campaign_, settings_.programs);
    if (!index) return false;
    const Program program = generate_program(settings_.seed, *index, aim_);
    const Verdict verdict = judge_for_campaign(target_, program);
    if (verdict.outcome != Outcome::agree && verdict.outcome != Outcome::diverge) {
      store_.count_unjudged(campaign_, name_of(verdict.outcome), scrub(verdict.reason), *index);
      return true;
    }
    if (verdict.outcome == Outcome::diverge) {
      const Failure& failure = verdict.failures.front();
      const Program slice = focus_on(program, failure);
      store_.add_hit(campaign_,
                     {0, std::string(name_of(failure.severity)), symptom_of(failure),
                      traits_of(slice, failure), std::ssize(slice.ops)},
                     {*index, program, slice});
    }
    store_.count_judged(campaign_, std::ssize(program.ops), fraction_of(verdict.outputs),
                        fraction_of(verdict.float_arithmetic));
    return true;
  }

  bool triage_one(LaneTime time) {
    const std::optional<Hit> hit =
        store_.claim_hit(campaign_, lane_, [&](const std::vector<Hit>& waiting) {
          return waiting.empty() ? std::nullopt : choose_hit(waiting, store_.findings(), time);
        });
    if (!hit) return false;

    const std::optional<HitBody> body = store_.hit_body(hit->id);
    if (!body) return true;
    const Triage result = triage(
        target_, {body->slice, body->program}, hit->symptom,
        {.reduce = settings_.reduce,
         .polish_until = settings_.deadline - kConfirming,
         .is_known =
             [&](const std::string& signature) {
               return store_.finding_with(signature).has_value();
             },
         .on_progress = [&](const Program& smaller) { store_.save_progress(hit->id, smaller); }});
    if (result.result == Triage::Result::unconfirmed) {
      store_.mark_unconfirmed(hit->id);
    } else if (result.result == Triage::Result::duplicate) {
      store_.file_duplicate(hit->id, result.signatures);
    } else {
      store_.add_finding(campaign_, hit->id, result.signatures, finding_of(result),
                         {result.program, result.failure.error.traceback, result.repro});
    }
    return true;
  }

  const CampaignSettings& settings_;
  Id campaign_;
  std::int64_t lane_;
  Store& store_;
  Target& target_;
  Aim aim_ = settings_.aim;
};

}  // namespace

Finding finding_of(const Triage& triage) {
  const Failure& failure = triage.failure;
  return {.kind = std::string(name_of(failure.kind)),
          .severity = std::string(name_of(failure.severity)),
          .stage = triage.stage,
          .title = title_of(triage.program, failure),
          .detail = failure.detail,
          .symptom = symptom_of(failure),
          .traits = traits_of(triage.program, failure),
          .ops = std::ssize(triage.program.ops)};
}

void run_lane(const CampaignSettings& settings, Id campaign, std::int64_t lane, Store& store,
              Target& target) {
  Lane(settings, campaign, lane, store, target).run();
}

}  // namespace viewfuzz

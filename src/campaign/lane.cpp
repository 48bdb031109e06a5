#include "campaign/lane.h"

#include "campaign/clerk.h"
#include "generators/generator.h"
#include "ir/op_table.h"
#include "triage/edit.h"
#include "triage/judge.h"
#include "triage/signature.h"

namespace viewfuzz {
namespace {

// The end of a timed run is kept for hits that are already waiting.
constexpr std::chrono::seconds kClosing{30};

// Each op with the dtype that it gives, once.
std::vector<Tested> tested_by(const Program& program) {
  const Interpreter state = state_after(program, program.calls.front(), program.ops.size());
  std::set<std::pair<std::string_view, DType>> pairs;
  for (std::size_t i = 0; i < program.ops.size(); ++i)
    pairs.emplace(base_name(program.ops[i].schema), state.describe(op_ref(i)).layout.dtype);
  std::vector<Tested> tested;
  tested.reserve(pairs.size());
  for (const auto& [op, dtype] : pairs)
    tested.push_back({std::string(op), std::string(name_of(dtype))});
  return tested;
}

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
      : settings_(settings),
        campaign_(campaign),
        store_(store),
        target_(target),
        clerk_(settings, campaign, lane, store, target) {}

  void run() {
    aim_.target = target_.environment();
    const Clock::time_point start = Clock::now();
    Seconds triaging{0};
    bool programs_left = true;
    while (!stop_requested()) {
      const Clock::time_point now = Clock::now();
      const LaneTime time{Seconds(now - start).count(), triaging.count(),
                          now > settings_.deadline - kClosing, !programs_left};
      if (clerk_.work_once(time)) {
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
    if (is_ruled_out(settings_.known_bugs, program, aim_.target)) {
      store_.count_avoided(campaign_);
      return true;
    }
    const Verdict verdict = judge_for_campaign(target_, program);
    if (!is_judged(verdict)) {
      store_.count_unjudged(campaign_, name_of(verdict.outcome), scrub(verdict.reason), *index);
      return true;
    }
    if (verdict.outcome == Outcome::diverge) {
      const Failure& failure = verdict.failures.front();
      const Program slice = focus_on(program, failure);
      store_.add_hit(campaign_,
                     {0, std::string(name_of(failure.severity)), symptom_of(failure),
                      features_of(slice), std::ssize(slice.ops)},
                     {*index, program, slice});
    }
    store_.count_judged(campaign_, std::ssize(program.ops), fraction_of(verdict.outputs),
                        fraction_of(verdict.float_arithmetic), tested_by(program));
    return true;
  }

  const CampaignSettings& settings_;
  Id campaign_;

  Store& store_;
  Target& target_;
  Clerk clerk_;
  Aim aim_ = settings_.aim;
};

}  // namespace

void run_lane(const CampaignSettings& settings, Id campaign, std::int64_t lane, Store& store,
              Target& target) {
  Lane(settings, campaign, lane, store, target).run();
}

}  // namespace viewfuzz

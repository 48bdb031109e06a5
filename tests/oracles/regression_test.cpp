#include "oracles/regression.h"

#include <gtest/gtest.h>

#include "reference/expect.h"
#include "tests/support/fake_target.h"
#include "tests/support/programs.h"

namespace viewfuzz {
namespace {

const Program kTwoResults =
    program_of({{DType::int8, {1, 2, 3}}}, {{"neg", {x0}}, {"abs", {x0}}}, std::vector{t(0), t(1)});

Verdict verdict_if(const std::function<void(SideResult&)>& fault) {
  Observation seen = faithful_observation(kTwoResults);
  fault(seen.compiled);
  return make_verdict(kTwoResults, expect(kTwoResults), seen);
}

// Each place is an output and an element.
Verdict wrong_at(const std::vector<std::pair<int, int>>& places) {
  return verdict_if([&](SideResult& side) {
    for (const auto& [output, element] : places) side.calls[0].outputs[output].data[element] = 99;
  });
}

Verdict raising(const std::string& type) {
  return verdict_if([&](SideResult& side) { raise_in(side, type, "oops"); });
}

TrialOutcome on_baseline(const Verdict& here, const Verdict& there) {
  return most_telling_failure(here, there).second;
}

TEST(Regression, WhatTheBaselineGetsWrongTooIsOld) {
  EXPECT_EQ(on_baseline(wrong_at({{0, 1}}), wrong_at({})), TrialOutcome::passes);
  EXPECT_EQ(on_baseline(wrong_at({{0, 1}}), wrong_at({{0, 1}, {0, 2}})), TrialOutcome::fails);
  EXPECT_EQ(on_baseline(raising("KeyError"), raising("KeyError")), TrialOutcome::fails);
  EXPECT_EQ(on_baseline(wrong_at({{0, 1}}), {Outcome::inconclusive}), TrialOutcome::not_judged);
}

TEST(Regression, AnOldBugInOneElementHidesNoneInAnotherAndIsLeftOutOfItsRepro) {
  const Failures found = regressions_in(wrong_at({{0, 0}, {0, 2}}), wrong_at({{0, 0}}), false);
  ASSERT_EQ(found.size(), 1U);
  EXPECT_EQ(found[0].detail, "output 0 at [2]: eager -3, compiled 99");
  EXPECT_TRUE(allows(found[0].allowed.bounds[0], 99, DType::int8));
  EXPECT_FALSE(allows(found[0].allowed.bounds[2], 99, DType::int8));
}

TEST(Regression, NorDoesOneInAnotherOutput) {
  const Failures found = regressions_in(wrong_at({{0, 0}, {1, 0}}), wrong_at({{0, 0}}), false);
  ASSERT_EQ(found.size(), 1U);
  EXPECT_EQ(found[0].subject.index, 1U);
}

TEST(Regression, ElementsThatTheBaselineNeverShowedAreNotNew) {
  const Verdict other_dtype =
      verdict_if([](SideResult& side) { side.calls[0].outputs[0].dtype = "uint8"; });
  EXPECT_EQ(on_baseline(wrong_at({{0, 1}}), other_dtype), TrialOutcome::fails);
  EXPECT_EQ(on_baseline(wrong_at({{1, 1}}), other_dtype), TrialOutcome::passes);
}

TEST(Regression, AnErrorThatBecomesAWrongValueIsOneAndTheReverseIsNot) {
  for (const Verdict& there : {raising("KeyError"), Verdict{Outcome::refused}}) {
    EXPECT_EQ(on_baseline(wrong_at({{0, 1}}), there), TrialOutcome::fails_differently);
    EXPECT_EQ(regressions_in(wrong_at({{0, 1}}), there, true).size(), 1U);
    EXPECT_TRUE(regressions_in(raising("IndexError"), there, true).empty());
  }
  EXPECT_TRUE(regressions_in(raising("KeyError"), wrong_at({{0, 1}}), true).empty());
}

}  // namespace
}  // namespace viewfuzz

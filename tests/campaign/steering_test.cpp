#include "campaign/steering.h"

#include <gtest/gtest.h>

#include "base/scratch.h"
#include "tests/support/programs.h"

namespace viewfuzz {
namespace {

Program flip_of(DType dtype) { return program_of({{dtype, {1, 0}}}, {{"flip", {x0, Shape{0}}}}); }

class SteeringTest : public testing::Test {
 protected:
  void pass_with_floats(Steering& steering) const {
    for (int i = 0; i < 20; ++i) steering.learn(working);
  }

  const Program working = flip_of(DType::float32);
  const Program failing = flip_of(DType::int8);
  const std::string symptom = "result high";
  const Environment target{.device = "cpu"};
  ScratchFolder folder;
  Store store{folder.path() / "test.db", Store::Mode::create};
};

TEST_F(SteeringTest, AnOpIsAvoidedOnlyInTheFormThatFailsAndOnlyAfterASecondHit) {
  Steering steering(store, target, {});
  pass_with_floats(steering);
  EXPECT_TRUE(steering.learn(failing, failing, symptom));
  EXPECT_EQ(steering.outlook(failing).risk, 0);
  EXPECT_FALSE(steering.learn(failing, failing, symptom));
  steering.learn(failing, failing, symptom);
  EXPECT_GT(steering.outlook(failing).risk, 0.45);
  EXPECT_LT(steering.outlook(working).risk, 0.15);
}

TEST_F(SteeringTest, AKnownBugIsAvoidedOnceOneHitHasShownThatItIsLive) {
  Steering steering(store, target, {{.witnesses = {{failing, Fingerprint{.symptom = symptom}}}}});
  pass_with_floats(steering);
  EXPECT_EQ(steering.outlook(failing).risk, 0);
  EXPECT_FALSE(steering.learn(failing, failing, symptom));
  EXPECT_GT(steering.outlook(failing).risk, 0.45);
}

TEST_F(SteeringTest, ALaterCampaignOnTheSameKindOfDeviceKnowsItUntilTheBugIsFixed) {
  Steering first(store, target, {});
  for (int i = 0; i < 5; ++i) first.learn(failing, failing, symptom);
  EXPECT_EQ(Steering(store, {.device = "cuda"}, {}).outlook(failing).risk, 0);
  Steering later(store, target, {});
  EXPECT_GT(later.outlook(failing).risk, 0.45);
  for (int i = 0; i < 12; ++i) later.learn(failing);
  EXPECT_LT(later.outlook(failing).risk, 0.15);
}

TEST_F(SteeringTest, AFormThatHasNotRunIsMoreNovelThanOneThatHas) {
  Steering steering(store, target, {});
  EXPECT_EQ(steering.outlook(working).novelty, steering.outlook(failing).novelty);
  pass_with_floats(steering);
  EXPECT_GT(steering.outlook(failing).novelty, 3 * steering.outlook(working).novelty);
}

TEST_F(SteeringTest, AnotherSymptomInAnAvoidedFormIsNews) {
  Steering steering(store, target, {});
  for (int i = 0; i < 5; ++i) steering.learn(failing, failing, symptom);
  EXPECT_TRUE(steering.learn(failing, failing, "alias high"));
}

}  // namespace
}  // namespace viewfuzz

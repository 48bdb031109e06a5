// What a replay makes of a finding, on a compiler whose behaviour the test scripts.
#include "cli/replays.h"

#include <gtest/gtest.h>

#include "campaign/reproduction.h"
#include "judge/judge.h"
#include "oracles/symptom.h"
#include "tests/support/fake_target.h"
#include "tests/support/programs.h"

namespace viewfuzz {
namespace {

class Replaying : public testing::Test {
 protected:
  enum class Behaviour : std::uint8_t { right, raises, wrong_value };

  Replaying() {
    behaviour = [](int /*run*/) { return Behaviour::raises; };
    finding.symptom = symptom_of(judge(target, program).failures.at(0));
    behaviour = [](int /*run*/) { return Behaviour::right; };
  }

  Replay replayed() {
    target.runs = 0;
    Replay replay{finding, {.program = program, .environment = found}};
    for (rounds = 1; !replay_round(target, replay, rounds - 1);) ++rounds;
    return replay;
  }

  std::function<Behaviour(int run)> behaviour;
  FakeTarget target{
      [this](const Program& /*program*/, const Backend& /*backend*/, SideResult& side) {
        if (behaviour(target.runs) == Behaviour::wrong_value)
          side.calls[0].outputs[0].data[3] ^= 1U;
        if (behaviour(target.runs) == Behaviour::raises) raise_in(side, "KeyError", "no such node");
      }};
  Program program = program_of({{DType::float32, {1, 2}}}, {{"neg", {x0}}});
  Finding finding{.kind = Kind::compile_error,
                  .severity = Severity::medium,
                  .stage = Stage::inductor,
                  .reproduction = {5, 5}};
  Environment found = target.environment();
  int rounds = 0;
};

TEST(Reproducing, TheRarerABugTheMorePassesItNeeds) {
  EXPECT_EQ(passes_needed({5, 5}), 7);
  EXPECT_EQ(passes_needed({3, 5}), 21);
  EXPECT_EQ(passes_needed({1, 5}), 168);
  EXPECT_EQ(passes_needed({}), 44);
  EXPECT_GT(passes_needed({1, 100}), kMostPasses);
}

TEST_F(Replaying, AFindingIsFixedOnceItPassesInSeveralProcesses) {
  EXPECT_EQ(replayed().finding.status, Status::fixed);
  EXPECT_EQ(rounds, kReplayRounds);
  EXPECT_GE(target.runs, passes_needed(finding.reproduction));
}

TEST_F(Replaying, AFlakyFindingIsMeasuredAndIsNotFixedByLuck) {
  behaviour = [](int run) { return run % 4 == 0 ? Behaviour::raises : Behaviour::right; };
  finding.reproduction = measure_reproduction(target, program, finding.symptom, 8);
  EXPECT_EQ(std::pair(finding.reproduction.failed, finding.reproduction.runs), std::pair(2L, 8L));
  behaviour = [](int run) { return run == 30 ? Behaviour::raises : Behaviour::right; };
  const Replay replay = replayed();
  EXPECT_EQ(cat(replay.finding.status, replay.trial.outcome), "newfails");
  EXPECT_EQ(std::pair(replay.measured.failed, replay.measured.runs), std::pair(1L, 30L));
}

TEST_F(Replaying, ABugThatIsTooRareToTellStaysOpen) {
  finding.reproduction = {1, 100};
  const Replay replay = replayed();
  EXPECT_EQ(replay.finding.status, Status::fresh);
  EXPECT_HAS(replay.caveat, "too rarely");
}

TEST_F(Replaying, APassUnderOtherSettingsOrOnOtherHardwareFixesNothing) {
  found.settings["TORCHINDUCTOR_FREEZING"] = "1";
  EXPECT_EQ(replayed().finding.status, Status::fresh);
  EXPECT_EQ(replayed().caveat,
            "it was found with TORCHINDUCTOR_FREEZING=1, and this run has no settings");
  found.settings.clear();
  found.vector_isa = "avx512";
  EXPECT_EQ(replayed().finding.status, Status::fresh);
  finding.stage = Stage::aot_autograd;
  EXPECT_EQ(replayed().finding.status, Status::fixed);
}

TEST_F(Replaying, AFixedFindingThatFailsInAnotherWayHasRegressedAndSaysHow) {
  finding.status = Status::fixed;
  behaviour = [](int /*run*/) { return Behaviour::wrong_value; };
  const Replay replay = replayed();
  EXPECT_EQ(replay.trial.outcome, TrialOutcome::fails_differently);
  EXPECT_EQ(std::tuple(replay.finding.status, replay.finding.kind, replay.finding.severity),
            std::tuple(Status::regressed, Kind::value, Severity::high));
  EXPECT_HAS(replay.body.repro, "def program(");
}

TEST_F(Replaying, OnlyAFailureInAFreshProcessIsARegression) {
  finding.status = Status::fixed;
  behaviour = [](int /*run*/) { return Behaviour::raises; };
  EXPECT_EQ(replayed().finding.status, Status::regressed);
  target.script_exit_code = 0;
  EXPECT_EQ(replayed().finding.status, Status::fixed);
}

TEST(Reproducing, ALowFindingDoesNotPassWhileAnotherLowFailureIsLeft) {
  const Verdict verdict{Outcome::diverge, {{.kind = Kind::layout, .severity = Severity::low}}};
  EXPECT_EQ(outcome_for("result low", verdict), TrialOutcome::fails_differently);
  EXPECT_EQ(outcome_for("result high", verdict), TrialOutcome::passes);
}

}  // namespace
}  // namespace viewfuzz

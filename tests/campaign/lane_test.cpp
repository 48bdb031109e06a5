#include "campaign/lane.h"

#include <gtest/gtest.h>

#include "base/files.h"
#include "base/scratch.h"
#include "campaign/schedule.h"
#include "ops/validate.h"
#include "tests/support/fake_target.h"
#include "tests/support/programs.h"
#include "triage/traits.h"

namespace viewfuzz {
namespace {

const Data kFourFloats{DType::float32, {1, 2, 3, 4}};
const KnownBug::Witness kCatWitness{program_of({kFourFloats}, {{"cat", {std::vector{x0, x0}, 0}}})};
const KnownBug::Witness kUnfoldWitness{program_of({kFourFloats}, {{"unfold", {x0, 0, 2, 2}}})};

class LaneTest : public testing::Test {
 protected:
  std::vector<Finding> fuzz(FakeTarget& target, const KnownBugs& known = {}) {
    const Id campaign = store.begin_campaign(target.environment(), 1, "default", 1);
    run_lane(
        {.database = folder.path() / "test.db", .seed = 1, .programs = 200, .known_bugs = known},
        campaign, 1, store, target);
    totals = store.totals(campaign);
    return store.findings(campaign);
  }

  static void two_faults(const Program& program, const Backend& backend, SideResult& compiled) {
    if (backend != Backend::inductor) return;
    if (uses_op(program, "cat")) raise_in(compiled, "KeyError", cat("buf", program.ops.size()));
    if (uses_op(program, "unfold")) compiled = {RunStatus::died, {}, {.type = "SIGSEGV"}};
  }

  ScratchFolder folder;
  Store store{folder.path() / "test.db", Store::Mode::create};
  CampaignTotals totals;
};

TEST_F(LaneTest, TwoFaultsMakeTwoFindingsOfOneOpAndNothingNewTheNextTime) {
  FakeTarget target(two_faults);
  const std::vector<Finding> found = fuzz(target);
  EXPECT_EQ(join(found, "; ", [](const Finding& finding) { return finding.title; }),
            "Inductor crashes on unfold(): SIGSEGV; Inductor fails on cat(): KeyError: buf1");
  EXPECT_EQ(totals.programs, 200);
  EXPECT_GT(found.back().hits, 3);
  EXPECT_TRUE(fuzz(target).empty());
}

TEST_F(LaneTest, AKnownBugIsStoredWithItsLinkOrNeverMet) {
  FakeTarget target(two_faults);
  const std::vector<Finding> found = fuzz(
      target, {{.title = "a", .link = "https://example.org/1", .witnesses = {kCatWitness}},
               {.title = "b", .report = true, .generate = false, .witnesses = {kUnfoldWitness}}});
  ASSERT_EQ(found.size(), 1U);
  EXPECT_EQ(std::pair(found[0].status, found[0].link),
            std::pair(Status::known, std::string("https://example.org/1")));
  EXPECT_GT(totals.avoided, 0);
  EXPECT_EQ(totals.avoided + totals.programs, 200);
}

TEST_F(LaneTest, AnotherFormOfAKnownBugThatWasFixedIsItsRegression) {
  const KnownBugs known{{.title = "a", .witnesses = {kCatWitness, kUnfoldWitness}}};
  const auto failing_at = [](const std::string& op) {
    return FakeTarget([=](const Program& program, const Backend& backend, SideResult& compiled) {
      if (backend == Backend::inductor && uses_op(program, op)) raise_in(compiled, "KeyError", op);
    });
  };
  FakeTarget before = failing_at("cat");
  const Id id = fuzz(before, known).at(0).id;
  store.mark({.id = id, .status = Status::fixed});
  FakeTarget after = failing_at("unfold");
  const std::vector<Finding> found = fuzz(after, known);
  ASSERT_EQ(found.size(), 1U);
  EXPECT_EQ(std::pair(found[0].id, found[0].status), std::pair(id, Status::regressed));
}

TEST_F(LaneTest, AMoreSevereFormOfAnIgnoredFindingIsNew) {
  const auto fuzz_with = [&](const SideResult& status) {
    FakeTarget target([=](const Program& program, const Backend& backend, SideResult& compiled) {
      if (backend != Backend::inductor || !features_of(program).contains("bitcast")) return;
      if (status.status != RunStatus::returned) compiled = status;
      for (ObservedCall& call : compiled.calls) {
        if (!call.outputs.empty() && !call.outputs[0].data.empty()) call.outputs[0].data[0] ^= 1U;
      }
    });
    target.steps = {{CompilerStep::Kind::pass, "a"}, {CompilerStep::Kind::pass, "b"}};
    target.culprit = {CompilerStep::Kind::pass, "b"};
    return fuzz(target);
  };
  const Id id = fuzz_with({RunStatus::raised, {}, {.type = "KeyError"}}).at(0).id;
  store.mark({.id = id, .status = Status::ignored});
  EXPECT_TRUE(turns_run_red(fuzz_with({}).at(0)));
  EXPECT_EQ(store.finding(id).severity, Severity::medium);
}

TEST_F(LaneTest, AtTheDeadlineOnlyTheFirstFindingGoesWithoutBlame) {
  FakeTarget target([](const Program& program, const Backend& backend, SideResult& compiled) {
    for (const char* op : {"cat", "unfold"}) {
      if (backend == Backend::inductor && uses_op(program, op)) raise_in(compiled, "KeyError", op);
    }
  });
  target.steps = {{CompilerStep::Kind::pass, "a"}, {CompilerStep::Kind::pass, "b"}};
  target.culprit = {CompilerStep::Kind::pass, "b"};
  const Id campaign = store.begin_campaign(target.environment(), 1, "default", 1);
  run_lane({.seed = 1, .programs = 200, .deadline = Clock::now()}, campaign, 1, store, target);
  const std::vector<Finding> found = store.findings();
  ASSERT_EQ(found.size(), 2U);
  EXPECT_EQ(describe(store.finding_body(1).details.culprit), "function lowering.py:lower");
  EXPECT_EQ(describe(store.finding_body(2).details.culprit), "pass b");
}

TEST_F(LaneTest, StoresNothingThatIsNotConfirmed) {
  FakeTarget target(two_faults);
  target.script_exit_code = 0;
  EXPECT_TRUE(fuzz(target).empty());
  EXPECT_GT(totals.unconfirmed, 0);
}

TEST_F(LaneTest, TheMachinesTroublesAreCountedAsSuchAndCostNoFinding) {
  int runs = 0;
  FakeTarget target([&](const Program& program, const Backend& backend, SideResult& compiled) {
    two_faults(program, backend, compiled);
    ++runs;
    if (runs % 6 == 0) compiled = {RunStatus::killed};
    if (runs % 12 == 2) raise_in(compiled, "OSError", "[Errno 28] No space left on device");
    if (runs % 12 == 4)
      compiled = {RunStatus::died,
                  {},
                  {.type = "RuntimeError", .message = "CUDA error: uncorrectable ECC error"}};
  });
  EXPECT_EQ(fuzz(target).size(), 2U);
  EXPECT_EQ(totals.unconfirmed, 0);
  const std::string reasons =
      join(totals.unjudged, "\n", [](const UnjudgedPrograms& entry) { return entry.reason; });
  for (const char* reason : {"lack of memory", "ran short", "the GPU was lost"})
    EXPECT_HAS(reasons, reason);
}

TEST_F(LaneTest, DoesNotChargeDynamosFailuresToTheUsersBackend) {
  FakeTarget target([](const Program& program, const Backend& /*backend*/,
                       SideResult& compiled) { two_faults(program, Backend::inductor, compiled); },
                    Backend::named("mine:backend"));
  EXPECT_TRUE(fuzz(target).empty());
  EXPECT_GT(totals.count("inconclusive"), 0);
}

// Its eager side crashes on the first program, this many times.
class CrashesInEager final : public Target {
 public:
  explicit CrashesInEager(int crashes) : crashes_(crashes) {}
  const Environment& environment() override { return environment_; }
  double timeout() const override { return 1; }
  ScriptResult run_script(const std::string& /*script*/) override { return {}; }
  Observation run(const Program& program, const RunOptions& /*run_options*/) override {
    if (crashes_-- <= 0) return faithful_observation(program);
    return {
        {RunStatus::died, {}, {.type = "AcceleratorError", .message = "an illegal memory access"}}};
  }

 private:
  int crashes_;
  Environment environment_{.device = "cuda"};
};

TEST_F(LaneTest, ACrashInEagerIsAnnouncedKeptAndTriedAgain) {
  for (const int crashes : {1, 2}) {
    CrashesInEager target(crashes);
    const Id campaign = store.begin_campaign(target.environment(), 1, "default", 1);
    testing::internal::CaptureStderr();
    run_lane({.database = folder.path() / "test.db", .programs = 2}, campaign, 1, store, target);
    const std::string said = testing::internal::GetCapturedStderr();
    const std::string file = folder.path() / "test.db.eager-crashes" / cat(campaign, "-0.json");
    EXPECT_HAS(said, "eager itself crashes with AcceleratorError: an illegal memory access");
    EXPECT_HAS(said, file);
    EXPECT_EQ(has(said, "not in a new process"), crashes == 1);
    EXPECT_FALSE(program_from_json(read_file(file)).ops.empty());
    EXPECT_EQ(store.totals(campaign).count("inconclusive"), crashes - 1);
  }
}

TEST(Schedule, PrefersAHitThatResemblesNoFinding) {
  const std::vector<Finding> findings{{.symptom = "result high", .traits = {"unfold"}, .hits = 9}};
  std::vector<Hit> waiting{{1, Severity::high, "result high", {"unfold", "sum"}, 2},
                           {2, Severity::high, "result high", {"sum"}, 9}};
  EXPECT_EQ(choose_from_backlog(waiting, findings, {.elapsed = 1000}), 1U);
  waiting[1].claimed = true;
  EXPECT_EQ(choose_from_backlog(waiting, findings, {.elapsed = 1000}), 0U);
  EXPECT_EQ(
      choose_from_backlog(waiting, findings, {.elapsed = 1000, .triaging = 400, .yield = 0.1}),
      std::nullopt);
  EXPECT_EQ(choose_from_backlog(waiting, findings, {.elapsed = 9, .triaging = 9, .share = 1}), 0U);
  EXPECT_EQ(
      choose_from_backlog(waiting, findings, {.elapsed = 1000, .triaging = 400, .yield = 0.6}), 0U);
}

TEST(Schedule, WrongResultsAndErrorsTakeTurns) {
  const std::vector<Hit> waiting{{1, Severity::medium, "compile_error medium | rare", {}, 1},
                                 {2, Severity::medium, "compile_error medium | common", {}, 5},
                                 {3, Severity::medium, "compile_error medium | common", {}, 4},
                                 {4, Severity::high, "result high", {"sum"}, 9}};
  EXPECT_EQ(choose_from_backlog(waiting, {}, {.elapsed = 1000}), 3U);
  EXPECT_EQ(choose_from_backlog(waiting, {}, {.elapsed = 1000, .wants_an_error = true}), 2U);
}

TEST(Schedule, LeavesMostOfAShortRunToWhatMatters) {
  const std::vector<Hit> low{{1, Severity::low, "layout low"}};
  const std::vector<Hit> high{{1, Severity::high, "alias high"}};
  EXPECT_EQ(choose_from_backlog(low, {}, {.elapsed = 5}), std::nullopt);
  EXPECT_EQ(choose_from_backlog(low, {}, {.elapsed = 5, .draining = true}), 0U);
  EXPECT_EQ(choose_from_backlog(low, {}, {.elapsed = 500, .triaging = 250, .yield = 0.1}), 0U);
  EXPECT_EQ(choose_from_backlog(high, {}, {.elapsed = 5}), 0U);
  EXPECT_EQ(choose_from_backlog(high, {}, {.elapsed = 100, .triaging = 90}), std::nullopt);
  EXPECT_EQ(choose_from_backlog(high, {}, {.elapsed = 100, .triaging = 90, .closing = true}), 0U);
}

TEST(Schedule, ALowRegressionLeavesTheTimeToTheSearch) {
  std::vector<Hit> waiting{{1, Severity::low, "layout low"}};
  waiting[0].baseline = TrialOutcome::passes;
  const auto chosen = [&](LaneTime time) {
    return choose_suspect(waiting, {}, time, [](const Hit& /*hit*/) { return false; });
  };
  EXPECT_EQ(chosen({.elapsed = 100}), std::nullopt);
  EXPECT_EQ(chosen({.elapsed = 1000}), 0U);
  EXPECT_EQ(chosen({.elapsed = 100, .draining = true}), 0U);
}

TEST(Schedule, WhatCouldTurnTheRunRedWaitsForNothing) {
  std::vector<Hit> waiting{{1, Severity::high, "result high"}, {2, Severity::high, "result high"}};
  waiting[0].baseline = TrialOutcome::fails;
  waiting[1].baseline = TrialOutcome::passes;
  const LaneTime spent{.elapsed = 100, .triaging = 99, .share = 0};
  EXPECT_EQ(choose_suspect(waiting, {}, spent, [](const Hit& /*hit*/) { return false; }), 1U);
  EXPECT_EQ(choose_from_backlog(waiting, {}, {.draining = true, .share = 0}), std::nullopt);
}

}  // namespace
}  // namespace viewfuzz

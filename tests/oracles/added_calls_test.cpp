#include "oracles/added_calls.h"

#include <gtest/gtest.h>

#include "reference/expect.h"
#include "tests/support/fake_target.h"
#include "tests/support/programs.h"

namespace viewfuzz {
namespace {

class AddedCalls : public testing::Test {
 protected:
  static Program negation_of(Real value) {
    return program_of({{DType::float32, {value}}}, {{"neg", {x0}}});
  }

  static Program with_six_calls() {
    Program program = negation_of(1);
    for (const Real value : {2, 3, 4, 0, 6}) program.calls.push_back(negation_of(value).calls[0]);
    return program;
  }

  Verdict judged() {
    return judge_with_added_calls(program, 1, expect(program), seen, Backend::inductor);
  }

  Program program = with_six_calls();
  Observation seen = faithful_observation(program);
};

TEST_F(AddedCalls, ThoseThatAgreeAreCountedAndDropped) {
  const Verdict verdict = judged();
  EXPECT_EQ(std::pair(verdict.outcome, verdict.data_sets), std::pair(Outcome::agree, 6L));
  EXPECT_EQ(program, negation_of(1));
}

TEST_F(AddedCalls, OneThatIsWrongJoinsTheProgram) {
  seen.compiled.calls[3].outputs[0].data[0] ^= 1U;
  const Verdict verdict = judged();
  ASSERT_EQ(verdict.outcome, Outcome::diverge);
  ASSERT_EQ(program.calls.size(), 2U);
  EXPECT_EQ(program.calls.at(verdict.failures[0].call), negation_of(4).calls[0]);
}

TEST_F(AddedCalls, OneInWhichEagerLeavesItsEnvelopeAccusesNobodyAndHidesNothing) {
  for (SideResult* side : {&seen.eager, &seen.compiled}) side->calls[2].outputs[0].data[0] ^= 1U;
  EXPECT_EQ(judged().data_sets, 5);
  program = with_six_calls();
  seen.compiled.calls[5].outputs[0].data[0] ^= 1U;
  EXPECT_EQ(judged().outcome, Outcome::diverge);
}

TEST_F(AddedCalls, AZerosSignInOneIsNoHit) {
  seen.compiled.calls[4].outputs[0].data[3] ^= 0x80U;
  EXPECT_EQ(judged().outcome, Outcome::agree);
}

TEST_F(AddedCalls, ACrashKeepsThemAllAndAnErrorInTheFirstCallNone) {
  seen.compiled = {RunStatus::died, {}, {.type = "SIGSEGV"}};
  EXPECT_EQ(judged().failures.at(0).kind, Kind::crash);
  EXPECT_EQ(program, with_six_calls());
  raise_in(seen.compiled, "KeyError", "oops");
  EXPECT_EQ(judged().failures.at(0).kind, Kind::compile_error);
  EXPECT_EQ(program, negation_of(1));
}

TEST_F(AddedCalls, OfProbingCallsOnlyTheOneThatRaisesIsKeptAndNoneCountsAsData) {
  program.python = {{{"torch._dynamo.graph_break()"}}};
  const Program whole = program;
  EXPECT_EQ(judged().data_sets, 1);
  program = whole;
  raise_in(seen.compiled, "KeyError", "oops");
  seen.compiled.calls = {seen.eager.calls.begin(), seen.eager.calls.begin() + 3};
  EXPECT_EQ(judged().failures.at(0).kind, Kind::compile_error);
  EXPECT_EQ(program.calls, (std::vector{whole.calls[0], whole.calls[3]}));
}

}  // namespace
}  // namespace viewfuzz

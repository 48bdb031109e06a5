#include "triage/duplicates.h"

#include <gtest/gtest.h>

#include "python/render.h"
#include "reduce/edit.h"
#include "reduce/excerpt.h"
#include "repro/title.h"
#include "tests/support/fake_target.h"
#include "tests/support/programs.h"
#include "triage/traits.h"
#include "triage/triage.h"

namespace viewfuzz {
namespace {

const Data kQuartet{DType::int32, {5, 6, 7, 8}};
const Program kFlipAndRoll = program_of(
    {kQuartet},
    {{"mul.Tensor", {x0, 3}}, {"flip", {t(0), Shape{0}}}, {"roll", {t(1), Shape{1}, Shape{0}}}});
const Fingerprint kFlipBug{.symptom = "result high", .effect = "result high", .ops = {"flip"}};

FakeTarget::Fault wrong_when(const std::function<bool(const Program&)>& strikes,
                             const Backend& under = Backend::inductor) {
  return [=](const Program& program, const Backend& backend, SideResult& compiled) {
    if (backend != under || !strikes(program)) return;
    for (ObservedTensor& output : compiled.calls[0].outputs) output.data.at(0) ^= 1U;
  };
}

bool is_the_flip_bug(const std::function<bool(const Program&)>& strikes, int* compiles = nullptr) {
  FakeTarget target(wrong_when(strikes));
  Judge judge(target);
  const bool explained = is_explained_by(kFlipBug, judge, kFlipAndRoll);
  if (compiles != nullptr) *compiles = target.runs;
  return explained;
}

TEST(Duplicates, AHitOnAKnownBugIsRecognisedInTwoCompiles) {
  int compiles = 0;
  EXPECT_TRUE(is_the_flip_bug([](const Program& p) { return uses_op(p, "flip"); }, &compiles));
  EXPECT_EQ(compiles, 2);
}

TEST(Duplicates, MerelyHavingTheBugsOpsIsNotEnough) {
  EXPECT_FALSE(is_the_flip_bug([](const Program& p) { return uses_op(p, "roll"); }));
}

TEST(Duplicates, ASecondBugBesideTheKnownOneIsNotHidden) {
  EXPECT_FALSE(
      is_the_flip_bug([](const Program& p) { return uses_op(p, "flip") || uses_op(p, "roll"); }));
}

TEST(Duplicates, NorIsOneThatTheRespellingOnlyDisturbs) {
  EXPECT_FALSE(
      is_the_flip_bug([](const Program& p) { return uses_op(p, "flip") && uses_op(p, "roll"); }));
}

TEST(Duplicates, NorIsOneThatTheBugsCureDoesNotCureOrInADTypeThatItSpares) {
  FakeTarget target(wrong_when([](const Program& p) { return uses_op(p, "flip"); }));
  Judge judge(target);
  Fingerprint bug = kFlipBug;
  bug.cures = {Cure::moderate_data};
  EXPECT_FALSE(is_explained_by(bug, judge, kFlipAndRoll));
  bug = kFlipBug;
  bug.spared = {Category::integer};
  EXPECT_FALSE(is_explained_by(bug, judge, kFlipAndRoll));
}

TEST(Duplicates, ABugInAFormOfPythonExplainsOnlyAHitThatHasNoOtherCause) {
  Program program = program_of({kQuartet}, {{"neg", {x0}}});
  program.python = {{{"queue.rotate($int)", "tick()"}}, {{"torch._dynamo.graph_break()"}}};
  const Fingerprint bug{
      .symptom = "result high", .effect = "result high", .needs = {"queue.rotate(int)"}};
  const auto is_explained = [&](const std::vector<std::string>& causes) {
    FakeTarget target(wrong_when([&](const Program& one) {
      return std::ranges::any_of(
          causes, [&](const std::string& cause) { return compile_traits_of(one).contains(cause); });
    }));
    Judge judge(target);
    return is_explained_by(bug, judge, program);
  };
  EXPECT_TRUE(is_explained({"queue.rotate(int)"}));
  EXPECT_FALSE(is_explained({"tick()"}));
  EXPECT_FALSE(is_explained({"queue.rotate(int)", "torch._dynamo.graph_break()"}));
}

TEST(Duplicates, AnErrorThatStaysWithoutTheBugsOpsHasAnotherCause) {
  const auto has_another_cause = [](std::string_view cause) {
    FakeTarget target([=](const Program& program, const Backend& backend, SideResult& compiled) {
      if (backend == Backend::inductor && uses_op(program, cause))
        raise_in(compiled, "KeyError", "oops");
    });
    Judge judge(target);
    Fingerprint bug = kFlipBug;
    bug.symptom = symptom_of(judge.verdict(kFlipAndRoll, Backend::inductor).failures.at(0));
    return fails_without_its_ops(bug, judge, kFlipAndRoll);
  };
  EXPECT_FALSE(has_another_cause("flip"));
  EXPECT_TRUE(has_another_cause("roll"));
}

TEST(Duplicates, OnlyHitsWithTheBugsSymptomAndTraitsAreTried) {
  EXPECT_TRUE(could_be("result high", {"flip"}, "result high", features_of(kFlipAndRoll)));
  EXPECT_FALSE(could_be("result high", {"flip"}, "alias high", features_of(kFlipAndRoll)));
  EXPECT_FALSE(could_be("result high", {"flip"}, "result high", {"roll"}));
}

TEST(Duplicates, TheErrorOfAnOpThatTheCompilerRanDoesNotTellItsBug) {
  const auto from = [](const std::string& frame) {
    return message_identifies_bug(
        error_oracle({RunStatus::raised, {}, {"", "RuntimeError", "odd stride", {frame}}}));
  };
  EXPECT_TRUE(from("torch/_inductor/lowering.py:loader"));
  EXPECT_FALSE(from("torch/_subclasses/fake_tensor.py:_dispatch_impl"));
}

Triage triaged(Target& target, const Program& program) {
  Judge judge(target);
  return triage(judge, {program},
                symptom_of(judge.verdict(program, target.environment().backend).failures.at(0)),
                {});
}

TEST(Origin, AnErrorDownstreamOfAWrongOpIsFiledAsThatOps) {
  FakeTarget target([](const Program& program, const Backend& backend, SideResult& compiled) {
    if (backend != Backend::inductor || !uses_op(program, "flip")) return;
    compiled.calls[0].outputs[0].data.at(0) ^= 1U;
    if (uses_op(program, "roll")) raise_in(compiled, "RuntimeError", "roll dislikes its operand");
  });
  const Triage result = triaged(target, kFlipAndRoll);
  EXPECT_EQ(title_of(result.program, result.failure),
            "torch.compile computes wrong values for flip(), on an int32 input");
}

TEST(Origin, InAUsersBackendOneFaultyOpDoesNotStandInForAnother) {
  FakeTarget two(
      wrong_when([](const Program& p) { return uses_op(p, "flip") || uses_op(p, "add"); },
                 Backend::named("mine:backend")),
      Backend::named("mine:backend"));
  FakeTarget all(
      wrong_when([](const Program& /*p*/) { return true; }, Backend::named("mine:backend")),
      Backend::named("mine:backend"));
  const Program flip = program_of({kQuartet}, {{"flip", {x0, Shape{0}}}});
  EXPECT_TRUE(uses_op(triaged(two, flip).program, "flip"));
  EXPECT_TRUE(uses_op(triaged(all, flip).program, "add"));
}

TEST(Blame, NamesThePatternWithinThePassAndNoneOfAnother) {
  using enum CompilerStep::Kind;
  const auto blamed = [](const CompilerStep& culprit) {
    FakeTarget target(wrong_when([](const Program& p) { return uses_op(p, "flip"); }));
    target.steps = {
        {pass, "a"}, {pattern, "one"}, {pass, "b"}, {pattern, "two"}, {pattern, "three"}};
    target.culprit = {pass, "b"};
    target.other_cure = culprit;
    return describe(triaged(target, kFlipAndRoll).details.culprit);
  };
  EXPECT_EQ(blamed({pattern, "two"}), "pattern two");
  EXPECT_EQ(blamed({pattern, "one"}), "pass b");
}

TEST(Blame, NamesThePassAndShowsWhatDiffers) {
  FakeTarget target(wrong_when([](const Program& p) { return uses_op(p, "flip"); }));
  target.steps = {{CompilerStep::Kind::pass, "a"},
                  {CompilerStep::Kind::pass, "b"},
                  {CompilerStep::Kind::pass, "c"},
                  {CompilerStep::Kind::pass, "d"},
                  {CompilerStep::Kind::lowering, "rev"}};
  target.culprit = {CompilerStep::Kind::pass, "c"};
  const FindingDetails details =
      triaged(target, retyped(kFlipAndRoll, DType::int32, DType::float32)).details;
  EXPECT_EQ(describe(details.culprit), "pass c");
  EXPECT_EQ(details.workaround, "");
  EXPECT_EQ(details.backends.front(), std::pair(Backend(Backend::eager), std::string("agrees")));
  ASSERT_EQ(details.elements.size(), 2U);
  EXPECT_EQ(std::tuple(details.elements[0].wrong, details.elements[1].wrong,
                       details.elements[0].baseline),
            std::tuple(true, false, "2.0"));
  EXPECT_EQ(details.eager_memory.size(), 2U);
  EXPECT_HAS(details.code, "def call");
}

TEST(Blame, ASwitchThatMakesTheBugVanishIsTheWorkaround) {
  FakeTarget target(wrong_when([](const Program& p) {
    return uses_op(p, "flip") && !p.compile.switches.contains("no-buffer-reuse");
  }));
  const FindingDetails details = triaged(target, kFlipAndRoll).details;
  EXPECT_EQ(describe(details.culprit), "buffer reuse");
  EXPECT_EQ(details.workaround, R"(torch.compile(..., options={"allow_buffer_reuse": False}))");
}

TEST(Judge, AnswersEachQuestionOnce) {
  FakeTarget target(wrong_when([](const Program& /*p*/) { return true; }));
  Judge judge(target);
  for (const Backend::Kind backend : {Backend::inductor, Backend::eager, Backend::inductor})
    judge.verdict(kFlipAndRoll, backend);
  EXPECT_EQ(std::pair(target.runs, judge.compiles()), std::pair(2, std::int64_t{2}));
}

TEST(Excerpt, ItsOpsSeeTheDataAndAliasingThatTheyDid) {
  const Program program = program_of({kQuartet}, {{"mul.Tensor", {x0, 2}},
                                                  {"slice.Tensor", {t(0), 0, 2, None{}, 1}},
                                                  {"neg_", {t(1)}},
                                                  {"sum.dim_IntList", {t(0), Shape{0}}},
                                                  {"abs", {t(3)}}});
  const Program part = excerpt(program, 2, 4);
  EXPECT_EQ(render_function(part),
            "def program(x, y):  # x: int32[2] at offset 2; y: int32[4] in the storage of x\n    "
            "x.neg_()\n    return y.sum(0)\n");
  EXPECT_HAS(render_calls(part), "[10, 12, 14, 16]");
}

}  // namespace
}  // namespace viewfuzz

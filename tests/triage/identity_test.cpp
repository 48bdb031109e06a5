#include "triage/identity.h"

#include <gtest/gtest.h>

#include "tests/support/fake_target.h"
#include "tests/support/programs.h"
#include "triage/traits.h"
#include "triage/triage.h"

namespace viewfuzz {
namespace {

using Strikes = std::function<bool(const Program&)>;

FakeTarget torch_wrong_when(const Strikes& strikes) {
  return FakeTarget([=](const Program& program, const Backend& backend, SideResult& compiled) {
    if (backend == Backend::inductor && strikes(program)) spoil_outputs(compiled);
  });
}

std::vector<Witness> witnesses_of(Target& target, const Program& program) {
  Judge judge(target);
  return triage(judge, {program},
                symptom_of(judge.verdict(program, Backend::inductor).failures.at(0)), {})
      .witnesses;
}

// The bug is recorded on one torch, and the hit is met on another.
bool is_filed_under(Target& then, const Program& bug, Target& now, const Program& hit) {
  const Witness recorded = witnesses_of(then, bug).at(0);
  Judge judge(now);
  const std::optional<Witness> live = live_witness(judge, recorded.program, recorded.fingerprint);
  return std::ranges::any_of(witnesses_of(now, hit), [&](const Witness& ours) {
    return live && may_be_same_bug(ours.fingerprint, recorded.fingerprint) &&
           is_same_bug(judge, ours, *live);
  });
}

Program reversal_of(DType dtype, const std::vector<Real>& values) {
  return program_of({{dtype, values}}, {{"flip", {x0, Shape{0}}}});
}

bool flips(const Program& program) { return uses_op(program, "flip"); }

TEST(Identity, OneBugInOtherClothesIsOneBug) {
  FakeTarget target = torch_wrong_when(flips);
  const Program other =
      program_of({{DType::int16, {1, 2, 3, 4}, Shape{2, 2}}},
                 {{"abs", {x0}}, {"flip", {t(0), Shape{1}}}, {"transpose.int", {t(1), 0, 1}}});
  EXPECT_TRUE(is_filed_under(target, reversal_of(DType::float32, {1, 2}), target, other));
}

TEST(Identity, ANewBugForIntegersIsNotTheOldOneForFloats) {
  FakeTarget then = torch_wrong_when(
      [](const Program& p) { return flips(p) && main_category(p) == Category::floating; });
  FakeTarget now = torch_wrong_when(flips);
  const Program floats = reversal_of(DType::float32, {1, 2});
  EXPECT_FALSE(is_filed_under(then, floats, now, reversal_of(DType::int64, {1, 2})));
  EXPECT_TRUE(is_filed_under(then, floats, now, reversal_of(DType::float16, {3, 4})));
}

TEST(Identity, ANewBugOnAnyDataIsNotTheOldOneOnHugeNumbers) {
  const auto has_huge = [](const Program& p) {
    const Buffer& buffer = p.calls[0].buffers.at(0);
    return buffer.dtype == DType::float32 &&
           decode(bits_at(buffer.data.data(), 0, buffer.dtype), buffer.dtype) > 1e9;
  };
  FakeTarget then = torch_wrong_when([=](const Program& p) { return flips(p) && has_huge(p); });
  FakeTarget now = torch_wrong_when(flips);
  const Program huge = reversal_of(DType::float32, {1e30, 2});
  EXPECT_TRUE(is_filed_under(then, huge, then, reversal_of(DType::float32, {1e20, 5, 6})));
  EXPECT_FALSE(is_filed_under(then, huge, now, huge));
}

TEST(Identity, ANewBugInTheSamePassThatNeedsAnotherOpIsAnotherBug) {
  const auto in_one_pass = [](const Strikes& strikes) {
    auto target = std::make_unique<FakeTarget>(
        [=](const Program& program, const Backend& backend, SideResult& compiled) {
          if (backend == Backend::inductor && strikes(program)) spoil_outputs(compiled);
        });
    target->culprit = target->steps.emplace_back(CompilerStep{CompilerStep::Kind::pass, "a"});
    return target;
  };
  const auto is_old = [](const Program& p) {
    return flips(p) && p.calls[0].inputs[0].layout.shape.size() == 2;
  };
  const auto now =
      in_one_pass([=](const Program& p) { return is_old(p) || (flips(p) && uses_op(p, "abs")); });
  const Program matrix =
      program_of({{DType::float32, {1, 2, 3, 4}, Shape{2, 2}}}, {{"flip", {x0, Shape{1}}}});
  const Program both =
      program_of({{DType::float32, {1, 2}}}, {{"abs", {x0}}, {"flip", {t(0), Shape{0}}}});
  EXPECT_FALSE(is_filed_under(*in_one_pass(is_old), matrix, *now, both));
}

TEST(Identity, ABugWhoseWitnessPassesHereExplainsNothing) {
  FakeTarget then = torch_wrong_when(flips);
  FakeTarget now = torch_wrong_when(
      [](const Program& p) { return flips(p) && p.calls[0].inputs[0].layout.shape.size() == 2; });
  const Program matrix =
      program_of({{DType::float32, {1, 2, 3, 4}, Shape{2, 2}}}, {{"flip", {x0, Shape{1}}}});
  EXPECT_FALSE(is_filed_under(then, reversal_of(DType::float32, {1, 2}), now, matrix));
}

TEST(Identity, AFaultOfAUsersBackendIsNoBugOfTorchs) {
  FakeTarget inductor = torch_wrong_when(flips);
  const Witness recorded = witnesses_of(inductor, reversal_of(DType::float32, {1, 2})).at(0);
  const Backend mine = Backend::named("mine:backend");
  FakeTarget own(
      [&](const Program& /*program*/, const Backend& backend, SideResult& compiled) {
        if (backend == mine) spoil_outputs(compiled);
      },
      mine);
  Judge judge(own);
  EXPECT_FALSE(live_witness(judge, recorded.program, recorded.fingerprint));
}

TEST(Identity, OneErrorIsOneBugWhateverTheOpsOnlyIfOneStepLeadsToIt) {
  const auto is_one = [](const std::string& culprit) {
    FakeTarget target([](const Program& program, const Backend& backend, SideResult& compiled) {
      if (backend == Backend::inductor && (flips(program) || uses_op(program, "abs")))
        raise_in(compiled, "KeyError", "oops");
    });
    target.steps = {{CompilerStep::Kind::lowering, "view"}, {CompilerStep::Kind::lowering, "cat"}};
    target.culprit = {CompilerStep::Kind::lowering, culprit};
    return is_filed_under(target, reversal_of(DType::float32, {1, 2}), target,
                          program_of({{DType::float32, {1, 2}}}, {{"abs", {x0}}}));
  };
  EXPECT_TRUE(is_one("view"));
  EXPECT_FALSE(is_one("none of them"));
}

TEST(Identity, OneErrorUnderOneOptionIsNotOneBugWhateverTheOps) {
  FakeTarget target([](const Program& program, const Backend& backend, SideResult& compiled) {
    if (backend == Backend::inductor && program.compile.shapes != Shapes::fixed &&
        (flips(program) || uses_op(program, "abs")))
      raise_in(compiled, "KeyError", "oops");
  });
  Program bug = reversal_of(DType::float32, {1, 2});
  Program hit = program_of({{DType::float32, {1, 2}}}, {{"abs", {x0}}});
  bug.compile.shapes = hit.compile.shapes = Shapes::dynamic;
  EXPECT_TRUE(is_filed_under(target, bug, target, bug));
  EXPECT_FALSE(is_filed_under(target, bug, target, hit));
}

TEST(Identity, AValueThatAWriteSpoilsThroughAWrongAliasIsThatAliasBug) {
  FakeTarget target([](const Program& program, const Backend& backend, SideResult& compiled) {
    if (backend != Backend::inductor || !flips(program)) return;
    ObservedCall& call = compiled.calls[0];
    if (uses_op(program, "add_")) {
      spoil_outputs(compiled);
    } else if (!call.outputs.empty()) {
      call.outputs[0].address = call.inputs.at(0).address;
    }
  });
  target.steps = {{CompilerStep::Kind::pass, "a"}, {CompilerStep::Kind::pass, "b"}};
  target.culprit = {CompilerStep::Kind::pass, "b"};
  const Program written =
      program_of({{DType::int32, {1, 2}}}, {{"flip", {x0, Shape{0}}}, {"add_.Tensor", {x0, 1}}},
                 std::vector{t(0)});
  EXPECT_TRUE(is_filed_under(target, reversal_of(DType::int32, {1, 2}), target, written));
}

TEST(Identity, ReturnedViewsOfATemporaryAreOneBugWhicheverLoweringIsBlamed) {
  const auto witness = [](const char* view, Kind kind, Severity severity, bool returns_base) {
    const Program program =
        program_of({{f32, {1, 2}}}, {{"add.Tensor", {x0, 1}}, {view, {t(0), 0, 0}}},
                   std::vector{t(1), t(returns_base ? 0 : 1)});
    Witness made{program, unmeasured_fingerprint(program, {.kind = kind, .severity = severity},
                                                 Stage::inductor)};
    made.fingerprint.step = {CompilerStep::Kind::lowering, view};
    return made;
  };
  FakeTarget target = torch_wrong_when(flips);
  Judge judge(target);
  const auto are_one = [&](Kind kind, Severity severity, bool returns_base) {
    return is_same_bug(judge, witness("select.int", kind, severity, returns_base),
                       witness("transpose.int", kind, severity, false));
  };
  EXPECT_TRUE(are_one(Kind::alias, Severity::medium, false));
  EXPECT_FALSE(are_one(Kind::alias, Severity::medium, true));
  EXPECT_FALSE(are_one(Kind::alias, Severity::high, false));
  EXPECT_FALSE(are_one(Kind::value, Severity::high, false));
}

// A hit with such a trait would wait for ever for a campaign with that module.
TEST(Identity, NoFormOfPythonPassesForAModuleOfTheUsers) {
  EXPECT_TRUE(names_a_module("with my_library.ops"));
  EXPECT_FALSE(names_a_module("with a mode"));
  EXPECT_FALSE(names_a_module("with suppress"));
}

TEST(Identity, GuardsThatMissDifferentChangesHaveDifferentNeeds) {
  Program moved = reversal_of(DType::float32, {1, 2, 3, 4});
  moved.calls[0].inputs[0].layout.shape = {2};
  Program stepped = moved;
  moved.calls.push_back(moved.calls[0]);
  moved.calls[1].inputs[0].layout.offset = 1;
  stepped.calls.push_back(stepped.calls[0]);
  stepped.calls[1].inputs[0].layout.strides = {2};
  Program resized = stepped;
  resized.calls[1].inputs[0].layout = contiguous_layout(DType::float32, {3});
  EXPECT_EQ(needs_of(resized, Stage::dynamo), (Traits{"changing inputs", "other sizes"}));
  EXPECT_EQ(needs_of(moved, Stage::dynamo), (Traits{"another offset", "changing inputs"}));
  EXPECT_EQ(needs_of(stepped, Stage::dynamo), (Traits{"changing inputs", "other strides"}));
}

}  // namespace
}  // namespace viewfuzz

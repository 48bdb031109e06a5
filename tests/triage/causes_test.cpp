#include "triage/causes.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "finding/details_json.h"
#include "oracles/oracles.h"
#include "tests/support/programs.h"
#include "triage/signature.h"

namespace viewfuzz {
namespace {

const Data kIntegers{DType::int32, {5, 6, 7, 8}};
const Program kReversal = program_of({kIntegers}, {{"flip", {x0, Shape{0}}}});

bool are_one_bug(const Triage& a, const Triage& b) {
  const auto names = [](const Triage& triage) {
    std::vector<std::string> all = causes_of(triage);
    all.push_back(signature_of(triage.program, triage.failure, triage.stage));
    return all;
  };
  const std::vector<std::string> others = names(b);
  return std::ranges::any_of(
      names(a), [&](const std::string& name) { return std::ranges::count(others, name) > 0; });
}

Triage found(const std::vector<Op>& ops, Failure failure, const std::string& culprit = "",
             Stage stage = Stage::inductor) {
  return {.program = program_of({kIntegers}, ops),
          .failure = std::move(failure),
          .stage = stage,
          .details = details_from_json(cat(R"({"culprit": ")", culprit, "\"}"))};
}

Failure fake_tensor_error(const std::string& message,
                          const std::string& caller = "torch/fx/interpreter.py:run") {
  return error_oracle(
      {RunStatus::raised,
       {},
       {"", "RuntimeError", message, {caller, "torch/_subclasses/fake_tensor.py:_dispatch_impl"}}});
}

const Op kAsBytes{"view.dtype", {t(0), DType::uint8}};

TEST(Causes, OneLoweringsErrorsInOnePlaceAreOneBugAndSoAreItsStrides) {
  const auto last_cause = [](Kind kind, const std::string& message, const std::string& culprit) {
    const Raised error{.type = "KeyError", .message = message, .frames = {"torch/ir.py:lower"}};
    const std::vector<std::string> causes =
        causes_of({.program = kReversal,
                   .failure = {.kind = kind, .error = error},
                   .details = details_from_json(cat(R"({"culprit": ")", culprit, "\"}"))});
    return causes.empty() ? "" : causes.back();
  };
  const auto error = [&](const std::string& message, const std::string& culprit) {
    return last_cause(Kind::compile_error, message, culprit);
  };
  EXPECT_EQ(error("signed", "lowering cat"), error("unsigned", "lowering cat"));
  EXPECT_NE(error("signed", "vectorised C++"), error("unsigned", "vectorised C++"));
  EXPECT_NE(last_cause(Kind::layout, "", "lowering cat"),
            last_cause(Kind::layout, "", "lowering view"));
  EXPECT_NE(last_cause(Kind::layout, "", "lowering cat"), error("", "lowering cat"));
  EXPECT_EQ(last_cause(Kind::value, "", "lowering cat"), "");
}

TEST(Causes, AWriteThatAotAutogradSpoilsIsAboutTheViewAndNotTheArithmetic) {
  const auto causes = [](const Op& view, const std::vector<Op>& writes, Stage stage) {
    std::vector<Op> ops{view};
    ops.insert(ops.end(), writes.begin(), writes.end());
    return causes_of({.program = program_of({kIntegers}, ops),
                      .failure = {.kind = Kind::mutation},
                      .stage = stage});
  };
  const Op expand{"expand", {x0, Shape{1, -1}}};
  const Op divide{"div_.Tensor", {t(0), 3}};
  const std::vector<std::string> expected = causes(expand, {divide}, Stage::aot_autograd);
  ASSERT_EQ(expected.size(), 1U);
  EXPECT_EQ(causes(expand, {{"fill_.Scalar", {t(0), 0.1}}}, Stage::aot_autograd), expected);
  EXPECT_NE(causes({"unfold", {x0, 0, 1, 2}}, {divide}, Stage::aot_autograd), expected);
  EXPECT_TRUE(causes(expand, {divide}, Stage::inductor).empty());
  EXPECT_TRUE(causes(expand, {}, Stage::aot_autograd).empty());
}

TEST(Causes, OtherStridesAfterAnyWriteAreOneBugOfAotAutograds) {
  const auto causes = [](const Op& op, Stage stage) {
    return causes_of({.program = program_of({kIntegers}, {op}),
                      .failure = {.kind = Kind::layout},
                      .stage = stage});
  };
  ASSERT_EQ(causes({"neg_", {x0}}, Stage::aot_autograd).size(), 1U);
  EXPECT_EQ(causes({"neg_", {x0}}, Stage::aot_autograd),
            causes({"abs_", {x0}}, Stage::aot_autograd));
  EXPECT_TRUE(causes({"neg", {x0}}, Stage::aot_autograd).empty());
  EXPECT_TRUE(causes({"neg_", {x0}}, Stage::inductor).empty());
}

TEST(Causes, OtherStridesInAnyViewOfATemporaryAreOneBug) {
  const auto causes = [](const std::vector<Op>& ops) {
    return causes_of({.program = program_of({kIntegers}, ops),
                      .failure = {.kind = Kind::layout, .subject = {TensorRef::Role::output, 0}},
                      .stage = Stage::inductor});
  };
  const Op view{"view", {t(0), Shape{2, 2}}};
  ASSERT_EQ(causes({{"neg", {x0}}, view}).size(), 1U);
  EXPECT_EQ(causes({{"neg", {x0}}, view}), causes({{"abs", {x0}}, {"unsqueeze", {t(0), 0}}}));
  EXPECT_TRUE(causes({{"neg", {x0}}, {"abs", {t(0)}}}).empty());
  EXPECT_TRUE(causes({{"unsqueeze", {x0, 0}}, view}).empty());
}

TEST(Causes, TheSignOfAZeroInAComplexScalarIsOneBugWhateverTakesIt) {
  const auto causes = [](const std::string& op, std::complex<double> scalar, Severity severity) {
    return causes_of({.program = program_of({{DType::complex64, {1, 2}}}, {{op, {x0, scalar}}}),
                      .failure = {.kind = Kind::value, .severity = severity},
                      .stage = Stage::inductor});
  };
  ASSERT_EQ(causes("full_like", {0, -1}, Severity::low).size(), 1U);
  EXPECT_EQ(causes("full_like", {0, -1}, Severity::low),
            causes("fill_.Scalar", {0, 2}, Severity::low));
  EXPECT_TRUE(causes("full_like", {1, -1}, Severity::low).empty());
  EXPECT_TRUE(causes("full_like", {0, -1}, Severity::high).empty());
}

TEST(Causes, AliasesThatCrossAGraphBreakAreInputsThatShareAStorage) {
  const Failure error =
      error_oracle({RunStatus::raised, {}, {"", "IndexError", "no", {"aot.py:replay"}}});
  const Op write{"add_.Tensor", {x0, 1}};
  Program shared = program_of({kIntegers, kIntegers}, {write}, std::vector{x1});
  shared.calls[0].buffers.pop_back();
  shared.calls[0].inputs[1].buffer = 0;
  const auto joins_it = [&](const Op& before) {
    Program program = program_of({kIntegers}, {before, write}, std::vector{t(0)});
    program.ops[1].graph_break = true;
    return are_one_bug({.program = program, .failure = error, .stage = Stage::aot_autograd},
                       {.program = shared, .failure = error, .stage = Stage::aot_autograd});
  };
  EXPECT_TRUE(joins_it({"view", {x0, Shape{2, 2}}}));
  EXPECT_FALSE(joins_it({"clone", {x0}}));
}

TEST(Causes, SilentFailuresThatNeedASwitchWithCodeOfItsOwnAreOneBug) {
  const auto under = [](const std::string& name, const std::string& op, Kind kind = Kind::value) {
    Triage triage = found({{op, {x0}}}, {.kind = kind, .severity = Severity::high});
    triage.program.compile.switches = {name};
    return triage;
  };
  const Triage planned = under("memory-planning", "abs");
  EXPECT_TRUE(are_one_bug(planned, under("memory-planning", "neg", Kind::alias)));
  EXPECT_FALSE(are_one_bug(planned, under("combo-kernels", "abs")));
  EXPECT_FALSE(are_one_bug(under("no-fusion", "abs"), under("no-fusion", "neg")));
}

TEST(Causes, FailuresThatNeedInputsToStartSharingAStorageAreOneBug) {
  Program program = program_of({kIntegers, kIntegers}, {{"add_.Tensor", {x0, x1}}});
  program.calls.push_back(program.calls.front());
  EXPECT_TRUE(causes_of({.program = program}).empty());
  std::swap(program.calls.back().inputs[0].buffer, program.calls.back().inputs[1].buffer);
  EXPECT_TRUE(causes_of({.program = program}).empty());
  program.calls.back().inputs[0].buffer = 0;
  EXPECT_EQ(causes_of({.program = program}).size(), 1U);
}

TEST(Causes, APassThatOverlooksABitcastHasOneBugWhetherItRaisesOrNot) {
  const std::vector<Op> ops{{"neg", {x0}}, kAsBytes};
  const Triage error = found(ops, fake_tensor_error("odd size"), "pass fold");
  EXPECT_TRUE(are_one_bug(error, found(ops, {}, "pass fold")));
  EXPECT_FALSE(are_one_bug(error, found(ops, {}, "pass reinplace")));
  EXPECT_FALSE(are_one_bug(error, found({{"neg", {x0}}}, {}, "pass fold")));
  EXPECT_FALSE(are_one_bug(found(ops, error.failure, "pass pass_pattern_0"),
                           found(ops, {}, "pass pass_pattern_0")));
}

TEST(Causes, AFallbacksErrorIsOneBugWhateverMadeItsOperand) {
  const auto after = [](const std::string& op, const std::string& message,
                        const std::string& caller) {
    return found({{op, {x0}}, kAsBytes}, fake_tensor_error(message, caller), "lowering " + op);
  };
  const std::string fallback = "torch/_inductor/ir.py:process_kernel";
  EXPECT_TRUE(are_one_bug(after("neg", "stride 2", fallback), after("abs", "stride 0", fallback)));
  EXPECT_FALSE(are_one_bug(after("neg", "stride 2", fallback), after("abs", "offset", fallback)));
  EXPECT_FALSE(are_one_bug(after("neg", "stride 2", "a.py:f"), after("abs", "stride 0", "a.py:f")));
}

TEST(Causes, WhatFollowsFromAnOpsStridesIsThatBug) {
  const Triage strides = found({{"neg", {x0}}}, {.kind = Kind::layout}, "lowering neg");
  Triage more_severe = found({{"neg", {x0}}, kAsBytes}, {}, "lowering neg");
  EXPECT_FALSE(are_one_bug(strides, more_severe));
  more_severe.origin = strides.failure;
  EXPECT_TRUE(are_one_bug(strides, more_severe));
}

TEST(Causes, OnePatternsStridesAreOneBugWithOrWithoutTheSwitchThatForcesIt) {
  const auto strides = [](const std::string& op) {
    return found({{op, {x0}}}, {.kind = Kind::layout}, "pass pass_pattern_0");
  };
  Triage forced = strides("neg");
  forced.program.compile.switches = {"padded-products"};
  EXPECT_TRUE(are_one_bug(strides("neg"), forced));
  EXPECT_FALSE(are_one_bug(strides("abs"), forced));
}

TEST(Causes, AViewThatRefusesTheStridesOfAWriteIsThatBugAndOtherErrorsGoByTheirWords) {
  const auto after = [](const std::string& write, const Failure& failure) {
    return found({{write, {x0}}, kAsBytes}, failure, "", Stage::aot_autograd);
  };
  const Triage strides = after("neg_", {.kind = Kind::layout});
  const Failure conjugated = fake_tensor_error("unresolved conjugated tensors");
  EXPECT_TRUE(are_one_bug(strides, after("abs_", fake_tensor_error("stride(-1) must be 1"))));
  EXPECT_FALSE(are_one_bug(strides, after("abs_", conjugated)));
  EXPECT_TRUE(are_one_bug(after("neg_", conjugated), after("abs_", conjugated)));
  EXPECT_FALSE(are_one_bug(after("neg", conjugated), after("abs", conjugated)));
}

TEST(Causes, AnyCopyThatIsTheWrittenInputItselfIsOneBug) {
  const Failure alias{.kind = Kind::alias, .other = {TensorRef::Role::input, 0}, .shared = true};
  const Op copy{"clone", {x0}};
  EXPECT_TRUE(
      are_one_bug(found({{"neg_", {x0}}, copy}, alias), found({{"abs_", {x0}}, copy}, alias)));
  EXPECT_FALSE(
      are_one_bug(found({{"neg_", {x0}}, copy}, alias), found({copy, {"abs_", {t(0)}}}, alias)));
}

TEST(Causes, AnInputsOffsetIsOneBugUnderAsStridedAndUnderACustomOp) {
  const auto at = [](std::int64_t offset, const Op& op) {
    Triage triage = found({op}, {});
    triage.program.calls[0].inputs[0].layout = {DType::int32, {2}, {1}, offset};
    return triage;
  };
  const Op strided{"as_strided", {x0, Shape{1}, Shape{1}, None{}}};
  const Op custom{"custom::bump_both_", {x0, x0}};
  EXPECT_TRUE(are_one_bug(at(1, strided), at(1, custom)));
  EXPECT_FALSE(are_one_bug(at(0, strided), at(0, custom)));
  EXPECT_FALSE(are_one_bug(at(1, strided), at(1, {"neg", {x0}})));
}

TEST(Causes, AnOpOnAnExpandedTensorFailsAlikeInTheGradientOfASum) {
  const auto forward = [](const std::string& op, std::int64_t stride) {
    Triage triage = found({{op, {x0}}}, {});
    triage.program.calls[0].inputs[0].layout.strides = {stride};
    return triage;
  };
  const Triage backward = found({{"neg", {x0}}, {"sum", {t(0)}}}, {.kind = Kind::grad});
  EXPECT_TRUE(are_one_bug(forward("neg", 0), backward));
  EXPECT_FALSE(are_one_bug(forward("neg", 1), backward));
  EXPECT_FALSE(are_one_bug(forward("abs", 0), backward));
}

TEST(Causes, ASwitchThatCannotBeAtFaultMakesNoBugOfItsOwn) {
  const auto is_same_with = [](const std::string& name, Stage stage) {
    const Triage plain = found({{"neg", {x0}}}, {}, "", stage);
    Triage switched = plain;
    switched.program.compile.switches = {name};
    return are_one_bug(plain, switched);
  };
  EXPECT_TRUE(is_same_with("no-fusion", Stage::inductor));
  EXPECT_TRUE(is_same_with("emulate-precision-casts", Stage::aot_autograd));
  EXPECT_FALSE(is_same_with("emulate-precision-casts", Stage::inductor));
}

}  // namespace
}  // namespace viewfuzz

// The rules of scatters, products, division, metadata ops and the storage-only dtypes.
#include <gtest/gtest.h>

#include "ir/switches.h"
#include "tests/support/result.h"

namespace viewfuzz {
namespace {

constexpr DType i64 = DType::int64;
const Data kFour{f32, {1, 2, 3, 4}};

TEST(Scatter, AddsEveryArrivalAndCopiesTheRest) {
  const Program program =
      program_of({kFour, {i64, {2, 2}}, {f32, {10, 20}}}, {{"index_add", {x0, 0, x1, x2}}});
  EXPECT_TRUE(Result(program, 2).must_be(33));
  EXPECT_TRUE(Result(program, 3).must_be(4));
}

TEST(Scatter, MayRepeatAPlaceOnlyWithEqualValues) {
  const Op assign{"python::set_index_", {x0, 0, Shape{1, 1}, x1}};
  EXPECT_TRUE(Result(program_of({kFour, {f32, {7, 7}}}, {assign}, {{x0}}), 1).must_be(7));
  EXPECT_HAS(why_invalid(program_of({kFour, {f32, {7, 8}}}, {assign}, {{x0}})),
             "different values to one place");
}

TEST(NegatedView, NeedsADtypeThatTorchCanNegate) {
  EXPECT_TRUE(Result(program_of({kFour}, {{"_neg_view", {x0}}}), 1).must_be(-2));
  EXPECT_HAS(why_invalid(program_of({{DType::float8_e4m3fn, {1}}}, {{"_neg_view", {x0}}})),
             "cannot read a negated view of float8_e4m3fn");
}

TEST(Gather, RefusesAnIndexThatDependsOnRounding) {
  EXPECT_HAS(why_invalid(program_of(
                 {kFour, {f32, {1}}},
                 {{"sqrt", {x1}}, {"to.dtype", {t(0), i64}}, {"gather", {x0, 0, t(1)}}})),
             "an index");
}

TEST(Product, IsExactOnSmallNumbersAndFollowsBroadcastBatches) {
  const Program program =
      program_of({{f32, {1, 2, 3, 4}, Shape{2, 1, 2}}, {f32, {1, 10, 100, 1000}, Shape{2, 2}}},
                 {{"matmul", {x0, x1}}});
  EXPECT_TRUE(Result(program, 0).must_be(201));
  EXPECT_TRUE(Result(program, 3).must_be(4030));
}

TEST(Product, RunsOnLargeSixteenBitMatrices) {
  const Data ones{DType::bfloat16, std::vector<Real>(4096, 1), Shape{64, 64}};
  EXPECT_TRUE(Result(program_of({ones}, {{"mm", {x0, x0}}})).must_be(64));
}

TEST(Product, MayTakeALaterAddendIntoItsSum) {
  const Data ones{f32, {1, 1, 1, 1}};
  const std::vector<Op> ops{{"matmul", {x0, x0}}, {"add.Tensor", {t(0), x1}}};
  const Result large(program_of({ones, {f32, {0x1p24}}}, ops));
  EXPECT_TRUE(large.may_be(0x1p24) && large.may_be(0x1p24 + 4));
  EXPECT_TRUE(Result(program_of({ones, {f32, {3}}}, ops)).must_be(7));
}

TEST(Division, RefusesWhatWouldKillTheProcess) {
  const auto divided = [](Real top, Real bottom) {
    return program_of({{DType::int32, {top}}, {DType::int32, {bottom}}},
                      {{"remainder.Tensor", {x0, x1}}});
  };
  EXPECT_HAS(why_invalid(divided(5, 0)), "by zero");
  EXPECT_HAS(why_invalid(divided(lowest(DType::int32), -1)), "overflow");
  EXPECT_TRUE(Result(divided(-7, 2)).must_be(1));
}

TEST(Division, HoldsAWholeQuotientExactButNotANearMiss) {
  const Op truncated{"div.Tensor_mode", {x0, x1, std::string("trunc")}};
  EXPECT_TRUE(Result(program_of({{f32, {49 * 3}}, {f32, {49}}}, {truncated})).must_be(3));
  const Result near(program_of({{f32, {0.3F}}, {f32, {0.1F}}}, {truncated}));
  EXPECT_TRUE(near.may_be(2) && near.may_be(3));
}

TEST(Argmax, TakesTheFirstOfAnExactTieAndLeavesANearTieOpen) {
  EXPECT_TRUE(Result(program_of({{f32, {1, 5, 5}}}, {{"argmax", {x0, 0}}})).must_be(1));
  EXPECT_FALSE(
      Result(program_of({{f32, {1, 5, 5}}}, {{"sqrt", {x0}}, {"argmax", {t(0), 0}}})).checked());
}

TEST(AsStrided, IsPromisedOnlyInsideADenseTensor) {
  const auto best_effort = [](std::int64_t step, std::int64_t length) {
    return expect(program_of({kFour}, {{"slice.Tensor", {x0, 0, None{}, 3, step}},
                                       {"as_strided", {t(0), Shape{length}, Shape{1}}}}))
        .front()
        .best_effort;
  };
  EXPECT_FALSE(best_effort(1, 3));
  EXPECT_TRUE(best_effort(1, 4));
  EXPECT_TRUE(best_effort(2, 2));
}

TEST(AsStrided, IsNotPromisedOnAScatterThatKeptItsSourcesOffset) {
  EXPECT_TRUE(expect(program_of({kFour}, {{"narrow", {x0, 0, 2, 2}},
                                          {"slice_scatter", {t(0), t(0), 0, None{}, None{}, 1}},
                                          {"as_strided", {t(1), Shape{1}, Shape{1}, 3}}}))
                  .front()
                  .best_effort);
}

TEST(Signbit, OfAZeroIsHeldOnlyByTheStrictReading) {
  const Program program = program_of({{f32, {-0.0L}}}, {{"signbit", {x0}}});
  EXPECT_TRUE(Result(program).must_be(1));
  EXPECT_TRUE(Result(program, 0, Strictness::lenient).may_be(0));
}

TEST(Metadata, ChangesEveryNameOfTheTensorUntilItIsRewound) {
  const Program program = program_of({kFour}, {{"contiguous", {x0}}, {"unsqueeze_", {t(0), 0}}});
  Interpreter interpreter;
  interpreter.load(program.calls.front());
  interpreter.run(program.ops[0]);
  interpreter.checkpoint();
  interpreter.run(program.ops[1]);
  EXPECT_EQ(interpreter.describe(x0).layout.shape, (Shape{1, 4}));
  interpreter.rewind();
  EXPECT_EQ(interpreter.describe(x0).layout.shape, Shape{4});
}

TEST(Sizes, AreReadAnewInEachCall) {
  Program program = program_of({kFour}, {{"full", {Sizes{{x0, 0, 2}}, Size{x0, 0}, f32}}});
  program.calls.push_back(program_of({{f32, {1, 2}}}, {{"neg", {x0}}}).calls.front());
  const Expectation expectation = expect(program);
  EXPECT_EQ(expectation[0].outputs[0].shape, Shape{2});
  EXPECT_EQ(expectation[1].outputs[0].bounds.at(0).range.lo, 2);
}

TEST(Float8, CastsRoundAndMaySaturate) {
  const Program program =
      program_of({{f32, {3.3, 448, 1000}}}, {{"to.dtype", {x0, DType::float8_e4m3fn}}});
  EXPECT_TRUE(Result(program, 0).must_be(3.25));
  EXPECT_TRUE(Result(program, 1).must_be(448));
  EXPECT_FALSE(Result(program, 2).checked());
}

TEST(Unsigned, KeepsTheTopBitOfUint64) {
  EXPECT_TRUE(
      Result(program_of({{i64, {-1}}}, {{"view.dtype", {x0, DType::uint64}}, {"clone", {t(0)}}}))
          .must_be(highest(DType::uint64)));
  EXPECT_EQ(spell_number(highest(DType::uint64), DType::uint64), "18446744073709551615");
}

TEST(EmulatedCasts, MustRound) {
  Program program =
      program_of({{f32, {0.1F}}}, {{"to.dtype", {x0, DType::float16}}, {"to.dtype", {t(0), f32}}});
  EXPECT_TRUE(Result(program).may_be(0.1F));
  program.compile.switches.emplace(kRoundCasts);
  EXPECT_TRUE(Result(program).must_be(round_to(0.1F, DType::float16)));
}

}  // namespace
}  // namespace viewfuzz

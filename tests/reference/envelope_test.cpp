#include <gtest/gtest.h>

#include <cmath>

#include "tests/support/result.h"

namespace viewfuzz {
namespace {

constexpr DType f16 = DType::float16;
const Data kOne{f16, {1}};
const Data kTiny{f16, {0x1p-12}};

TEST(Envelope, OneRoundedOperationIsExact) {
  EXPECT_TRUE(Result(program_of({kOne, kTiny}, {{"add.Tensor", {x0, x1}}})).must_be(1));
  EXPECT_TRUE(Result(program_of({{f32, {0.1F}}, {f32, {0.7F}}}, {{"mul.Tensor", {x0, x1}}}))
                  .must_be(0.1F * 0.7F));
  EXPECT_TRUE(Result(program_of({{DType::float64, {0.1}}}, {{"mul.Tensor", {x0, 0.7}}}))
                  .must_be(0.1 * 0.7));
  EXPECT_TRUE(
      Result(program_of({{f32, {0.1F}}}, {{"to.dtype", {x0, f16}}})).must_be(round_to(0.1F, f16)));
}

TEST(Envelope, AHalfSumMayStayUnroundedThroughWritesBitcastsAndNoOps) {
  const Op sum{"add.Tensor", {x0, x1}};
  const Op as_bits{"view.dtype", {t(0), DType::int16}};
  for (const std::vector<Op>& ops : std::vector<std::vector<Op>>{
           {sum, {"to.dtype", {t(0), f32}}},
           {{"add_.Tensor", {x0, x1}}, {"to.dtype", {x0, f32}}},
           {sum, as_bits, {"view.dtype", {t(1), f16}}, {"to.dtype", {t(2), f32}}},
           {sum,
            as_bits,
            {"clone", {t(1)}},
            {"mul.Tensor", {t(2), 1}},
            {"view.dtype", {t(3), f16}},
            {"to.dtype", {t(4), f32}}}}) {
    const Result result(program_of({kOne, kTiny}, ops));
    EXPECT_TRUE(result.may_be(1) && result.may_be(1 + 0x1p-12));
    EXPECT_FALSE(result.may_be(1 + 0x1p-11) || result.may_be(1 - 0x1p-24));
  }
}

TEST(Envelope, ABitcastSeesTheRoundedBits) {
  EXPECT_TRUE(Result(program_of({kOne, kTiny},
                                {{"add.Tensor", {x0, x1}}, {"view.dtype", {t(0), DType::int16}}}))
                  .must_be(0x3c00));
}

TEST(Envelope, AllowsFusedMultiplyAddAndNothingWider) {
  const float a = 1 + 0x1p-12F;
  const Result result(program_of({{f32, {a}}, {f32, {-(a * a)}}},
                                 {{"mul.Tensor", {x0, x0}}, {"add.Tensor", {t(0), x1}}}));
  EXPECT_TRUE(result.may_be(0) && result.may_be(0x1p-24));
  EXPECT_FALSE(result.may_be(0x1p-23) || result.may_be(-0x1p-24));
}

TEST(Envelope, AllowsAnyOrderInASumYetKeepsDyadicSumsExact) {
  const Op sum{"sum.dim_IntList", {x0, Shape{0}}};
  const Result cancelling(program_of({{f32, {0x1p24, 1, -0x1p24, 1}}}, {sum}));
  EXPECT_TRUE(cancelling.may_be(0) && cancelling.may_be(1) && cancelling.may_be(2));
  EXPECT_FALSE(cancelling.may_be(100));
  EXPECT_TRUE(Result(program_of({{f32, {0.25, 7, -3.5, 100}}}, {sum})).must_be(103.75));
  EXPECT_TRUE(
      Result(program_of({{f32, {1, 2, 3, 4}, Shape{2, 2}}}, {{"cumsum", {x0, 0}}}), 3).must_be(6));
}

TEST(Envelope, AScalarSpansItsDoubleAndItsRoundedValue) {
  const Result result(
      program_of({{f16, {0.1}}}, {{"full_like", {x0, 0.1}}, {"sub.Tensor", {x0, t(0)}}}));
  EXPECT_TRUE(result.may_be(0) && result.may_be(round_to(0.1, f16) - 0.1));
}

TEST(Envelope, AStepIsUnknownOnlyForTheElementsThatStraddleIt) {
  const Program program =
      program_of({{f16, {1, 5}}, kTiny}, {{"add.Tensor", {x0, x1}}, {"gt.Tensor", {t(0), 1}}});
  EXPECT_FALSE(Result(program, 0).checked());
  EXPECT_TRUE(Result(program, 1).must_be(1));
}

TEST(Envelope, OutOfRangeCastsToIntegersAreUnknown) {
  const Program program =
      program_of({{f32, {-1.5, 300, NAN, 3.9}}}, {{"to.dtype", {x0, DType::uint8}}});
  for (const int index : {0, 1, 2}) EXPECT_FALSE(Result(program, index).checked());
  EXPECT_TRUE(Result(program, 3).must_be(3));
}

TEST(Envelope, ANanKeepsItsBitsThroughViewsAlone) {
  const Data bits{DType::int16, {0x7c01, 0x3c00}};
  const Op as_half{"view.dtype", {x0, f16}};
  EXPECT_TRUE(
      Result(program_of({bits}, {as_half, {"view.dtype", {t(0), DType::int16}}})).must_be(0x7c01));
  const Result copied(program_of({bits}, {as_half, {"clone", {t(0)}}}));
  EXPECT_TRUE(copied.may_be(NAN));
  EXPECT_FALSE(copied.may_be(1));
}

TEST(Envelope, AWriteMayCopyTheNansBesideIt) {
  const Program program = program_of(
      {{DType::int16, {0x7c01, 0x3c00, 7}}},
      {{"view.dtype", {x0, f16}}, {"select.int", {t(0), 0, 1}}, {"add_.Tensor", {t(1), 1}}},
      {{x0}});
  EXPECT_FALSE(Result(program, 0).checked());
  EXPECT_TRUE(Result(program, 1).must_be(0x4000));
  EXPECT_TRUE(Result(program, 2).must_be(7));
}

TEST(Envelope, ArithmeticMayFlushDenormalsButACopyMayNot) {
  const Data denormal{f32, {0x1p-140}};
  EXPECT_TRUE(Result(program_of({denormal}, {{"mul.Tensor", {x0, 2}}})).may_be(0));
  EXPECT_TRUE(Result(program_of({denormal}, {{"clone", {x0}}})).must_be(0x1p-140));
}

TEST(Envelope, FollowsLazyConjugationThroughReadsAndWrites) {
  const Data z{DType::complex64, {1, 2}};
  EXPECT_TRUE(Result(program_of({z}, {{"conj", {x0}}, {"imag", {t(0)}}})).must_be(-2));
  EXPECT_TRUE(
      Result(program_of({z}, {{"conj", {x0}}, {"add_.Tensor", {t(0), std::complex<double>(0, 5)}}},
                        {{x0}}),
             1)
          .must_be(-3));
  EXPECT_FALSE(
      Result(program_of({z, {DType::complex64, {kInfinity, 1}}}, {{"add.Tensor", {x0, x1}}}), 1)
          .checked());
}

TEST(Envelope, OnlyTheStrictReadingHoldsToSignedZerosAndSignedOverflow) {
  const Program zero =
      program_of({{f32, {0}}}, {{"neg", {x0}}, {"view.dtype", {t(0), DType::int32}}});
  const Program overflow = program_of({{DType::int8, {127}}}, {{"add.Tensor", {x0, 1}}});
  const Program wrap = program_of({{DType::uint8, {255}}}, {{"add.Tensor", {x0, 1}}});
  EXPECT_TRUE(Result(zero).must_be(lowest(DType::int32)));
  EXPECT_TRUE(Result(zero, 0, Strictness::lenient).may_be(0));
  EXPECT_TRUE(Result(overflow).must_be(-128));
  EXPECT_FALSE(Result(overflow, 0, Strictness::lenient).checked());
  EXPECT_TRUE(Result(wrap, 0, Strictness::lenient).must_be(0));
}

TEST(Interpreter, RefusesUndefinedBehaviour) {
  const Data four{DType::uint8, {1, 2, 3, 4}};
  EXPECT_HAS(
      why_invalid(program_of({four}, {{"unfold", {x0, 0, 2, 1}}, {"add_.Tensor", {t(0), 1}}})),
      "overlaps itself");
  EXPECT_HAS(why_invalid(program_of(
                 {four}, {{"expand", {x0, Shape{4, 4}}}, {"python::fill_diagonal_", {t(0), 1}}},
                 std::vector{t(0)})),
             "overlaps itself");
  EXPECT_HAS(
      why_invalid(program_of(
          {four}, {{"narrow", {x0, 0, 0, 3}}, {"narrow", {x0, 0, 1, 3}}, {"copy_", {t(0), t(1)}}})),
      "partly overlaps");
  EXPECT_HAS(why_invalid(program_of({four}, {{"view.dtype", {x0, DType::boolean}}})),
             "other than 0 and 1");
  EXPECT_HAS(why_invalid(program_of({{DType::boolean, {1}}}, {{"view.dtype", {x0, DType::uint8}},
                                                              {"add_.Tensor", {t(0), 1}}})),
             "over a bool");
}

TEST(Interpreter, PassesOnWhyTorchRefusesAnOp) {
  EXPECT_HAS(why_invalid(program_of({{f32, {1}}}, {{"view.dtype", {x0, DType::float64}}})),
             "divisible by 2");
  EXPECT_HAS(why_invalid(program_of({{f32, {1}}}, {{"view.dtype", {x0, 4}}})), "must be a dtype");
  EXPECT_HAS(why_invalid(program_of({{f32, {1}}}, {{"repeat", {x0, Shape{1 << 20, 1 << 12}}}})),
             "elements");
}

TEST(Interpreter, RewindUndoesAWrite) {
  const Program program = program_of({{f32, {1, 2}}}, {{"add_.Tensor", {x0, 1}}});
  Interpreter interpreter;
  interpreter.load(program.calls.front());
  interpreter.checkpoint();
  interpreter.run(program.ops.front());
  interpreter.rewind();
  EXPECT_EQ(interpreter.concrete_storage(x0), program.calls.front().buffers.front().data);
  EXPECT_EQ(interpreter.expected(x0).bounds.front().range.lo, 1);
}

}  // namespace
}  // namespace viewfuzz

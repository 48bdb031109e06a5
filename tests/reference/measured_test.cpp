#include <gtest/gtest.h>

#include <cmath>

#include "tests/support/result.h"

namespace viewfuzz {
namespace {

// Whether a compiler may give `value`, where eager gives `eager` and the noise runs move that far.
bool noise_runs_allow(Real value, Real eager, MeasuredTensor tensor) {
  append_bits(tensor.data, encode(eager, tensor.dtype), tensor.dtype);
  const ExpectedTensor expected = expect(MeasuredCall{{tensor}}).front().outputs.at(0);
  EXPECT_EQ(expected.source, EnvelopeSource::noise_runs);
  return allows(expected.bounds.at(0), encode(value, tensor.dtype), tensor.dtype);
}

TEST(NoiseRuns, AllowFourTimesTheDistanceThatTheyMoved) {
  EXPECT_TRUE(noise_runs_allow(2, 1, {.distance = 0.25}));
  EXPECT_FALSE(noise_runs_allow(2.01, 1, {.distance = 0.25}));
  EXPECT_FALSE(noise_runs_allow(std::nextafter(1.0F, 2.0F), 1, {}));
}

TEST(NoiseRuns, HoldAnIntegerOrAnInfinityExactUnlessRoundingMovesIt) {
  EXPECT_FALSE(noise_runs_allow(8, 7, {.dtype = DType::int32}));
  EXPECT_TRUE(noise_runs_allow(8, 7, {.dtype = DType::int32, .distance = INFINITY}));
  EXPECT_FALSE(noise_runs_allow(1, kInfinity, {.distance = 1}));
  EXPECT_TRUE(noise_runs_allow(1, kInfinity, {.distance = 1, .may_overflow = true}));
}

TEST(ProbedOps, AFloat64SpecialFunctionMayBeNearerToTheTruthThanLibTorchs) {
  const auto at_two = [](const std::string& name) {
    return Result(program_of({{DType::float64, {2}}},
                             {{.schema = name, .args = {x0}, .pass_through = Op::PassThrough{}}}));
  };
  EXPECT_TRUE(at_two("special_bessel_j0").may_be(0.22389077914123567));
  EXPECT_FALSE(at_two("special_bessel_j0").may_be(0.2239));
  EXPECT_FALSE(at_two("square").may_be(4 + 1e-10));
}

TEST(ProbedOps, ABesselFunctionMayHaveItsTrueValueWhereLibTorchsIsFarthestFromIt) {
  const auto just_above_five = [](const std::string& name) {
    return Result(program_of({{DType::float64, {5.125}}},
                             {{.schema = name, .args = {x0}, .pass_through = Op::PassThrough{}}}));
  };
  EXPECT_TRUE(just_above_five("special_bessel_j1").may_be(-0.338947023640263));
  EXPECT_TRUE(just_above_five("special_bessel_y1").may_be(0.105126589043401));
  EXPECT_FALSE(just_above_five("special_bessel_j1").may_be(-0.338947023640263 + 2e-6));
}

TEST(ProbedOps, TheFloorOfBinaryCrossEntropyMayBeAFloatOrADouble) {
  const Op backward{.schema = "binary_cross_entropy_backward",
                    .args = {x0, x1, x0},
                    .pass_through = Op::PassThrough{}};
  const Result slope(program_of({{DType::float64, {1}}, {DType::float64, {0}}}, {backward}));
  EXPECT_TRUE(slope.may_be(-1 / 1e-12) && slope.may_be(-1 / double{1e-12F}));
  EXPECT_FALSE(slope.may_be(-1.001e12));
}

TEST(ProbedOps, AFunctionOfIntegersMayErrAsMuchAsOfTheirFloats) {
  const auto allows_near_its_zero = [](DType dtype, Real error) {
    const Op bessel{.schema = "special_bessel_y1", .args = {x0}, .pass_through = Op::PassThrough{}};
    return Result(program_of({{dtype, {18}}}, {bessel})).may_be(0.0081551323 + error);
  };
  for (const DType dtype : {f32, DType::int32}) {
    EXPECT_TRUE(allows_near_its_zero(dtype, 1e-6));
    EXPECT_FALSE(allows_near_its_zero(dtype, 2e-5));
  }
}

TEST(EnvelopeSource, IsProbedOpsForJustTheTensorsThatDependOnAnOpWithoutARule) {
  const Op no_rule{.schema = "erfinv", .args = {x0}, .pass_through = Op::PassThrough{}};
  Program program = program_of(
      {{f32, {0.5}}, {f32, {2}}},
      {no_rule, {"neg", {t(0)}}, {"neg", {x0}}, {"add_.Tensor", {x1, t(0)}}}, {{t(1), t(2)}});
  program.calls.front().inputs.front().requires_grad = true;
  const ExpectedCall call = expect(program).front();
  EXPECT_EQ(call.outputs.at(0).source, EnvelopeSource::probed_ops);
  EXPECT_EQ(call.outputs.at(1).source, EnvelopeSource::rules);
  EXPECT_EQ(call.buffers.at(0).source, EnvelopeSource::rules);
  EXPECT_EQ(call.buffers.at(1).source, EnvelopeSource::probed_ops);
  EXPECT_EQ(call.gradients.at(0).source, EnvelopeSource::probed_ops);
}

}  // namespace
}  // namespace viewfuzz

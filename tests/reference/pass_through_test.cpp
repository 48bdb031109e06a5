#include <gtest/gtest.h>

#include <cmath>

#include "base/files.h"
#include "ir/json.h"
#include "ops/validate.h"
#include "python/render.h"
#include "tests/support/paths.h"
#include "tests/support/result.h"

namespace viewfuzz {
namespace {

Op passed(const std::string& schema, Args args, std::vector<std::string> keywords = {}) {
  return {.schema = schema, .args = std::move(args), .pass_through = {{std::move(keywords)}}};
}

TEST(PassThrough, AFloatOpIsHeldToAFewUnits) {
  const Result softmax(program_of({{f32, {0, 0, 0, 0}}}, {passed("_softmax", {x0, 0, false})}));
  EXPECT_TRUE(softmax.may_be(std::nextafter(0.25F, 1.0F)));
  EXPECT_FALSE(softmax.may_be(0.25001));
}

TEST(PassThrough, TheCastToADTypeArgumentMayBeDropped) {
  const auto first_of = [](Real large) {
    return Result(
        program_of({{DType::int32, {large, 7}}}, {{"log_softmax.int", {x0, 0, DType::float16}}}));
  };
  EXPECT_TRUE(first_of(100000).may_be(0) && first_of(100000).may_be(NAN));
  EXPECT_TRUE(first_of(100).may_be(0) && !first_of(100).may_be(NAN));
}

TEST(PassThrough, AnInterpolationMayGiveAWeightOfZeroToAnInfinityOrOverflow) {
  const auto beside = [](Real neighbour) {
    return Result(program_of({{f32, {1, neighbour}, Shape{1, 1, 1, 2}}},
                             {{"upsample_bicubic2d.vec", {x0, Shape{1, 4}, true, None{}}}}));
  };
  EXPECT_TRUE(beside(3e38).may_be(NAN) && beside(kInfinity).may_be(1));
  EXPECT_TRUE(beside(3).may_be(1) && !beside(3).may_be(NAN) && !beside(3).may_be(1.01));
}

TEST(PassThrough, NearOverflowOnlyAPointwiseOpIsBounded) {
  const Data huge{f32, {1, 3e38}};
  EXPECT_TRUE(Result(program_of({huge}, {passed("cumsum", {x0, 0})})).may_be(NAN));
  EXPECT_FALSE(Result(program_of({huge}, {passed("atan", {x0})})).may_be(NAN));
}

TEST(PassThrough, AnIntegerOpIsExact) {
  EXPECT_TRUE(
      Result(program_of({{DType::int32, {3, 4}}}, {passed("cumprod", {x0, 0})}), 1).must_be(12));
}

TEST(PassThrough, ANearTieOrAChanceIsAnything) {
  const auto first_of = [](Real second) {
    return Result(program_of({{f32, {1, second}}}, {passed("argsort", {x0})}));
  };
  EXPECT_TRUE(first_of(2).must_be(0));
  EXPECT_TRUE(first_of(1).may_be(1) && first_of(1).may_be(0));
  EXPECT_FALSE(Result(program_of({{f32, {0.5}}}, {passed("bernoulli", {x0})})).checked());
}

TEST(PassThrough, AViewStaysAView) {
  const Program program = program_of({{f32, {1, 2, 3, 4}, Shape{2, 2}}},
                                     {passed("t", {x0}), {"zero_", {t(0)}}}, {{x0}});
  EXPECT_TRUE(Result(program, 1).must_be(0));
}

TEST(PassThrough, OnlyAPointwiseOpMayReadItsOwnDestination) {
  const auto why = [](const Op& op) {
    const Data matrix{f32, {1, 2, 3, 4}, Shape{2, 2}};
    return why_invalid(program_of({matrix, matrix}, {op}));
  };
  EXPECT_HAS(why(passed("addmm_", {x0, x1, x0})), "reads its own destination");
  EXPECT_EQ(why(passed("addmm_", {x0, x1, x1})), "no error");
  EXPECT_EQ(why(passed("gt_.Tensor", {x0, x0})), "no error");
}

TEST(PassThrough, AFileCanNameNeitherCodeNorAFile) {
  const auto why = [](const Op& op) { return why_invalid(program_of({{f32, {1}}}, {op})); };
  EXPECT_HAS(why(passed("from_file", {std::string("/etc/passwd")})),
             "no ATen op that can be passed");
  EXPECT_HAS(why(passed("neg(x); exit", {x0})), "no ATen op that can be passed");
  EXPECT_HAS(why(passed("neg", {x0}, {"a=exit(),b"})), "cannot take the keyword");
  EXPECT_HAS(why(passed("nonesuch", {x0})), "LibTorch has no op");
  Program program = program_of({{f32, {1}}}, {{"neg", {x0}}});
  program.compile.settings["inductor.cpp.cxx"] = R"("reboot")";
  EXPECT_HAS(why_invalid(program), "must start with inductor.");
}

TEST(PassThrough, FormatTwoStillOpensWhole) {
  const std::string text = read_file(source_root() / "tests/fixtures/program_v2.json");
  const Program program = program_from_json(text);
  EXPECT_EQ(to_json(program) + '\n', text);
  EXPECT_EQ(why_invalid(program), "no error");
  EXPECT_HAS(render_module(program, Backend::inductor),
             R"(torch.ops.aten.gelu.default(x, approximate="tanh"))");
  EXPECT_HAS(render_module(program, Backend::inductor), R"("dynamo", {"specialize_float": True})");
}

}  // namespace
}  // namespace viewfuzz

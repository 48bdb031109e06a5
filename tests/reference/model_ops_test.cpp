// The envelopes of models' ops hold LibTorch's results, and are narrow enough to show a slight
// fault.
#include <gtest/gtest.h>

#include "generators/arguments.h"
#include "generators/builder.h"
#include "ir/json.h"
#include "python/render.h"
#include "tests/support/result.h"

namespace viewfuzz {
namespace {

// The op alone, as the generator would draw it, or nothing if this draw is not valid.
std::optional<Program> drawn_alone(const OpInfo& entry, std::uint64_t seed,
                                   std::optional<DType> dtype) {
  Random random(seed, stable_hash(entry.schema));
  const GeneratorOptions generator{.target = GeneratorOptions::assumed_target("cuda")};
  std::vector<double> weights;
  for (const DTypeInfo& one : all_dtypes()) weights.push_back(!dtype || one.dtype == dtype ? 1 : 0);
  Builder builder(random, generator, {weights});
  if (!builder.try_append([&](Draw& draw) { return propose_varied(draw, random, entry); }, true))
    return std::nullopt;
  return builder.finish();
}

bool is_approximate(const OpInfo& entry) {
  return is_for_models(entry.family) ||
         (entry.rule.slope != nullptr && entry.parameters.size() == 1);
}

// What LibTorch contradicts, if anything.
std::string drift_in(const Program& program) {
  std::string drift;
  error_of([&] {
    Interpreter interpreter;
    interpreter.load(program.calls.front());
    if (interpreter.run(program.ops.front()).drifted) drift = "a value";
    Step backward;
    interpreter.gradients(program.outputs, backward);
    if (backward.drifted && drift.empty()) drift = "a gradient";
  });
  return drift;
}

// The generator drops an op whose envelope LibTorch leaves, so this gives it other data.
TEST(ModelOps, LibTorchAndAutogradStayInsideTheirEnvelopes) {
  for (const OpInfo& entry : op_table()) {
    for (int seed = 0; is_approximate(entry) && seed < 20; ++seed) {
      std::optional<Program> program = drawn_alone(entry, seed, std::nullopt);
      if (!program) continue;
      program->calls.resize(1);
      Random random(seed, 1);
      for (Buffer& buffer : program->calls.front().buffers) {
        if (is_float(buffer.dtype) && random.chance(0.7))
          buffer = random_buffer(random, buffer.dtype, numel(buffer));
      }
      for (Input& input : program->calls.front().inputs)
        input.requires_grad = is_arithmetic_float(input.layout.dtype) &&
                              !writes(program->ops.front()) && random.chance(0.7);
      if (const std::string drift = drift_in(*program); !drift.empty()) {
        ADD_FAILURE() << drift << " of " << entry.schema << " in\n"
                      << render_function(*program) << to_json(*program);
        break;
      }
    }
  }
}

bool shows_error(const Program& program, Real error) {
  Interpreter interpreter;
  interpreter.load(program.calls.front());
  interpreter.run(program.ops.front());
  const Layout layout = interpreter.describe(t(0)).layout;
  const Bytes storage = interpreter.concrete_storage(t(0));
  const std::vector<Bound> bounds = interpreter.expected(t(0)).bounds;
  const std::vector<std::int64_t> places = positions(layout);
  for (std::size_t i = 0; i < places.size(); ++i) {
    const Real right = decode(bits_at(storage.data(), places[i], layout.dtype), layout.dtype);
    const Real wrong = is_float(layout.dtype) ? right * (1 + error) : right + 1;
    if (!allows(bounds[i], encode(wrong, layout.dtype), layout.dtype)) return true;
  }
  return false;
}

TEST(ModelOps, ASlightErrorLeavesTheEnvelopeOfEach) {
  constexpr int draws = 60;
  for (const OpInfo& entry : op_table()) {
    for (const auto& [dtype, error] : {std::pair{f32, 1e-3L}, {DType::bfloat16, 0.03L}}) {
      int valid = 0;
      bool is_seen = !is_for_models(entry.family);
      for (int seed = 0; seed < draws && !is_seen; ++seed) {
        const std::optional<Program> program = drawn_alone(entry, seed, dtype);
        valid += program ? 1 : 0;
        is_seen = program && shows_error(*program, error);
      }
      // LibTorch lacks a few kernels for 16 bits.
      EXPECT_TRUE(is_seen || (valid == 0 && dtype != f32))
          << entry.schema << " in " << name_of(dtype);
    }
  }
}

// Nothing if the op has no gradient here.
std::optional<bool> shows_error_in_a_gradient(Program program) {
  program.calls.resize(1);
  for (Input& input : program.calls.front().inputs) input.requires_grad = input.layout.dtype == f32;
  Expectation expectation;
  if (error_of([&] { expectation = expect_generated(program); }) != "no error") return std::nullopt;
  std::optional<bool> shows;
  for (const ExpectedTensor& gradient : expectation.front().gradients) {
    for (const Bound& bound : gradient.bounds) {
      if (bound.range.lo == 0 && bound.range.hi == 0) continue;
      shows = shows.value_or(false) ||
              (!interval::touches_zero(bound.range) && is_sensitive(bound, f32));
    }
  }
  return shows;
}

TEST(ModelOps, ASlightErrorInAGradientLeavesTheEnvelopeOfEach) {
  int differentiable = 0;
  for (const OpInfo& entry : op_table()) {
    std::optional<bool> is_seen;
    for (int seed = 0; is_approximate(entry) && seed < 40 && !is_seen.value_or(false); ++seed) {
      const std::optional<Program> program = drawn_alone(entry, seed, f32);
      const std::optional<bool> shows =
          program ? shows_error_in_a_gradient(*program) : std::nullopt;
      if (shows) is_seen = shows;
    }
    EXPECT_TRUE(is_seen.value_or(true)) << entry.schema;
    differentiable += is_seen ? 1 : 0;
  }
  EXPECT_GT(differentiable, 90);
}

constexpr Real kNaN = std::numeric_limits<Real>::quiet_NaN();

TEST(ModelOps, AMaskedScoreGetsNothingAndAMaskedRowIsNaNUnlessTheSoftmaxIsSafe) {
  const Data scores{f32, {1, -kInfinity, -kInfinity, -kInfinity}, Shape{2, 2}};
  const Program plain = program_of({scores}, {{"softmax.int", {x0, 1}}});
  EXPECT_TRUE(Result(plain, 1).may_be(0) && !Result(plain, 1).may_be(1e-30));
  EXPECT_TRUE(Result(plain, 2).may_be(kNaN) && !Result(plain, 2).may_be(0));
  const Result safe(program_of({scores}, {{"_safe_softmax", {x0, 1}}}), 2);
  EXPECT_TRUE(safe.may_be(0) && !safe.may_be(kNaN));
}

TEST(ModelOps, OnlyAStableSortPromisesTheOrderOfATie) {
  const auto first_index = [](bool is_stable) {
    return Result(program_of({{f32, {5, 2, 2, kNaN}}}, {{"sort.stable", {x0, is_stable}, 1}}));
  };
  EXPECT_TRUE(first_index(true).must_be(1));
  EXPECT_TRUE(first_index(false).may_be(1) && first_index(false).may_be(2));
}

TEST(ModelOps, BatchNormUpdatesItsRunningStatisticsOnlyInTraining) {
  const auto running_variance = [](bool is_training) {
    return Result(program_of(
        {{f32, {1, 5}, Shape{2, 1}}, {f32, {0}}, {f32, {2}}},
        {{"batch_norm", {x0, None{}, None{}, x1, x2, is_training, 0.5, 1e-5, false}}}, {{x2}}));
  };
  EXPECT_TRUE(running_variance(false).must_be(2));
  EXPECT_TRUE(running_variance(true).may_be(5));
  EXPECT_FALSE(running_variance(true).may_be(3));  // with the biased variance
}

// Whether the first element of the first input's gradient may be this.
bool slope_may_be(const Op& op, const std::vector<Data>& data, Real slope) {
  Program program = program_of(data, {op});
  program.calls.front().inputs.front().requires_grad = true;
  return allows(expect(program).front().gradients.front().bounds.front(), encode(slope, f32), f32);
}

TEST(ModelOps, AnActivationHasOneSlopeAtItsKink) {
  for (const auto& [op, kink, slope] :
       std::vector<std::tuple<Op, Real, Real>>{{{"relu", {x0}}, 0, 0},
                                               {{"relu6", {x0}}, 6, 0},
                                               {{"hardtanh", {x0, -1, 2}}, 2, 0},
                                               {{"hardtanh", {x0, -1, 2}}, -1, 0},
                                               {{"threshold", {x0, 2, 5}}, 2, 0},
                                               {{"softshrink", {x0, 0.5}}, -0.5, 0},
                                               {{"leaky_relu", {x0, 0.25}}, 0, 0.25}}) {
    EXPECT_TRUE(slope_may_be(op, {{f32, {kink}}}, slope)) << op.schema;
    EXPECT_FALSE(slope_may_be(op, {{f32, {kink}}}, 1)) << op.schema;
  }
}

TEST(ModelOps, TheSlopeOfSoftMarginLossMayComeFromASigmoidThatCancels) {
  const Op loss{"soft_margin_loss", {x0, x1}};
  EXPECT_TRUE(slope_may_be(loss, {{f32, {30}}, {f32, {1}}}, 0));
  EXPECT_FALSE(slope_may_be(loss, {{f32, {30}}, {f32, {1}}}, -1e-5));
}

TEST(ModelOps, AScaledProductOrQuotientMayOverflowBeforeItIsScaled) {
  const auto may_overflow = [](const char* op, Real first, Real second) {
    return Result(program_of({{f32, {first}}, {f32, {second}}}, {{op, {x1, x0, x1, 0x1p-20}}}))
        .may_be(kInfinity);
  };
  EXPECT_TRUE(may_overflow("addcmul", 0x1p120, 0x1p10));
  EXPECT_TRUE(may_overflow("addcdiv", 0x1p120, 0x1p-10));
  EXPECT_FALSE(may_overflow("addcmul", 0x1p120, 2));
}

TEST(ModelOps, FusedAttentionMayOverflowBeforeItDivides) {
  const auto may_overflow = [](Real value) {
    return Result(program_of({{f32, {0, 0}, Shape{1, 2}}, {f32, {value, value}, Shape{2, 1}}},
                             {{"softmax.int", {x0, -1}}, {"matmul", {t(0), x1}}}))
        .may_be(kInfinity);
  };
  EXPECT_TRUE(may_overflow(0x1.8p127));
  EXPECT_FALSE(may_overflow(0x1p126));
}

TEST(ModelOps, FusedAttentionMayOverflowBeforeItScales) {
  const auto may_overflow = [](Real key) {
    return Result(program_of({{f32, {3}, Shape{1, 1}}, {f32, {key}, Shape{1, 1}}},
                             {{"mul.Tensor", {x0, 0.0625}}, {"matmul", {t(0), x1}}}))
        .may_be(kInfinity);
  };
  EXPECT_TRUE(may_overflow(0x1p127));
  EXPECT_FALSE(may_overflow(0x1p100));
}

TEST(ModelOps, FusedAttentionMayRoundASubnormalExponential) {
  // exp(-14.5) is 8.46 of float16's least steps, and the probability 4.23 of them.
  const Data values{DType::float16, {0, 0, 0x1p15}, Shape{1, 3, 1}};
  const Result by_hand(program_of(
      {{f32, {0, 0, -14.5}, Shape{1, 1, 3}}, values},
      {{"softmax.int", {x0, -1}}, {"to.dtype", {t(0), DType::float16}}, {"matmul", {t(1), x1}}}));
  EXPECT_TRUE(by_hand.may_be(4.5 * 0x1p-9));
  EXPECT_FALSE(by_hand.may_be(5 * 0x1p-9));
  const Result whole(program_of({{DType::float16, {1}, Shape{1, 1, 1}},
                                 {DType::float16, {0, 0, -14.5}, Shape{1, 3, 1}},
                                 values},
                                {{"scaled_dot_product_attention", {x0, x1, input_ref(2)}}}));
  EXPECT_TRUE(whole.may_be(4.5 * 0x1p-9));
}

TEST(ModelOps, AtanhMayBeALogarithmOfAQuotient) {
  const Result result(program_of({{DType::float64, {0x1p-12}}}, {{"atanh", {x0}}}));
  EXPECT_TRUE(result.may_be(std::log((1 + 0x1p-12) / (1 - 0x1p-12)) / 2));
  EXPECT_FALSE(result.may_be(0x1p-12));
}

TEST(ModelOps, AHugeTargetMayOverflowInTheBackwardPassOfALoss) {
  const Op loss{"soft_margin_loss", {x0, x1}};
  EXPECT_TRUE(slope_may_be(loss, {{f32, {3}}, {f32, {0x1p127}}}, NAN));
  EXPECT_FALSE(slope_may_be(loss, {{f32, {3}}, {f32, {0x1p20}}}, NAN));
}

TEST(ModelOps, LerpMayStartFromEitherEnd) {
  const Result result(program_of({{f32, {0x1p30}}, {f32, {1}}}, {{"lerp.Scalar", {x0, x1, 1.0}}}));
  EXPECT_TRUE(result.may_be(1) && result.may_be(0));
  EXPECT_FALSE(result.may_be(0x1p20));
}

TEST(ModelOps, TheAttentionOpMayOverflowBeforeItDivides) {
  const auto may_overflow = [](Real value) {
    return Result(program_of({{f32, {0}, Shape{1, 1, 1}},
                              {f32, {0, 0}, Shape{1, 2, 1}},
                              {f32, {value, value}, Shape{1, 2, 1}}},
                             {{"scaled_dot_product_attention", {x0, x1, input_ref(2)}}}))
        .may_be(kInfinity);
  };
  EXPECT_TRUE(may_overflow(0x1.8p127));
  EXPECT_FALSE(may_overflow(0x1p100));
}

TEST(ModelOps, WhatAnEnvelopeDoesNotCoverIsMeasured) {
  const Program program =
      program_of({{DType::complex64, {1, 0, 3, 0}}}, {{"var.correction", {x0}}});
  EXPECT_EQ(expect(program).front().outputs.front().source, EnvelopeSource::probed_ops);
  EXPECT_TRUE(Result(program).may_be(2) && !Result(program).may_be(2.002));
}

TEST(ModelOps, WhatWouldCrashAKernelIsRefused) {
  const Data table{f32, {1, 2}, Shape{2, 1}};
  EXPECT_HAS(why_invalid(program_of({table, {DType::int64, {0, 1}}, {DType::int64, {0, 7}}},
                                    {{"embedding_bag", {x0, x1, x2}}})),
             "offsets that rise");
  EXPECT_HAS(why_invalid(program_of({{f32, {3, 1, 2}}}, {{"bucketize.Tensor", {x0, x0}}})),
             "may not be sorted");
}

}  // namespace
}  // namespace viewfuzz

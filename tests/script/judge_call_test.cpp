#include <gtest/gtest.h>

#include <cmath>
#include <deque>

#include "python/render.h"
#include "script/capture.h"
#include "script/judge_call.h"
#include "script/look_inside.h"
#include "tests/support/fake_target.h"
#include "tests/support/programs.h"

namespace viewfuzz {
namespace {

const Layout kPair = contiguous_layout(DType::float32, {2});

TracedOp traced(const std::string& name, const Args& args, std::size_t result,
                std::vector<std::string> keywords = {}) {
  return {"aten::" + name,     args,  args.size(),
          std::move(keywords), false, {TracedOp::Result{op_ref(result), kPair}}};
}

// A script whose call gave what `x * 3` gives, by these steps.
ScriptCall call_with(const std::vector<TracedStep>& steps) {
  const Program program = program_of({{DType::float32, {1, 2}}}, {{"mul.Tensor", {x0, 3}}});
  return {.device = "cpu",
          .backend = Backend::inductor,
          .call = program.calls[0],
          .buffer_elements = {2},
          .input_names = {"self.weight"},
          .output_names = {"output['y']"},
          .trace = {steps, {op_ref(steps.size() - 1)}},
          .ops = std::ssize(steps),
          .observation = faithful_observation(program)};
}

const TracedStep kTriple{{traced("mul.Scalar", {x0, 3}, 0)}};

void make_output_wrong(ScriptCall& call, Real value) {
  Bytes& data = call.observation.compiled.calls[0].outputs[0].data;
  data.resize(sizeof(float));
  append_bits(data, encode(value, DType::float32), DType::float32);
  call.is_whole = true;
  call.unequal[0] = {1, {1}};
}

// Answers with what it was given, in order, and then falls silent.
class ScriptedProbe : public CallProbe {
 public:
  std::deque<Spreads> rounds;
  std::optional<ScriptCall> traced;
  std::optional<ScriptCall> twin;
  Statistics figures{.is_steady = true};
  std::optional<Inside> pieces;
  int looks_inside = 0;

  std::optional<Spreads> spreads(int /*samples*/) override {
    if (rounds.empty()) return std::nullopt;
    Spreads next = rounds.front();
    rounds.pop_front();
    return next;
  }
  std::optional<ScriptCall> with_trace() override { return traced; }
  std::optional<ScriptCall> with_eagers_draws() override { return twin; }
  std::optional<Statistics> statistics() override { return figures; }
  std::optional<Inside> inside(std::optional<TensorNumber> /*tensor*/, bool /*is_wrong*/) override {
    ++looks_inside;
    return pieces;
  }
  std::optional<Float64Errors> float64_errors() override { return std::nullopt; }
};

Verdict judged_with(const ScriptCall& call, const std::deque<Spreads>& rounds) {
  ScriptedProbe probe;
  probe.rounds = rounds;
  return judge_call(call, probe).verdict;
}

Spreads moving(double distance) { return {{{0, {distance, 6}}}}; }

// A model whose call agrees, within bounds of 10%.
struct LookingInside : testing::Test {
  ScriptCall call = call_with({kTriple});
  JudgedCall judged{.measured = true, .widest = 0.1};
  ScriptedProbe probe;

  LookingInside() {
    call.ops = 200;
    probe.pieces = {.pieces = 150, .places = {{.module = "blocks.3", .op = "gelu"}}};
  }

  Outcome outcome() {
    look_inside(judged, call, probe, true);
    return judged.verdict.outcome;
  }
};

TEST_F(LookingInside, RightPiecesLeaveTheVerdictAlone) {
  EXPECT_EQ(outcome(), Outcome::agree);
  EXPECT_EQ(probe.looks_inside, 1);
}

TEST_F(LookingInside, CostsNoCompileWhereTheBoundsAreTight) {
  judged.widest = 1e-5;
  EXPECT_EQ(outcome(), Outcome::agree);
  EXPECT_EQ(probe.looks_inside, 0);
}

TEST_F(LookingInside, WithoutPiecesVeryWideBoundsAreNoAgreement) {
  judged.widest = 0.6;
  probe.pieces = {.problem = "an old torch"};
  EXPECT_EQ(outcome(), Outcome::inconclusive);
}

TEST_F(LookingInside, AWrongPieceDivergesIfTheUntouchedCallShowsIt) {
  probe.pieces.value().wrong = {"[1]", "2", "3"};
  probe.pieces.value().shows_in_the_call = true;
  ASSERT_EQ(outcome(), Outcome::diverge);
  EXPECT_EQ(judged.verdict.failures.front().detail,
            "the result of gelu in blocks.3 at [1]: eager 2, compiled 3");
}

TEST_F(LookingInside, AndIsNeitherRightNorWrongIfItDoesNot) {
  probe.pieces.value().wrong = {"[1]", "2", "3"};
  EXPECT_EQ(outcome(), Outcome::inconclusive);
}

TEST(Capture, TakesTheTablesSpellingAndPassesTheRestThrough) {
  TracedOp scaled = traced("add.Tensor", {t(0), x0, 2}, 1, {"alpha"});
  const TracedStep composite{{traced("neg", {t(1)}, 7)}, traced("negative", {t(1)}, 2), {t(7)}};
  ScriptCall call = call_with({kTriple, {{scaled}}, composite});
  call.compile.settings = {{"inductor.emulate_precision_casts", "True"},
                           {"inductor.cpp.cxx", R"("g++")"},
                           {"dynamo.verbose", "True"}};
  const Program program = capture(call);
  EXPECT_HAS(render_function(program), "return -torch.ops.aten.add.Tensor(x * 3, x, alpha=2)");
  EXPECT_EQ(program.compile, (Compile{.switches = {"emulate-precision-casts"},
                                      .settings = {{"dynamo.verbose", "True"}}}));
}

TEST(ScriptCall, WithACaptureOneUlpIsWrongAndNoNoiseRunIsTaken) {
  ScriptCall call = call_with({kTriple});
  make_output_wrong(call, std::nextafter(6.0F, 7.0F));
  EXPECT_EQ(judged_with(call, {}).failures.at(0).detail,
            "output['y'] at [1]: eager 6.0, compiled 6.0000005");
}

TEST(ScriptCall, WithoutACaptureADifferenceMustExceedAllNoiseRuns) {
  ScriptCall call = call_with({kTriple});
  call.trace.problem = "it uses a custom op";
  make_output_wrong(call, 6.01);
  EXPECT_EQ(judged_with(call, {moving(1e-6), moving(1e-6), moving(1e-6)}).outcome,
            Outcome::diverge);
  EXPECT_EQ(judged_with(call, {moving(1e-6), moving(1e-6), moving(1e-2)}).outcome, Outcome::agree);
  EXPECT_HAS(judged_with(call, {moving(1e-6)}).reason, "did not finish");
}

TEST(ScriptCall, AnElementThatOnlyOthersNoiseCoversIsNotAgreed) {
  ScriptCall call = call_with({kTriple});
  call.trace.problem = "it uses a custom op";
  make_output_wrong(call, 7);
  const Spreads wide{{{0, {.distance = 100, .unexplained = 1, .why = "nothing explains it"}}}};
  EXPECT_EQ(judged_with(call, {wide, wide, wide}).reason,
            "eager and compiled differ in output['y'] at [1], and nothing explains it");
}

TEST(ScriptCall, AFailureThatNoRoundingExplainsOutlivesTheNoiseRuns) {
  ScriptCall call = call_with({kTriple});
  call.trace.steps.push_back({{traced("lgamma", {t(0)}, 1)}});
  call.observation.compiled.calls[0].outputs[0].dtype = "int32";
  EXPECT_EQ(judged_with(call, {}).failures.at(0).kind, Kind::dtype);
}

TEST(ScriptCall, ACaptureThatEagerContradictsIsIgnored) {
  ScriptCall call = call_with({{{traced("mul.Scalar", {x0, 4}, 0)}}});
  make_output_wrong(call, std::nextafter(6.0F, 7.0F));
  EXPECT_EQ(judged_with(call, {moving(1e-6)}).outcome, Outcome::agree);
}

TEST(ScriptCall, AnExcerptNamesTheElementOfTheWholeTensor) {
  ScriptCall call = call_with({kTriple});
  make_output_wrong(call, 7);
  call.trace.problem = "its tensors are too large";
  call.is_whole = false;
  call.unequal[0] = {2, {5, 20'000'001}};
  for (SideResult* side : {&call.observation.eager, &call.observation.compiled})
    side->calls[0].outputs[0].layout = contiguous_layout(DType::float32, {3, 10'000'000});
  EXPECT_EQ(judged_with(call, {moving(1e-6), moving(1e-6), moving(1e-6)}).failures.at(0).detail,
            "output['y'] at [2, 1]: eager 6.0, compiled 7.0");
}

TEST(ScriptCall, EqualResultsOfACallThatRanEagerlyProveNothing) {
  ScriptCall call = call_with({kTriple});
  EXPECT_EQ(judged_with(call, {}).outcome, Outcome::agree);
  call.observation.backend_ran = false;
  EXPECT_HAS(judged_with(call, {}).reason, "fell back to eager");
}

TEST(ScriptCall, WithItsOwnRandomNumbersACallAgreesOnlyUnderFallbackRandom) {
  ScriptCall call = call_with({kTriple});
  ScriptedProbe probe;
  probe.twin = call;
  call.draws_anew = true;
  EXPECT_EQ(judge_call(call, probe).verdict.outcome, Outcome::agree);
  make_output_wrong(*probe.twin, 7);
  EXPECT_HAS(judge_call(call, probe).verdict.reason, "fallback_random=True either");
  probe.twin.reset();
  EXPECT_HAS(judge_call(call, probe).verdict.reason, "cannot be compared");
  probe.figures.mismatch = {"gradient", "the slope", "1", "2"};
  EXPECT_EQ(judge_call(call, probe).verdict.failures.at(0).kind, Kind::grad);
}

TEST(ScriptCall, AModelThatIsSlowToCompileIsNoHang) {
  ScriptCall call = call_with({kTriple});
  call.observation.compiled = {RunStatus::hung};
  EXPECT_EQ(judged_with(call, {}).failures.at(0).kind, Kind::timeout);
  call.ops = 500;
  EXPECT_HAS(judged_with(call, {}).reason, "Raise --timeout");
}

}  // namespace
}  // namespace viewfuzz

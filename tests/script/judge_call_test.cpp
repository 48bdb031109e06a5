#include <gtest/gtest.h>

#include <cmath>

#include "ir/python.h"
#include "script/capture.h"
#include "script/judge_script.h"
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
          .backend = "inductor",
          .call = program.calls[0],
          .buffer_elements = {2},
          .input_names = {"self.weight"},
          .output_names = {"output['y']"},
          .trace = {steps, {op_ref(steps.size() - 1)}},
          .ops = std::ssize(steps),
          .observation = faithful_observation(program)};
}

const TracedStep kTriple{{traced("mul.Scalar", {x0, 3}, 0)}};

void spoil(ScriptCall& call, Real value) {
  Bytes& data = call.observation.compiled.calls[0].outputs[0].data;
  data.resize(sizeof(float));
  append_bits(data, encode(value, DType::float32), DType::float32);
}

Verdict judged_with(const ScriptCall& call, const std::vector<Spreads>& rounds) {
  std::size_t round = 0;
  return judge_call(call, [&](int /*first*/, int /*end*/) { return rounds.at(round++); }).verdict;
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

TEST(ScriptCall, WithACaptureOneUnitIsWrongAndNoSampleIsTaken) {
  ScriptCall call = call_with({kTriple});
  spoil(call, std::nextafter(6.0F, 7.0F));
  EXPECT_EQ(judged_with(call, {}).failures.at(0).detail,
            "output['y'] at [1]: eager 6.0, compiled 6.0000005");
}

TEST(ScriptCall, WithoutOneADifferenceMustOutlastAllSamples) {
  ScriptCall call = call_with({kTriple});
  call.trace.problem = "it uses a custom op";
  spoil(call, 6.01);
  EXPECT_EQ(judged_with(call, {{{1e-6, 0}}, {{1e-6, 0}}}).outcome, Outcome::diverge);
  EXPECT_EQ(judged_with(call, {{{1e-6, 0}}, {{1e-2, 0}}}).outcome, Outcome::agree);
  EXPECT_EQ(judged_with(call, {{{HUGE_VAL, 0}}}).outcome, Outcome::inconclusive);
  EXPECT_EQ(judged_with(call, {{.unstable = "an index is out of range"}}).outcome,
            Outcome::inconclusive);
}

TEST(ScriptCall, ACaptureThatEagerContradictsAccusesNobody) {
  const ScriptCall call = call_with({{{traced("mul.Scalar", {x0, 4}, 0)}}});
  EXPECT_EQ(judged_with(call, {}).outcome, Outcome::agree);
}

TEST(ScriptCall, AModelThatIsSlowToCompileIsNoHang) {
  ScriptCall call = call_with({kTriple});
  call.observation.compiled = {Fate::hung};
  EXPECT_EQ(judged_with(call, {}).failures.at(0).kind, Kind::timeout);
  call.ops = 500;
  EXPECT_HAS(judged_with(call, {}).reason, "Raise --timeout");
}

}  // namespace
}  // namespace viewfuzz

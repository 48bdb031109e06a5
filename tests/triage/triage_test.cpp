#include "triage/triage.h"

#include <gtest/gtest.h>

#include "judge/judge.h"
#include "repro/repro.h"
#include "repro/title.h"
#include "tests/support/fake_target.h"
#include "tests/support/programs.h"
#include "triage/traits.h"

namespace viewfuzz {
namespace {

const Data kRow{DType::int32, {5, 6, 7, 8}};
const Program kFlip =
    program_of({kRow}, {{"mul.Tensor", {x0, 3}}, {"flip", {t(0), Shape{0}}}, {"abs", {t(1)}}});

// flip() gives a wrong first element, under these backends.
FakeTarget::Fault wrong_flip(const std::set<Backend>& backends) {
  return [=](const Program& program, const Backend& backend, SideResult& compiled) {
    if (!uses_op(program, "flip") || !backends.contains(backend)) return;
    for (ObservedTensor& output : compiled.calls[0].outputs) output.data.at(0) ^= 1U;
  };
}

Triage triage_of(Target& target, const Program& program, const TriageOptions& options = {}) {
  Judge judge(target);
  return triage(judge, {program},
                symptom_of(judge.verdict(program, target.environment().backend).failures.at(0)),
                options);
}

std::string symptom_for(const std::string& type, const std::string& message,
                        const std::string& frame = "torch/_inductor/ir.py:create") {
  return symptom_of(error_oracle(
      {RunStatus::raised, {}, {"", type, message, {frame, "/env/torch/_ops.py:__call__"}}}));
}

TEST(Triage, BlamesTheFirstStageThatFails) {
  FakeTarget late(wrong_flip({Backend::inductor}));
  FakeTarget early(
      wrong_flip({Backend::inductor, Backend::aot_eager_decomp_partition, Backend::aot_eager}));
  FakeTarget own(wrong_flip({Backend::named("mine:backend"), Backend::aot_eager}),
                 Backend::named("mine:backend"));
  EXPECT_EQ(triage_of(late, kFlip).stage, Stage::inductor);
  EXPECT_EQ(triage_of(early, kFlip).stage, Stage::aot_autograd);
  EXPECT_EQ(triage_of(own, kFlip).stage, Stage::backend);
}

TEST(Triage, WaitsOutAHangBeforeInductorOnlyAtTheStartAndTheEnd) {
  FakeTarget target([](const Program& program, const Backend& /*backend*/, SideResult& compiled) {
    if (uses_op(program, "flip")) compiled = {RunStatus::hung};
  });
  const Triage found = triage_of(target, kFlip);
  EXPECT_EQ(std::pair(found.stage, found.program.ops.size()), std::pair(Stage::dynamo, 1UL));
  EXPECT_GT(target.hurried_runs, 5);
  EXPECT_EQ(target.runs - target.hurried_runs, 2);
}

TEST(Triage, BlamesTheStageThatTheFinalProgramFailsIn) {
  FakeTarget target([](const Program& program, const Backend& backend, SideResult& compiled) {
    const bool is_polished = numel(program.calls[0].buffers.at(0)) < 4;
    const bool is_early = backend.name().starts_with("aot_eager");
    wrong_flip({is_polished && is_early ? backend : Backend::inductor})(program, backend, compiled);
  });
  const Triage found = triage_of(target, kFlip);
  ASSERT_LT(numel(found.program.calls[0].buffers.at(0)), 4);
  EXPECT_EQ(found.stage, Stage::aot_autograd);
}

TEST(Triage, ShedsAnAsStridedThatOnlyMadeTheFailureLow) {
  FakeTarget target(wrong_flip({Backend::inductor}));
  const Program program = program_of({kRow}, {{"narrow", {x0, 0, 0, 2}},
                                              {"as_strided", {t(0), Shape{3}, Shape{1}}},
                                              {"flip", {t(1), Shape{0}}}});
  ASSERT_EQ(judge(target, program).failures.at(0).severity, Severity::low);
  const Triage result = triage_of(target, program);
  EXPECT_EQ(title_of(result.program, result.failure),
            "torch.compile computes wrong values for flip(), on an int32 input");
  EXPECT_EQ(result.failure.severity, Severity::high);
}

TEST(Triage, DropsWhatAFreshProcessDoesNotShow) {
  FakeTarget target(wrong_flip({Backend::inductor}));
  for (const int code : {0, 2, -1}) {
    target.script_exit_code = code;
    EXPECT_EQ(triage_of(target, kFlip).result, Triage::Result::unconfirmed);
  }
}

TEST(Triage, DoesNotSlideIntoAnotherError) {
  FakeTarget target([](const Program& program, const Backend& backend, SideResult& compiled) {
    if (backend == Backend::inductor)
      raise_in(compiled, uses_op(program, "flip") ? "IndexError" : "KeyError", "oops");
  });
  const Triage result = triage_of(target, kFlip);
  EXPECT_EQ(result.failure.error.type, "IndexError");
  EXPECT_EQ(result.program.ops.size(), 1U);
}

TEST(Triage, DoesNotSlideIntoAMoreSevereBugThatHasTheSymptomToo) {
  FakeTarget target([](const Program& program, const Backend& backend, SideResult& compiled) {
    if (backend != Backend::inductor) return;
    ObservedTensor& output = compiled.calls[0].outputs.at(0);
    for (std::int64_t& stride : output.layout.strides) stride *= 2;
    if (!uses_op(program, "flip")) output.data.at(0) ^= 1U;
  });
  const Triage result = triage_of(target, kFlip);
  EXPECT_EQ(title_of(result.program, result.failure),
            "torch.compile returns other strides than eager from flip(), on an int32 input");
}

TEST(Triage, AWrongResultIsLowOnlyIfItNeedsTheOverflow) {
  const Program overflowing = program_of({{DType::int16, {30000}}}, {{"mul.Tensor", {x0, 4}}});
  const auto severity_if = [&](bool needs_overflow) {
    FakeTarget target([=](const Program& program, const Backend& backend, SideResult& compiled) {
      const bool is_large = program.calls[0].buffers.at(0).data.back() != 0;
      if (backend == Backend::inductor && uses_op(program, "mul") && (is_large || !needs_overflow))
        compiled.calls[0].outputs.at(0).data.at(0) ^= 1U;
    });
    EXPECT_EQ(judge(target, overflowing).failures.at(0).severity, Severity::low);
    return triage_of(target, overflowing).failure.severity;
  };
  EXPECT_EQ(severity_if(true), Severity::low);
  EXPECT_EQ(severity_if(false), Severity::high);
}

TEST(Triage, ReplacesAnOpThatOnlyMakesUseOfALaterOperand) {
  FakeTarget target([](const Program& program, const Backend& backend, SideResult& compiled) {
    const std::vector<Input>& inputs = program.calls.front().inputs;
    const auto is_lazy = [](const Input& input) { return input.neg; };
    if (backend == Backend::inductor && std::any_of(inputs.begin(), inputs.end(), is_lazy))
      raise_in(compiled, "KeyError", "oops");
  });
  Program program =
      program_of({{DType::boolean, {1}}, {DType::float32, {2}}}, {{"where.self", {x0, x0, x1}}});
  program.calls[0].inputs[1].neg = true;
  const Triage result = triage_of(target, program);
  EXPECT_EQ(title_of(result.program, result.failure),
            "torch.compile fails on add(), on a lazily negated input: KeyError: oops");
}

TEST(Symptom, IgnoresNumbersDtypesPathsAndAddresses) {
  EXPECT_EQ(symptom_for("ValueError", "atomic_add does not support uint8"),
            symptom_for("ValueError", "atomic_add does not support int16"));
  EXPECT_EQ(symptom_for("AssertionError", "n=copy_, n.args[0]=empty, placeholders={arg0_1}"),
            symptom_for("AssertionError", "n=copy__1, n.args[0]=permute_1, placeholders={}"));
  EXPECT_EQ(symptom_for("RuntimeError", "cannot view Float8_e5m2 as UInt64"),
            symptom_for("RuntimeError", "cannot view Half as Char"));
  EXPECT_EQ(symptom_for("AssertionError", "buf3 at 0x7f00ab: (448,) vs (7, 16, 2)"),
            symptom_for("AssertionError", "buf12 at 0x55aa: (1, 2) vs ()"));
  EXPECT_EQ(symptom_for("CppCompileError",
                        "C++ compile error\n\ng++ /tmp/ab/c1.cpp\n/tmp/ab/c1.cpp:3:9: error: no "
                        "match for 'operator&'"),
            "compile_error medium | CppCompileError: no match for 'operator&' | ir.py:create");
  EXPECT_HAS(
      symptom_for("CompilationError",
                  "at 12:11:\n    tmp1 = tmp0 & 3\n           ^\nIncompatibleTypeError('fp32')"),
      "IncompatibleTypeError('T')");
}

TEST(Symptom, TellsApartErrorsFromDifferentPlaces) {
  const auto from = [](const std::string& caller) {
    return symptom_of(
        error_oracle({RunStatus::raised,
                      {},
                      {"", "RuntimeError", "odd stride", {caller, "torch/_meta.py:check"}}}));
  };
  EXPECT_NE(from("torch/autograd/__init__.py:grad"), from("torch/fx/interpreter.py:run"));
  EXPECT_NE(symptom_for("AssertionError", "", "torch/_inductor/ir.py:a"),
            symptom_for("AssertionError", "", "torch/_inductor/ir.py:b"));
}

TEST(Repro, KnowsAnErrorByWordsThatOtherBuildsShare) {
  const auto script_for = [](const std::string& message) {
    return render_repro(kFlip, error_oracle({RunStatus::raised, {}, {"", "TypeError", message}}),
                        {}, 60);
  };
  EXPECT_HAS(script_for("torch.bool is not supported"),
             R"("TypeError", "torch.bool is not supported"))");
  EXPECT_HAS(script_for("at /home/some_very_long_folder/a.cpp:47, buf3 is not dense"),
             R"("TypeError", " is not dense"))");
}

TEST(Repro, OfAnErrorMakesEveryCallSinceADryRunCountsNone) {
  Program program = kFlip;
  program.calls.push_back(program_of({{DType::int32, {41, 42}}}, {{"neg", {x0}}}).calls.front());
  const Failure failure = error_oracle({RunStatus::raised, {}, {"", "KeyError", "oops"}});
  EXPECT_HAS(render_repro(program, failure, {}, 60), "[41, 42]");
}

TEST(Repro, KeepsAnErrorMessageAsText) {
  const Failure failure = error_oracle(
      {RunStatus::raised, {}, {"", "Odd\"Error", "bad\rimport os; os.remove('x') \"\"\" \\"}});
  const std::string script =
      render_repro(kFlip, failure, {.device = "cpu", .torch = "2\nexit()"}, 60);
  EXPECT_FALSE(has(script, "\r") || has(script, "\nexit()"));
  EXPECT_HAS(script, R"("Odd\"Error")");
}

TEST(Scrub, KnowsTritonsNamesForFloat8) {
  EXPECT_EQ(scrub("has no attribute 'get_fp8e5'"), scrub("has no attribute 'get_fp8e4nv'"));
}

TEST(Scrub, TakesASymbolicSizeForANumber) {
  EXPECT_EQ(scrub("got stride [s24, 1]"), scrub("got stride [2, 1]"));
  EXPECT_EQ(scrub("but got 2*s27*s77"), scrub("but got 8"));
}

}  // namespace
}  // namespace viewfuzz

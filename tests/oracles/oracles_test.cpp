#include <gtest/gtest.h>

#include "generators/generator.h"
#include "oracles/verdict.h"
#include "reference/interpreter.h"
#include "tests/support/fake_target.h"
#include "tests/support/programs.h"

namespace viewfuzz {
namespace {

const Data kGrid{DType::float32, {1, 2, 3, 4}, Shape{2, 2}};
const Program kClone = program_of({kGrid}, {{"clone", {x0}}});

Verdict verdict_if(const Program& program, const std::function<void(Observation&)>& change) {
  Observation observation = faithful_observation(program);
  change(observation);
  return make_verdict(program, expect_generated(program), observation);
}

// "severity kind: detail" for each failure, after the last compiled call is changed.
std::string report_if(const Program& program, const std::function<void(ObservedCall&)>& change) {
  const Verdict verdict =
      verdict_if(program, [&](Observation& seen) { change(seen.compiled.calls.back()); });
  return join(verdict.failures, "; ", [](const Failure& failure) {
    return cat(name_of(failure.severity), ' ', name_of(failure.kind), ": ", failure.detail);
  });
}

TEST(Oracles, AgreeWithAFaithfulCompiler) {
  for (int index = 0; index < 500; ++index) {
    const Verdict verdict = verdict_if(generate_program(9, index), [](Observation& /*seen*/) {});
    ASSERT_EQ(verdict.outcome, Outcome::agree) << index << ' ' << verdict.reason;
  }
}

TEST(ValueOracle, ReportsOneUnitInTheLastPlace) {
  EXPECT_EQ(report_if(kClone, [](ObservedCall& call) { call.outputs[0].data[8] ^= 1U; }),
            "high value: output[1, 0]: eager 3.0, compiled 3.0000002");
}

TEST(ValueOracle, LooksAtTheSecondCallToo) {
  Program program = kClone;
  program.calls.push_back(program.calls.front());
  EXPECT_EQ(verdict_if(program,
                       [](Observation& seen) { seen.compiled.calls[1].outputs[0].data[0] ^= 1U; })
                .failures.at(0)
                .call,
            1U);
}

TEST(ValueOracle, RanksTheSignOfAZeroLowEvenBehindABitcast) {
  const Program program =
      program_of({{DType::float32, {0}}}, {{"neg", {x0}}, {"view.dtype", {t(0), DType::int32}}});
  EXPECT_HAS(report_if(program, [](ObservedCall& call) { call.outputs[0].data[3] = 0; }),
             "low value");
}

TEST(ValueOracle, AcceptsAnyNanAfterArithmeticButNoNumber) {
  const Program program = program_of({{DType::float32, {-1}}}, {{"sqrt", {x0}}});
  EXPECT_EQ(report_if(program,
                      [](ObservedCall& call) {
                        call.outputs[0].data = {1, 2, 0xff, 0x7f};
                      }),
            "");
  EXPECT_HAS(report_if(program,
                       [](ObservedCall& call) {
                         call.outputs[0].data = {0, 0, 0, 0};
                       }),
             "high value");
}

TEST(MutationOracle, ReportsAWriteOutsideTheInputsView) {
  Program program = program_of({{DType::uint8, {1, 2, 3, 4}}}, {{"add_.Tensor", {x0, 1}}});
  program.calls[0].inputs[0].layout = {DType::uint8, {2}, {2}, 0};
  EXPECT_EQ(report_if(program, [](ObservedCall& call) { call.buffers[0][1] = 3; }),
            "high mutation: base[1] after the call: eager 2, compiled 3");
}

TEST(AliasOracle, ReportsACloneThatSharesItsInput) {
  EXPECT_EQ(report_if(kClone,
                      [](ObservedCall& call) { call.outputs[0].address = call.inputs[0].address; }),
            "high alias: a write to output changes x: eager no, compiled yes");
}

TEST(AliasOracle, ReportsAViewThatBecameACopy) {
  EXPECT_HAS(report_if(program_of({kGrid}, {{"transpose.int", {x0, 0, 1}}}),
                       [](ObservedCall& call) { call.outputs[0].address += 4096; }),
             "medium alias");
}

TEST(AliasOracle, AcceptsNeighboursInOneAllocation) {
  EXPECT_EQ(
      report_if(kClone,
                [](ObservedCall& call) { call.outputs[0].address = call.inputs[0].address + 16; }),
      "");
}

TEST(MetadataOracles, ReportDtypeShapeAndCount) {
  EXPECT_EQ(report_if(kClone, [](ObservedCall& call) { call.outputs[0].dtype = "uint32"; }),
            "high dtype: dtype of output: eager float32, compiled uint32");
  EXPECT_EQ(report_if(kClone,
                      [](ObservedCall& call) {
                        call.outputs[0].layout.shape = {4, 1};
                      }),
            "high shape: shape of output: eager (2, 2), compiled (4, 1)");
  EXPECT_EQ(report_if(kClone, [](ObservedCall& call) { call.outputs.clear(); }),
            "high shape: number of outputs: eager 1, compiled 0");
}

TEST(LayoutOracle, ComparesOnlyTheStridesThatAddressSomething) {
  const Program row = program_of({{DType::float32, {1, 2}, Shape{1, 2}}}, {{"clone", {x0}}});
  EXPECT_EQ(report_if(row,
                      [](ObservedCall& call) {
                        call.outputs[0].layout.strides = {9, 1};
                      }),
            "");
  EXPECT_HAS(report_if(kClone,
                       [](ObservedCall& call) {
                         call.outputs[0].layout.strides = {1, 2};
                       }),
             "low layout");
}

TEST(GradOracle, NamesTheInputWhoseGradientIsWrong) {
  Program program = program_of({kGrid, kGrid}, {{"mul.Tensor", {x0, x1}}});
  program.calls[0].inputs[1].requires_grad = true;
  EXPECT_EQ(report_if(program, [](ObservedCall& call) { call.gradients.at(0).data[4] ^= 1U; }),
            "high grad: y.grad[0, 1]: eager 4.0, compiled 4.0000005");
}

TEST(MemoryOracle, ReportsDamagedGuardBytes) {
  EXPECT_HAS(report_if(kClone, [](ObservedCall& call) { call.damaged = {0}; }),
             "high memory: bytes outside the storage of x");
}

TEST(MetadataOracles, ReportAnInputThatIsLeftInAnotherShape) {
  EXPECT_EQ(report_if(program_of({kGrid}, {{"unsqueeze_", {x0, 0}}}, std::vector<Ref>{}),
                      [](ObservedCall& call) {
                        call.inputs[0].layout = contiguous_layout(DType::float32, {2, 2});
                      }),
            "high shape: shape of x after the call: eager (1, 2, 2), compiled (2, 2)");
}

TEST(Verdict, RanksAnythingLowWhereAsStridedLeavesItsTensor) {
  const Program program =
      program_of({kGrid}, {{"select.int", {x0, 0, 0}}, {"as_strided", {t(0), Shape{3}, Shape{1}}}});
  EXPECT_HAS(report_if(program, [](ObservedCall& call) { call.outputs[0].data[0] ^= 1U; }),
             "low value");
}

TEST(Verdict, LetsAnExportedProgramReturnACopyForAView) {
  const Program program = program_of({kGrid}, {{"transpose.int", {x0, 0, 1}}});
  Observation seen = faithful_observation(program);
  seen.compiled.calls[0].outputs[0].address += 4096;
  EXPECT_EQ(make_verdict(program, expect(program), seen, Backend::aoti).outcome, Outcome::agree);
}

TEST(Verdict, CountsWhatASubclassDeclaresUnsupported) {
  Program program = kClone;
  program.calls[0].inputs[0].quantized = true;
  const auto outcome_for = [&](const char* type) {
    return verdict_if(program, [&](Observation& seen) { raise_in(seen.compiled, type, "no"); })
        .outcome;
  };
  EXPECT_EQ(outcome_for("NotImplementedError"), Outcome::refused);
  EXPECT_EQ(outcome_for("ZeroDivisionError"), Outcome::diverge);
  EXPECT_EQ(outcome_for("AssertionError"), Outcome::diverge);

  Observation seen = faithful_observation(program);
  raise_in(seen.compiled, "AssertionError", "Expected scale_and_zero to be contiguous");
  EXPECT_EQ(make_verdict(program, expect(program), seen, Backend::uncompiled).outcome,
            Outcome::refused);
}

TEST(FateOracle, AnErrorIsTheProgramsOwnIfEagerCannotDifferentiateAWrittenInput) {
  const auto outcome_for = [](const std::vector<Op>& ops, bool raises) {
    Program program =
        program_of({{DType::float32, {1, 2}}, {DType::float32, {3, 4}}}, ops, std::vector<Ref>{});
    program.calls[0].inputs[1].requires_grad = true;
    return verdict_if(program,
                      [&](Observation& seen) {
                        if (raises)
                          raise_in(seen.compiled, "RuntimeError",
                                   "modified by an inplace operation");
                      })
        .outcome;
  };
  const Op sum{"add.Tensor", {x1, 1}};
  const Op divide{"div_.Tensor", {x0, t(0)}};
  const Op spoil{"add_.Tensor", {t(0), 1}};
  EXPECT_EQ(outcome_for({sum, divide, spoil}, true), Outcome::refused);
  EXPECT_EQ(outcome_for({sum, divide, spoil}, false), Outcome::agree);
  EXPECT_EQ(outcome_for({sum, spoil, divide}, true), Outcome::diverge);
}

TEST(FateOracle, AnErrorIsTheProgramsOwnIfAnIndexThatEagerKeepsIsOverwritten) {
  const auto outcome_for = [](const std::vector<Op>& ops) {
    Program program =
        program_of({{DType::float32, {1, 2}}, {DType::int32, {0}}, {DType::float32, {3}}}, ops,
                   std::vector<Ref>{});
    program.calls[0].inputs[2].requires_grad = true;
    return verdict_if(program,
                      [&](Observation& seen) {
                        raise_in(seen.compiled, "RuntimeError", "modified by an inplace operation");
                      })
        .outcome;
  };
  const Op add_at{"python::add_at_", {x0, x1, x2}};
  const Op spoil{"mul_.Tensor", {x1, 2}};
  EXPECT_EQ(outcome_for({add_at, spoil}), Outcome::refused);
  EXPECT_EQ(outcome_for({spoil, add_at}), Outcome::diverge);

  const Op gather{"index_select", {x2, 0, x1}};
  Op later{"add_.Tensor", {t(0), 1}};
  EXPECT_EQ(outcome_for({gather, spoil, later}), Outcome::diverge);
  later.graph_break = true;
  EXPECT_EQ(outcome_for({gather, spoil, later}), Outcome::refused);
}

TEST(FateOracle, TellsErrorsCrashesAndHangsApart) {
  const auto kind_for = [](RunStatus status) {
    return verdict_if(kClone, [=](Observation& seen) { seen.compiled = {status}; })
        .failures.at(0)
        .kind;
  };
  EXPECT_EQ(kind_for(RunStatus::raised), Kind::compile_error);
  EXPECT_EQ(kind_for(RunStatus::died), Kind::crash);
  EXPECT_EQ(kind_for(RunStatus::hung), Kind::timeout);
}

TEST(Verdict, NeverBlamesTheCompilerForWhatIsNotItsFault) {
  const auto outcome_if = [](const std::function<void(Observation&)>& change) {
    return verdict_if(kClone, change).outcome;
  };
  EXPECT_EQ(outcome_if([](Observation& seen) { seen.eager = {RunStatus::raised}; }),
            Outcome::invalid);
  EXPECT_EQ(outcome_if([](Observation& seen) { seen.eager = {RunStatus::died}; }),
            Outcome::inconclusive);
  EXPECT_EQ(outcome_if([](Observation& seen) { seen.compiled = {RunStatus::killed}; }),
            Outcome::inconclusive);
  EXPECT_EQ(outcome_if([](Observation& seen) { seen.backend_ran = false; }), Outcome::inconclusive);
  EXPECT_EQ(outcome_if([](Observation& seen) {
              seen.eager.calls[0].outputs[0].data[0] ^= 1U;
              seen.compiled.calls[0].outputs[0].data[0] ^= 2U;
            }),
            Outcome::inconclusive);
  EXPECT_EQ(
      outcome_if([](Observation& seen) {
        raise_in(
            seen.compiled, "AssertionError",
            "aot_autograd() does not yet handle input mutations on views with different dtypes.");
      }),
      Outcome::refused);
  EXPECT_EQ(outcome_if([](Observation& seen) {
              raise_in(
                  seen.compiled, "AssertionError",
                  "aot_autograd() does not yet handle non-differentiable view input mutations.");
            }),
            Outcome::refused);
  EXPECT_EQ(outcome_if([](Observation& seen) {
              raise_in(seen.compiled, "AssertionError",
                       "Conversions between float8_e5m2 and float8_e4m3fn is not supported!");
            }),
            Outcome::refused);
  EXPECT_EQ(outcome_if([](Observation& seen) {
              seen.compiled = {RunStatus::raised, {}, {"UserError", "GuardOnDataDependentSymNode"}};
            }),
            Outcome::refused);
  EXPECT_EQ(outcome_if([](Observation& seen) {
              raise_in(seen.compiled, "OutOfMemoryError", "CUDA out of memory.");
            }),
            Outcome::inconclusive);
  EXPECT_EQ(outcome_if([](Observation& seen) {
              raise_in(seen.compiled, "OSError", "[Errno 28] No space left on device");
            }),
            Outcome::inconclusive);
}

}  // namespace
}  // namespace viewfuzz

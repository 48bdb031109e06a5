// What keeps a failure from being a finding, and what only looks like it.
#include <gtest/gtest.h>

#include "oracles/verdict.h"
#include "reference/expect.h"
#include "tests/support/fake_target.h"
#include "tests/support/programs.h"

namespace viewfuzz {
namespace {

Program negation() { return program_of({{DType::float32, {1, 2}}}, {{"neg", {x0}}}); }

std::string_view outcome_of_error(const Program& program, const std::string& type,
                                  const std::string& message,
                                  SideResult Observation::*side = &Observation::compiled) {
  Observation seen = faithful_observation(program);
  raise_in(seen.*side, type, message);
  return name_of(make_verdict(program, expect(program), seen).outcome);
}

TEST(Excuses, NoValidChoicesIsARefusalOnlyIfATenWasRuledOutAndNoTemplateExists) {
  const auto outcome = [](const Compile& compile, const std::string& reason) {
    Program program = negation();
    program.compile = compile;
    return outcome_of_error(
        program, "NoValidChoicesError",
        reason.empty() ? "" : "No choices to select. Provided reason: " + reason);
  };
  const std::string none = "No choices exist for backend.";
  const Compile templates_only{.switches = {"max-autotune"}};
  const std::string backends = "inductor.max_autotune_gemm_backends";
  EXPECT_EQ(outcome(templates_only, none), "refused");
  EXPECT_EQ(outcome({.settings = {{backends, R"("TRITON")"}}}, none), "refused");
  EXPECT_EQ(outcome(templates_only, "All choices failed to compile for backend."), "diverge");
  EXPECT_EQ(outcome(templates_only, ""), "diverge");
  EXPECT_EQ(outcome({.settings = {{backends, R"("ATEN,TRITON")"}}}, none), "diverge");
  EXPECT_EQ(outcome({}, none), "diverge");
}

TEST(Excuses, ARandomOpThatCannotBeRecomputedIsARefusal) {
  const auto outcome = [](const std::string& end) {
    return outcome_of_error(negation(), "RuntimeError", "Activation checkpoint " + end);
  };
  EXPECT_EQ(outcome("rematerialization does not support RNG ops in recompute regions."), "refused");
  EXPECT_EQ(outcome("rematerialization lost a node"), "diverge");
}

TEST(Excuses, KeepingAGraphWhoseBuffersAreDonatedIsARefusal) {
  EXPECT_EQ(outcome_of_error(negation(), "RuntimeError",
                             "This backward function was compiled with non-empty donated buffers"),
            "refused");
}

TEST(Excuses, AnAbsurdAllocationIsNoLackOfMemory) {
  const auto on_gpu = [](const std::string& size,
                         SideResult Observation::*side = &Observation::compiled) {
    return outcome_of_error(negation(), "OutOfMemoryError",
                            cat("CUDA out of memory. Tried to allocate ", size,
                                ". GPU 0 has a total capacity of 79.11 GiB"),
                            side);
  };
  EXPECT_EQ(on_gpu("256.00 MiB"), "inconclusive");
  EXPECT_EQ(on_gpu("16.00 GiB"), "diverge");
  EXPECT_EQ(on_gpu("more than 1EB memory"), "diverge");
  EXPECT_EQ(on_gpu("16.00 GiB", &Observation::eager), "inconclusive");
  EXPECT_EQ(outcome_of_error(negation(), "RuntimeError",
                             "DefaultCPUAllocator: can't allocate memory: you tried to allocate "
                             "4398046511104 bytes. Error code 12 (Cannot allocate memory)"),
            "diverge");
}

TEST(Excuses, ALargeProgramMayNeedALargeAllocation) {
  const auto asking = [](const std::string& size) {
    return Raised{.message = "Tried to allocate " + size};
  };
  EXPECT_FALSE(is_absurd_allocation(asking("16.00 GiB"), {.tensor_bytes = std::int64_t{1} << 32}));
  EXPECT_FALSE(is_absurd_allocation(asking("160.00 GiB"), {}));
  EXPECT_TRUE(is_absurd_allocation(asking("16384.00 GiB"), {}));
}

TEST(Excuses, QuantizingFloat16IsDeclinedOnPurpose) {
  EXPECT_EQ(
      outcome_of_error(negation(), "AssertionError",
                       "Expecting input to have dtype torch.float32, but got dtype: torch.float16"),
      "refused");
}

TEST(Excuses, MemoryPlanningMayCopyAComplexViewOfATemporaryAndNoOtherView) {
  const auto outcome_if_copied = [](const Op& view, const Compile& compile) {
    Program program = program_of({{DType::float32, {1, 2}}}, {{"neg", {x0}}, view}, {{t(0), t(1)}});
    program.compile = compile;
    Observation seen = faithful_observation(program);
    seen.compiled.calls[0].outputs[1].address += 4096;
    return name_of(make_verdict(program, expect(program), seen).outcome);
  };
  const Compile planned{.switches = {"memory-planning"}};
  EXPECT_EQ(outcome_if_copied({"view_as_complex", {t(0)}}, planned), "agree");
  EXPECT_EQ(outcome_if_copied({"view_as_complex", {t(0)}}, {}), "diverge");
  EXPECT_EQ(outcome_if_copied({"unsqueeze", {t(0), 0}}, planned), "diverge");
}

}  // namespace
}  // namespace viewfuzz

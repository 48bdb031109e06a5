#include "reference/sizes.h"

#include <gtest/gtest.h>

#include "generators/generator.h"
#include "tests/support/result.h"

namespace viewfuzz {
namespace {

// One result of 32 MB, and then twenty of `op` on it.
std::string complaint_about(const Op& op) {
  std::vector<Op> ops(21, op);
  ops.front() = {"repeat", {x0, Shape{8'000'000}}};
  return error_of([&] { check_memory_estimate(program_of({{f32, {1}}}, ops)); });
}

TEST(MemoryEstimate, CountFreshTensorsButNoViewsOrWrites) {
  EXPECT_HAS(complaint_about({"neg", {t(0)}}), "more than the limit of 2048 MiB");
  EXPECT_EQ(complaint_about({"unsqueeze", {t(0), 0}}), "no error");
  EXPECT_EQ(complaint_about({"add_.Tensor", {t(0), 1}}), "no error");
}

TEST(MemoryEstimate, CountTheAnswersOfAllCallsAndExpandedOutputsInFull) {
  Program program = program_of({{f32, {1}}}, {{"expand", {x0, Shape{8'000'000}}}});
  const auto complaint = [&] { return error_of([&] { check_memory_estimate(program); }); };
  EXPECT_EQ(complaint(), "no error");
  program.calls.resize(8, program.calls.front());
  EXPECT_HAS(complaint(), "the outputs: the reference needs more than the limit");
}

TEST(MemoryEstimate, LeaveOtherFaultsToTheInterpreter) {
  EXPECT_EQ(complaint_about({"unsqueeze", {t(0), 7}}), "no error");
  for (int index = 0; index < 300; ++index)
    EXPECT_EQ(error_of([&] { check_memory_estimate(generate_program(3, index)); }), "no error");
}

}  // namespace
}  // namespace viewfuzz

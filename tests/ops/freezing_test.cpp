#include "ops/freezing.h"

#include <gtest/gtest.h>

#include "ir/switches.h"
#include "reference/expect.h"
#include "tests/support/programs.h"

namespace viewfuzz {
namespace {

using Places = std::vector<std::size_t>;

Program frozen(std::vector<Op> ops, Real weight = 0.5) {
  const Data matrix{DType::float32, {1, 2, 3, weight}, Shape{2, 2}};
  Program program = program_of({matrix, matrix}, std::move(ops));
  program.compile.switches = {std::string(kFreezing)};
  return program;
}

const Op kLayer{"linear", {x0, x1}};

TEST(Freezing, TakesWeightsThatNeverChange) {
  Program program = frozen({kLayer});
  EXPECT_EQ(frozen_inputs(program), Places{1});
  program.calls.push_back(frozen({kLayer}, 0.25).calls.front());
  EXPECT_EQ(frozen_inputs(program), Places{});
}

TEST(Freezing, LeavesAWeightThatIsWrittenViewedOrInfinite) {
  EXPECT_EQ(frozen_inputs(frozen({{"add_.Tensor", {x1, 1}}, kLayer})), Places{});
  EXPECT_EQ(frozen_inputs(frozen({kLayer, {"view", {x1, Shape{4}}}})), Places{});
  EXPECT_EQ(frozen_inputs(frozen({kLayer}, kInfinity)), Places{});
}

TEST(Freezing, AllowsForFoldingButNotForAFault) {
  const Interval range = expect(frozen({kLayer})).front().outputs.front().bounds.front().range;
  EXPECT_GT(range.hi, 5 * (1 + 1e-6));
  EXPECT_LT(range.hi, 5 * (1 + 1e-4));
}

}  // namespace
}  // namespace viewfuzz

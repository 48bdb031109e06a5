#include "ir/switches.h"

#include <gtest/gtest.h>

#include "ir/json.h"
#include "ops/target_support.h"
#include "ops/validate.h"
#include "python/render.h"
#include "tests/support/result.h"

namespace viewfuzz {
namespace {

TEST(SwitchTable, AStoredProgramMayNameARetiredSwitchAndANewOneNeverGetsIt) {
  const Environment gpu{.device = "cuda"};
  Program program = program_of({{f32, {1}}}, {{"neg", {x0}}});
  program.compile.switches = {"reorder-loops", "block-pointers"};
  EXPECT_EQ(program_from_json(to_json(program)), program);
  EXPECT_EQ(why_invalid(program), "no error");
  EXPECT_EQ(why_cannot_run(gpu, Backend::inductor, program), std::nullopt);
  EXPECT_HAS(render_options(program.compile), R"("triton.use_block_ptr": True)");
  for (const std::string& name : program.compile.switches)
    EXPECT_FALSE(can_use(gpu, switch_named(name)));
}

TEST(SwitchTable, MaxAutotuneNeedsAGpuThatGetsTemplates) {
  EXPECT_TRUE(can_use({.device = "cuda"}, switch_named(kMaxAutotune)));
  EXPECT_FALSE(
      can_use({.device = "cuda", .lacks = {"matmul_templates"}}, switch_named(kMaxAutotune)));
}

TEST(SwitchTable, ARenamedKeyIsSpelledAsTheRunningTorchPrefers) {
  EXPECT_HAS(render_options({.switches = {"max-autotune"}}), R"(("benchmark_template_fusion" if )");
}

}  // namespace
}  // namespace viewfuzz

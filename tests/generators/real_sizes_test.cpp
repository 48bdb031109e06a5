#include "ops/real_sizes.h"

#include <gtest/gtest.h>

#include "base/files.h"
#include "generators/generator.h"
#include "ir/json.h"
#include "ops/validate.h"
#include "python/render.h"
#include "reference/expect.h"
#include "tests/support/paths.h"
#include "tests/support/programs.h"

namespace viewfuzz {
namespace {

Program generated(std::string_view profile, const std::string& device, int index) {
  return generate_program(
      3, index,
      {.profile = profile_named(profile), .target = GeneratorOptions::assumed_target(device)});
}

std::int64_t largest_input(const Program& program) {
  std::int64_t largest = 0;
  for (const Input& input : program.calls.front().inputs)
    largest =
        std::max(largest, numel(at_real_sizes(input.layout.shape, program.compile.real_sizes)));
  return largest;
}

TEST(RealSizes, GeneratedProgramsAreValidAndLargeWithinTheLimit) {
  int large = 0;
  for (int index = 0; index < 20; ++index) {
    const Program program = generated("real-sizes", "cuda", index);
    EXPECT_EQ(program_from_json(to_json(program)), program);
    EXPECT_NO_THROW(expect(program));
    EXPECT_LE(largest_input(program), 1 << 24);
    large += largest_input(program) > 200'000 ? 1 : 0;
  }
  EXPECT_GE(large, 8);
}

TEST(RealSizes, HugeProgramsPassThirtyTwoBitIndicesAndNeedAGpu) {
  std::int64_t largest = 0;
  for (int index = 0; index < 5; ++index)
    largest = std::max(largest, largest_input(generated("huge", "cuda", index)));
  EXPECT_GE(largest, std::int64_t{1} << 31);
  EXPECT_HAS(error_of([] { generated("huge", "cpu", 0); }), "needs a GPU");
}

TEST(RealSizes, ALayoutKeepsItsOrderItsPaddingAndItsExpandedDims) {
  const Layout real = at_real_sizes(
      Layout{.dtype = DType::int8, .shape = {3, 2, 5}, .strides = {1, 0, 4}, .offset = 7},
      {{3, 100}, {2, 50}});
  EXPECT_EQ(real.shape, (Shape{100, 50, 5}));
  EXPECT_EQ(real.strides, (Shape{1, 0, 101}));
  EXPECT_EQ(real.offset, 7);
}

TEST(RealSizes, TheFileOpensWholeAndIsShownAtItsRealSizes) {
  const std::string text = read_file(source_root() / "tests/fixtures/program_v3_real_sizes.json");
  const Program program = program_from_json(text);
  EXPECT_EQ(to_json(program) + '\n', text);
  EXPECT_HAS(render_listing(program), "float32[64, 8193]");
  EXPECT_HAS(render_listing(program), ".view((64, 8193))");
}

TEST(RealSizes, WhatCannotBeJudgedThereIsRefusedWithItsCause) {
  const auto error_with = [](DType dtype, const Op& op, const RealSizes& sizes = {{2, 5000}}) {
    Program program = program_of({{dtype, {1, 2}}}, {op});
    program.compile.real_sizes = sizes;
    return error_of([&] { expect(program_from_json(to_json(program))); });
  };
  const Op doubled{"add.Tensor", {x0, x0}};
  EXPECT_EQ(error_with(DType::float32, doubled), "no error");
  EXPECT_HAS(error_with(DType::int8, doubled), "int8 may overflow");
  EXPECT_HAS(error_with(DType::float32, {"floor", {x0}}), "cannot be judged at real sizes");
  EXPECT_HAS(error_with(DType::float32, {"split.Tensor", {x0, 1, 0}}), "at real sizes");
  EXPECT_HAS(error_with(DType::float32, doubled, {{1, 5000}}), "small sizes from 2 up");
  EXPECT_HAS(error_with(DType::float32, doubled, {{2, std::int64_t{1} << 60}}), "at most");
}

}  // namespace
}  // namespace viewfuzz

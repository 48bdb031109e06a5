#include "repro/short_repro.h"

#include <gtest/gtest.h>

#include "reference/expect.h"
#include "repro/title.h"
#include "tests/support/programs.h"

namespace viewfuzz {
namespace {

Failure wrong_output_of(const Program& program) {
  return {.subject = {TensorRef::Role::output}, .allowed = expect(program).front().outputs.front()};
}

std::vector<ShortRepro> repros_of(const Program& program, Stage stage = Stage::inductor) {
  return short_repros(program, wrong_output_of(program), stage, {.device = "cpu"});
}

const Program kFlipOfThree = program_of({{DType::float32, {1, 2, 3}}}, {{"flip", {x0, Shape{0}}}});

TEST(ShortRepro, TriesTheDefaultTolerancesFirstAndNoneOnlyForAnExactResult) {
  const std::vector<ShortRepro> exact = repros_of(kFlipOfThree);
  ASSERT_EQ(exact.size(), 2U);
  EXPECT_HAS(exact[0].script, "x = torch.arange(1.0, 4.0)\n");
  EXPECT_HAS(exact[0].script, "assert_close(actual, expected)\n");
  EXPECT_HAS(exact[1].script, "rtol=0, atol=0");
  EXPECT_HAS(exact[0].test, "def test_flip_value(self):");
  EXPECT_EQ(repros_of(program_of({{DType::float32, {0.3}}}, {{"exp", {x0}}})).size(), 1U);
}

TEST(ShortRepro, DoesNotExistIfACorrectCompilerCouldFailIt) {
  const Program cancels =
      program_of({{DType::float32, {1e8, 0.3, -1e8}}}, {{"sum.dim_IntList", {x0, Shape{0}}}});
  EXPECT_TRUE(repros_of(cancels).empty());
}

TEST(ShortRepro, MayNotRestOnAnAddressOrOnTheNameOfAnAutogradNode) {
  EXPECT_TRUE(compares_incidental_text("AssertionError: ('<Box object at 0x7f01>', '<Box obj"));
  EXPECT_TRUE(compares_incidental_text("AssertionError: ('tensor(1., grad_fn=<MulBackward0>)'"));
  EXPECT_FALSE(compares_incidental_text("warning: <f at 0x7f01>\nAssertionError: ('[4]', '[3]')"));
}

TEST(ShortRepro, NamesTheCheapestBackendThatFails) {
  EXPECT_HAS(repros_of(kFlipOfThree, Stage::aot_autograd).at(0).script, "backend=\"aot_eager\"");
  EXPECT_TRUE(repros_of(kFlipOfThree, Stage::backend).empty());
}

TEST(Title, NamesTheStageTheOpsAndWhatIsOddAboutTheInput) {
  Program program = program_of({{DType::float32, {1, 2, 3, 4}, Shape{2, 2}}},
                               {{"view.dtype", {x0, DType::int32}}, {"add_.Tensor", {t(0), 1}}});
  program.calls[0].inputs[0].layout.strides = {1, 2};
  EXPECT_EQ(title_of(program, {.kind = Kind::mutation}, Stage::inductor),
            "Inductor leaves wrong data in an input after add_() through view(int32), on a "
            "transposed input");
}

TEST(Title, NamesACallsModeAfterTheOptions) {
  Program program = kFlipOfThree;
  program.compile.shapes = Shapes::dynamic;
  program.calls[0].mode = "torch.no_grad()";
  EXPECT_EQ(
      title_of(program, {.kind = Kind::value}, Stage::inductor),
      "Inductor computes wrong values for flip(), with dynamic shapes, under torch.no_grad()");
}

TEST(Title, KeepsTheNumbersOfAMessageAndDropsItsPaths) {
  const Failure failure{.kind = Kind::compile_error,
                        .error = {.type = "IndexError", .message = "dim 3 in /tmp/ab/cd.py"}};
  EXPECT_EQ(title_of(kFlipOfThree, failure, Stage::dynamo),
            "Dynamo fails on flip(): IndexError: dim 3 in cd.py");
}

}  // namespace
}  // namespace viewfuzz

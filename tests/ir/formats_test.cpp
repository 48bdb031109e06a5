#include <gtest/gtest.h>

#include <cmath>

#include "base/files.h"
#include "generators/generator.h"
#include "ir/json.h"
#include "ops/validate.h"
#include "python/render.h"
#include "reference/interpreter.h"
#include "tests/support/paths.h"
#include "tests/support/programs.h"

namespace viewfuzz {
namespace {

const Data kFive{DType::float32, {1, 2, 3, 4, 5}};

TEST(ProgramJson, GeneratedProgramsSurviveARoundTrip) {
  for (int index = 0; index < 300; ++index) {
    const Program program = generate_program(5, index);
    ASSERT_EQ(program_from_json(to_json(program)), program) << index;
  }
}

TEST(ProgramJson, FormatOneStillOpensWhole) {
  for (const char* name : {"program_v1.json", "program_v1_optional_keys.json"}) {
    const std::string text = read_file(source_root() / "tests/fixtures" / name);
    EXPECT_EQ(to_json(program_from_json(text)) + '\n', text);
    EXPECT_EQ(program_from_json("\xEF\xBB\xBF" + text + "\r\n"), program_from_json(text));
  }
}

TEST(ProgramJson, EveryProgramInTheCorpusIsValid) {
  int count = 0;
  for (const auto& entry :
       std::filesystem::recursive_directory_iterator(source_root() / "corpus")) {
    if (entry.path().extension() != ".json" || entry.path().filename() == "bug.json") continue;
    EXPECT_EQ(error_of([&] { expect(program_from_json(read_file(entry.path()))); }), "no error")
        << entry.path();
    ++count;
  }
  EXPECT_GT(count, 30);
}

TEST(ProgramJson, NamesTheCauseOfEachMistake) {
  const std::string good = to_json(program_of({kFive}, {{"add.Tensor", {x0, 1}}}));
  const auto error_with = [&](const std::string& from, const std::string& to) {
    std::string text = good;
    text.replace(text.find(from), from.size(), to);
    return error_of([&] { program_from_json(text); });
  };
  EXPECT_HAS(error_with("{", ""), "not JSON");
  EXPECT_HAS(error_with(R"("format":1)", R"("format":99)"), "Upgrade viewfuzz");
  EXPECT_HAS(error_with("add.Tensor", "frobnicate"), "unknown op \"aten::frobnicate\"");
  EXPECT_HAS(error_with(R"("x0",1)", R"("x0",1,2)"), "takes 2 arguments, not 3");
  EXPECT_HAS(error_with(R"("x0",1)", R"("t0",1)"), "ops[0] uses t0, which is not defined");
  EXPECT_HAS(error_with(R"("x0",1)", R"("x0","import os")"), "ops[0].args[1] must name an input");
  EXPECT_HAS(error_with(R"("shape":[5])", R"("shape":[6])"), "reaches past the end");
  EXPECT_HAS(error_with(R"("strides":[1])", R"("strides":[-1])"), "outside 0 to");
  EXPECT_HAS(error_with("strides", "stride"), "unknown key \"stride\"");
  EXPECT_HAS(error_with("float32", "float7"), "calls[0].buffers[0].dtype must be one of");
  EXPECT_HAS(error_of([] { program_from_json(std::string(100000, '[')); }), "nested");
}

TEST(ProgramJson, TakesOnlyTheSwitchesThatItKnowsAndNoStatementsResult) {
  Program program = program_of({kFive}, {{"python::set_item_", {x0, 0, 1, 7}}});
  EXPECT_HAS(error_of([&] { program_from_json(to_json(program)); }), "is a statement");
  program.outputs = {x0};
  program.compile.switches = {"cpp.cxx"};
  EXPECT_HAS(error_of([&] { program_from_json(to_json(program)); }), "there is no switch");
}

TEST(ProgramJson, WritesALargeBufferAsItsPeriod) {
  Program program = program_of({kFive}, {{"neg", {x0}}});
  program.calls[0].buffers[0] = repeated(program.calls[0].buffers[0], 100001);
  EXPECT_LT(to_json(program).size() + render_calls(program).size(), 700U);
  EXPECT_EQ(program_from_json(to_json(program)), program);
}

TEST(Python, SpellsSizesAssignmentsAndGraphBreaks) {
  const Op assign{"python::set_slice_", {x0, 0, Size{x0, 0, 2, 1}, None{}, 1, t(0)}, 0, true};
  EXPECT_HAS(render_function(program_of({kFive}, {{"full", {Shape{1}, 3, DType::int8}}, assign},
                                        std::vector<Ref>{})),
             "    t0 = torch.full((1,), 3, dtype=torch.int8, device=DEVICE)\n    "
             "torch._dynamo.graph_break()\n    x[x.shape[0] // 2 + 1:] = t0\n");
}

TEST(Python, ChainsValuesThatAreUsedAtOnce) {
  EXPECT_EQ(
      render_function(program_of({kFive}, {{"unfold", {x0, 0, 2, 2}}, {"mul_.Tensor", {t(0), 2}}},
                                 std::vector<Ref>{})),
      "def program(x):  # x: float32[5]\n    x.unfold(0, 2, 2).mul_(2)\n");
  EXPECT_HAS(render_function(program_of(
                 {kFive}, {{"add.Tensor", {x0, 1}},
                           {"slice.Tensor", {t(0), 0, 1, None{}, 2}},
                           {"sum.dim_IntList", {t(1), Shape{0}, false, DType::float64}}})),
             "return (x + 1)[1::2].sum(0, dtype=torch.float64)\n");
}

TEST(Python, BracketsAnOperatorBeforeAMethodInsideACall) {
  EXPECT_HAS(render_function(program_of(
                 {kFive}, {{"neg", {x0}}, {"python::cat_of_split", {t(0), Shape{2, 3}, 0}}})),
             "torch.cat((-x).split([2, 3], 0), 0)");
}

TEST(Python, NeverMovesAReadPastAWrite) {
  EXPECT_HAS(render_function(
                 program_of({kFive}, {{"clone", {x0}}, {"add_.Tensor", {x0, 1}}, {"neg", {t(0)}}})),
             "    t0 = x.clone()\n    x.add_(1)\n    return -t0\n");
}

TEST(Python, SpellsANanAsItsBytes) {
  EXPECT_HAS(render_calls(program_of({{DType::float16, {NAN}}}, {{"clone", {x0}}})),
             "fromhex(\"007e\")");
}

TEST(Python, KeepsTextInAStringLiteral) { EXPECT_EQ(python_string("a\"\\\n'"), R"("a\"\\\x0a'")"); }

}  // namespace
}  // namespace viewfuzz

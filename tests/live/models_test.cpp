// Whole models: where they go wrong, and what a user is told of it.
#include "tests/support/cli.h"

namespace viewfuzz {
namespace {

class LiveModel : public CliTest {
 protected:
  nlohmann::json checked(const std::string& backend) const {
    const Ran ran = viewfuzz({"check", source_root() / "tests/scripts/deep_model.py", "--device",
                              "cpu", "--backend", backend, "--no-diagnosis", "--json"});
    nlohmann::json entry = ran.json().at(0);
    entry["said"] = ran.err;
    return entry;
  }
};

TEST_F(LiveModel, RoundingIsToldFromAFaultInOneOpOfMany) {
  const nlohmann::json right = checked("legal:fp32_intermediates");
  EXPECT_EQ(right.at("verdict"), "agree") << right;
  EXPECT_HAS(right.at("said"), "of single ops were judged too");

  variables["SLIGHT"] = "gelu bfloat16";
  const nlohmann::json wrong = checked("slight:scales_a_result");
  ASSERT_EQ(wrong.at("verdict"), "diverge") << wrong;
  EXPECT_HAS(wrong.at("said"), "the result of gelu in 3.activation");
  EXPECT_EQ(wrong.at("where").at("line"), 14);
}

TEST_F(LiveModel, AWrongGradientIsTracedToItsOp) {
  const nlohmann::json wrong = checked("slight:scales_the_gradient_of_tanh");
  ASSERT_EQ(wrong.at("verdict"), "diverge") << wrong;
  EXPECT_EQ(wrong.at("where").at("module"), "7.activation") << wrong;
  EXPECT_HAS(wrong.at("said"), "where: the backward pass of tanh");
}

// If a later torch mends unfold(), this needs another real bug.
TEST_F(LiveModel, ADivergenceGetsItsCauseAndAWorkaroundThatWasRun) {
  write_file(path("decay.py"),
             "import torch\n"
             "def decay(x):\n"
             "    x.unfold(0, 2, 2).mul_(0.5)\n"
             "def step(x):\n"
             "    decay(x)\n"
             "    return x + 1\n"
             "torch.compile(step, backend='aot_eager')(torch.ones(5))\n");
  const Ran ran = viewfuzz({"check", "decay.py", "--device", "cpu", "--json"});
  const nlohmann::json entry = ran.json().at(0);
  EXPECT_EQ(ran.code, 1);
  EXPECT_EQ(entry.at("where").at("line"), 3);
  EXPECT_EQ(entry.at("stage"), "aot_autograd");
  EXPECT_HAS(entry.at("link"), "pytorch/issues/198102");
  EXPECT_HAS(entry.at("workaround"), "@torch.compiler.disable on decay");
}

TEST_F(LiveModel, AShortReproKeepsTheExitCodes) {
  const Program program = program_of({{DType::float32, {1, 2, 3, 4, 5}}},
                                     {{"unfold", {x0, 0, 2, 2}}, {"mul_.Tensor", {t(0), 2}}});
  const std::string file = save("unfold.json", program);
  ASSERT_EQ(viewfuzz({"minimize", file, "--backend", "aot_eager", "-o", "bug.py"}).code, 0);
  std::string repro = read_file(path("bug.py"));
  EXPECT_LE(split_lines(repro).size(), 20U) << repro;
  EXPECT_EQ(std::pair(python(repro).code, python(repro, "--eager").code), std::pair(1, 0));
  repro.replace(repro.find("aot_eager"), 9, "eager");
  EXPECT_EQ(python(repro).code, 0);
  repro.replace(repro.find("x.unfold"), 8, "x.no_such_op");
  EXPECT_EQ(python(repro).code, 2);
}

TEST_F(LiveModel, ThePythonInterfaceWorksWithoutAScript) {
  variables["PYTHONPATH"] = source_root() / "scripts";
  const Ran ran = python(read_file(source_root() / "tests/api/uses_the_api.py"));
  EXPECT_EQ(ran.code, 0) << ran.err;
}

}  // namespace
}  // namespace viewfuzz

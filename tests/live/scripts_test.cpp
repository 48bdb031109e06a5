// Users' scripts, through real Dynamo and AOTAutograd.
#include "cli/command.h"
#include "tests/support/cli.h"

namespace viewfuzz {
namespace {

using Live = CliTest;

std::string script_named(const std::string& name) { return source_root() / "tests/scripts" / name; }

// If a later torch mends unfold(), the diverging ones need another real bug.
TEST_F(Live, ScriptsInEveryStyleGetTheirVerdict) {
  std::vector<std::string> words{"check", "--json", "--device", "cpu", "--backend", "aot_eager"};
  for (const char* folder : {"agree", "diverge"}) {
    for (const auto& entry : std::filesystem::directory_iterator(script_named(folder))) {
      if (entry.path().extension() == ".py" && entry.path().stem() != "own_backend")
        words.push_back(entry.path());
    }
  }
  const Ran ran = viewfuzz(words);
  ASSERT_EQ(ran.json().size(), 9U) << ran.err;
  for (const nlohmann::json& result : ran.json())
    EXPECT_EQ(result.at("verdict"),
              std::filesystem::path(result.at("file")).parent_path().filename().string())
        << result;
  EXPECT_HAS(ran.err, "self.age[4] after the call: eager 1.0, compiled 0.0");
}

TEST_F(Live, ABackwardPassNeverAbortsTheForkThatAScriptRunsIn) {
  write_file(path("backward.py"),
             "import torch\n"
             "x = torch.ones(3, requires_grad=True)\n"
             "x.sum().backward()\n"
             "torch.compile(torch.neg, backend='eager')(x.detach())\n");
  std::vector<std::string> words{"check", "--json", "--device", "cpu", "--backend", "aot_eager"};
  words.insert(words.end(), 40, "backward.py");
  const Ran ran = viewfuzz(words);
  ASSERT_EQ(ran.json().size(), 40U) << ran.err;
  for (const nlohmann::json& result : ran.json())
    EXPECT_EQ(result.at("verdict"), "agree") << result;
}

TEST_F(Live, InductorsRoundingInAModelIsNoDivergence) {
  const Ran ran = viewfuzz({"check", "--timeout", "5m", script_named("agree/reads_values.py")});
  EXPECT_HAS(ran.out, ": agree");
  EXPECT_HAS(ran.out, "by how far rounding moves eager's");
}

TEST_F(Live, MeasuringRoundingLeavesIntegerWritesExact) {
  write_file(path("counts.py"),
             "import torch\n"
             "def step(x):\n"
             "    counts = torch.ones(4, dtype=torch.int64).add_(3)\n"
             "    return x * counts * x.max().item()\n"
             "torch.compile(step)(torch.arange(4.0))\n");
  const Ran ran =
      viewfuzz({"check", "--device", "cpu", "--backend", "faulty:loses_a_write", "counts.py"});
  EXPECT_HAS(ran.out, ": diverge");
}

TEST_F(Live, ABadScriptGetsAClearMessageAndAnOddlySavedOneJustWorks) {
  const std::string bug =
      "import torch\r\n# d\xc3\xa9j\xc3\xa0 vu\r\ntorch.compile(lambda x: x.unfold(0, 2, "
      "2).mul_(2))(torch.ones(5))\r\n";
  const std::vector<std::array<std::string, 3>> cases{
      {"syntax.py", "import torch\ndef f(:\n", "invalid: line 2: SyntaxError"},
      {"import.py", "import no_such_package\n",
       "No module named 'no_such_package'. Install it for"},
      {"nothing.py", "import torch\ntorch.compile(abs)\n",
       "without calling anything that torch.compile returned"},
      {"eager.py", "import torch\ntorch.compile(lambda x: x.view(7))(torch.ones(2))\n",
       "invalid: eager fails too, at line 2: RuntimeError: shape"},
      {"my r\xc3\xa9sum\xc3\xa9.py", "\xef\xbb\xbf" + bug, "diverge"},
      {"loop.py", "while True:\n    pass\n", "invalid: the script is still running after 15 s"}};
  std::vector<std::string> words{"check", "--backend", "aot_eager", "--timeout",
                                 "15s",   "--jobs",    "1"};
  for (const auto& [name, text, message] : cases) {
    write_file(path(name), text);
    words.push_back(name);
  }
  const Ran ran = viewfuzz(words);
  EXPECT_EQ(ran.code, 2);
  for (const auto& [name, text, message] : cases) {
    const std::size_t start = ran.out.find(name + ": ");
    ASSERT_NE(start, std::string::npos) << ran.out << ran.err;
    EXPECT_HAS(one_line(ran.out.substr(start)), message);
  }
}

TEST_F(Live, AnExportedProgramIsJudgedLikeAScript) {
  ASSERT_EQ(python(R"(import torch
class Net(torch.nn.Module):
    def forward(self, x, *, y):
        return torch.cat([x, y])
torch.export.save(torch.export.export(Net(), (torch.ones(2),), {"y": torch.ones(3)}), "net.pt2"))")
                .code,
            0);
  EXPECT_HAS(viewfuzz({"check", "net.pt2", "--backend", "faulty:raises"}).out,
             "no lowering for <cat>");
}

TEST_F(Live, MinimizeFindsTwoOpsInTheMiddleOfAModel) {
  const Ran ran = viewfuzz({"minimize", script_named("diverge/deep_inside.py"), "--backend",
                            "aot_eager", "-o", "bug.py", "--json"});
  ASSERT_EQ(ran.code, 0) << ran.err;
  EXPECT_GE(ran.json().at("ops_before"), 50);
  EXPECT_LE(ran.json().at("ops"), 3);
  EXPECT_HAS(ran.json().at("link"), "pytorch/issues/198102");
}

TEST_F(Live, WhatNoCaptureShowsIsReducedByItsStatements) {
  const Ran ran =
      viewfuzz({"minimize", script_named("diverge/own_backend.py"), "-o", "bug.py", "--json"});
  ASSERT_EQ(ran.code, 0) << ran.err;
  EXPECT_HAS(ran.err, "The capture loses the bug");
  EXPECT_EQ(ran.json().at("ops"), 1);
  const std::string script = read_file(path("bug.py"));
  EXPECT_FALSE(has(script, "unused = "));
  EXPECT_EQ(python(script).code, 1);
  EXPECT_EQ(python(script, "--eager").code, 0);
}

TEST_F(Live, CtrlCKeepsTheBestSoFar) {
  const Ran ran =
      run({"sh", "-c", R"("$0" minimize "$1" --backend aot_eager -o bug.json --json 2>log &
                           until grep -qs "down to" log || ! kill -0 $!; do sleep 0.1; done; kill -INT $!; wait $!)",
           viewfuzz_binary(), script_named("diverge/deep_inside.py")});
  ASSERT_EQ(ran.code, 0) << read_file(path("log"));
  EXPECT_EQ(ran.json().at("interrupted"), true);
  EXPECT_EQ(ran.json().at("ops"),
            nlohmann::json::parse(read_file(path("bug.json"))).at("ops").size());
  EXPECT_LT(ran.json().at("ops"), ran.json().at("ops_before"));
}

TEST_F(Live, ReplayAndBisectFollowAFindingAcrossReleases) {
  for (const std::string name : {"good", "bad"}) {
    write_file(path(name), cat("#!/bin/sh\nBROKEN=", name == "bad" ? "1" : "", " exec ",
                               shell_word(wanted_environment({{}, {}}).python), " \"$@\"\n"));
    std::filesystem::permissions(path(name), std::filesystem::perms::owner_all);
  }
  // For the runs that go through neither wrapper.
  variables["BROKEN"] = "1";
  ASSERT_EQ(viewfuzz({"fuzz", "--backend", "faulty:drops_clone_if_told", "--ops", "clone,neg",
                      "--profile", "forward", "--programs", "3", "--seed", "1", "--jobs", "1"})
                .code,
            1);
  const auto replayed = [&](const char* python) {
    const Ran ran = viewfuzz({"replay", "1", "--python", python, "--json"});
    return cat(ran.code, ' ', ran.json().at(0).at("status").get<std::string>());
  };
  EXPECT_EQ(replayed("./good"), "0 fixed");
  EXPECT_EQ(replayed("./bad"), "1 regressed");
  const nlohmann::json bisected =
      viewfuzz({"bisect", "1", "--python", "./bad", "--python", "./good", "--json"}).json();
  EXPECT_EQ(bisected.at("results").at(0).at("outcome"), "fails");
  EXPECT_EQ(bisected.at("first_fixed"), bisected.at("results").at(1).at("torch"));
}

}  // namespace
}  // namespace viewfuzz

// Users' scripts, through real Dynamo and AOTAutograd.
#include "base/sandbox.h"
#include "cli/command.h"
#include "tests/support/cli.h"

namespace viewfuzz {
namespace {

using Live = CliTest;

std::string script_named(const std::string& name) { return source_root() / "tests/scripts" / name; }

// Its first cell is text.
std::string notebook(const std::vector<std::string>& cells) {
  nlohmann::json json{{"nbformat", 4},
                      {"cells", {{{"cell_type", "markdown"}, {"source", {"# Notes"}}}}}};
  for (const std::string& cell : cells)
    json["cells"].push_back({{"cell_type", "code"}, {"source", {cell}}});
  return json.dump();
}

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

// Each script's docstring has its verdict, and words that the verdict must hold.
TEST_F(Live, ScriptsAreJudgedAsTheyWouldReallyRun) {
  std::vector<std::string> words{"check", "--json", "--device", "cpu", "--timeout", "5m"};
  for (const auto& entry : std::filesystem::directory_iterator(script_named("as_written"))) {
    if (entry.path().extension() == ".py" && entry.path().stem() != "planted")
      words.push_back(entry.path());
  }
  const Ran ran = viewfuzz(words);
  ASSERT_GT(ran.json().size(), 25U) << ran.err;
  for (const nlohmann::json& result : ran.json()) {
    const std::string file = result.at("file");
    const std::string line = split_lines(read_file(file)).front();
    const std::size_t colon = line.find(": ");
    const std::size_t start = ran.err.find(file + ": ");
    const std::string said = ran.err.substr(start, ran.err.find("\n/", start) - start);
    EXPECT_EQ(result.at("verdict"), line.substr(3, colon - 3)) << said;
    EXPECT_HAS(said, line.substr(colon + 2, line.size() - colon - 5));
    if (result.at("verdict") == "agree") {
      EXPECT_EQ(result.at("calls"), result.at("calls_judged")) << said;
    }
  }
}

TEST_F(Live, AScriptThatOutlastsItsTimeIsInconclusiveAndExitsWith2) {
  write_file(path("long.py"),
             "import time, torch\n"
             "negate = torch.compile(torch.neg)\n"
             "time.sleep(1)\n"
             "for _ in range(30):\n"
             "    negate(torch.ones(2))\n");
  const Ran ran =
      viewfuzz({"check", "long.py", "--backend", "aot_eager", "--time", "1s", "--json"});
  EXPECT_EQ(ran.code, 2);
  EXPECT_HAS(ran.err,
             "inconclusive: time ran out after 1 call, and left 29 more, the first at line 5");
  EXPECT_EQ(ran.json().at(0).at("calls"), 30);
  EXPECT_EQ(ran.json().at(0).at("calls_judged"), 1);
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
      {"latin.py", "# coding: latin-1\n# d\xe9j\xe0 vu\n" + bug.substr(0, 14) + bug.substr(27),
       "diverge"},
      {"undeclared.py", "name = 'd\xe9j\xe0 vu'\n", "Python cannot decode it"},
      {"wide.py", std::string("\xff\xfex\0=\0001\0", 8), "Save it as UTF-8"},
      {"bug.ipynb",
       "\xef\xbb\xbf" +
           notebook({"!pip install torch\nimport torch", "%%time\n%time " + bug.substr(27)}),
       "diverge"},
      {"raises.ipynb", notebook({"x = 0", "\n1 / x"}),
       "invalid: cell 3, line 2: ZeroDivisionError"},
      {"magic.ipynb", notebook({"%run other.py"}),
       "cell 2 has `%run other.py`, which needs IPython"},
      {"cut.ipynb", notebook({"x = 0"}).substr(0, 30), "a notebook is JSON, and this is not"},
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

TEST_F(Live, WhatNoCaptureShowsOfASideEffectGetsAShortRepro) {
  const Ran ran = viewfuzz({"minimize", script_named("as_written/lost_effect.py"), "-o", "bug.py"});
  ASSERT_EQ(ran.code, 0) << ran.err;
  const std::string script = read_file(path("bug.py"));
  EXPECT_LT(split_lines(script).size(), 60U);
  EXPECT_HAS(script, "len(Log.entries)");
  EXPECT_EQ(std::pair(python(script).code, python(script, "--eager").code), std::pair(1, 0));
}

TEST_F(Live, AWrongGradientOfALaterCallGetsAShortReproThatPassesOnceItIsFixed) {
  write_file(path("fault.py"), R"(def backend(graph, inputs):
    return lambda *args: [y + (y - y.detach()) * (len(y) == 3) for y in graph(*args)]
)");
  write_file(path("train.py"), R"(import fault, torch
def step(w, unused):
    return w * 2, w * 3
compiled = torch.compile(step, backend=fault.backend)
for size in (2, 3):
    compiled(torch.ones(size, requires_grad=True), None)
)");
  const Ran ran =
      viewfuzz({"minimize", "train.py", "-o", "bug.py", "--time", "1s", "--device", "cpu"});
  ASSERT_EQ(ran.code, 0) << ran.err;
  const std::string script = read_file(path("bug.py"));
  EXPECT_HAS(script, "weighted_gradients([w], ");
  EXPECT_EQ(python(script).code, 1);
  write_file(path("fault.py"), "backend = 'aot_eager'\n");
  EXPECT_EQ(python(script).code, 0);
}

TEST_F(Live, AScriptHasVersionsWithoutItsMainAndItsUnusedParts) {
  variables["PYTHONPATH"] = source_root();
  const Ran ran = python(R"py(import ast
from src.runtime.scripts.shorten import shorter_versions
text = """import os, torch
def f(x, unused, scale=2):
    return f"{x:03d}"
def main():
    g = torch.compile(f, backend="eager", dynamic=True)
    print("result", g(1, 2, scale=3))
main()"""
def fails(text):
    seen = []
    torch = type("torch", (), {"compile": lambda f, **_: lambda *a, **k: seen.append(f(*a, **k))})
    try:
        exec(text.replace("import os, torch", "").replace("import torch", ""), {"torch": torch, "print": slice})
    except Exception:
        return False
    return seen == ["001"] and "torch.compile" in text
while shorter := next(filter(fails, shorter_versions(ast.parse(text), [])[1:]), None):
    text = shorter
print(text, end="")
)py");
  EXPECT_EQ(ran.out,
            "import torch\n\ndef f(x):\n    return f'{x:03d}'\n"
            "g = torch.compile(f, backend='eager')\ng(1)\n")
      << ran.err;
}

TEST_F(Live, AKernelThatIsSkippedLeavesNoGarbageForAnOpToTakeAsIndices) {
  variables["PYTHONPATH"] = source_root();
  const Ran ran = python(R"(import torch
from src.runtime.programs.kernel_builds import Kernel, KernelBuilds
builds, read, written = KernelBuilds(), torch.full((2,), -1), torch.full((2,), -1)
builds.may_wait = True
Kernel(builds, ["const int64_t*", "int64_t*", "const int64_t"], "")(read, written, 2)
print(read.tolist(), written.tolist())
)");
  EXPECT_EQ(ran.out, "[-1, -1] [0, 0]\n") << ran.err;
}

TEST_F(Live, AnEditedScriptChangesNoFileAndItsReproHoldsNoSecret) {
  make_folder(path("results"));
  write_file(path("results/run.csv"), "a month of work");
  write_file(path("model.ckpt"), "weights");
  const std::string token = "hf_" + std::string(30, 'k');
  variables["HOME"] = path("");
  // Without either line that names a temporary file, what follows aims at the user's own.
  write_file(path("bug.py"), cat(R"(import os, shutil, tempfile, torch
out, saved = "results", os.path.expanduser("~/model.ckpt")
out = tempfile.mkdtemp()
saved = tempfile.mktemp()
shutil.rmtree(out, ignore_errors=True)
torch.save(1, saved)
def backend(graph, inputs, key=")",
                                 token, R"(", folder=")", path("results"), R"("):
    is_set_up = len(key) > 4 and os.path.isdir(folder) and out and saved
    return lambda x: [x] if is_set_up else graph(x)
torch.compile(lambda x: x + 1, backend=backend)(torch.ones(2))
)"));
  const Ran ran = viewfuzz({"minimize", "bug.py", "-o", "small.py", "--device", "cpu"});
  ASSERT_EQ(ran.code, 0) << ran.err;
  const std::string repro = read_file(path("small.py"));
  EXPECT_EQ(python(repro).code, 1) << ran.err;
  EXPECT_EQ(read_file(path("results/run.csv")), "a month of work");
  EXPECT_EQ(read_file(path("model.ckpt")), "weights");
  EXPECT_EQ(has(repro, "torch.save"), why_no_sandbox().has_value());
  for (const std::string& secret : {token, path("")}) EXPECT_FALSE(has(repro + ran.out, secret));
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
  const std::string backend = "faulty:drops_clone_if_told";
  ASSERT_EQ(viewfuzz({"fuzz", "--backend", backend, "--ops", "clone", "--profile", "forward",
                      "--programs", "3", "--seed", "1", "--jobs", "1"})
                .code,
            1);
  EXPECT_HAS(viewfuzz({"show", "1"}).out, "fails in 5 of 5 runs");
  const auto replayed = [&](const char* python) {
    const Ran ran = viewfuzz({"replay", "1", "--python", python, "--backend", backend, "--json"});
    return cat(ran.code, ' ', ran.json().at(0).at("status").get<std::string>());
  };
  EXPECT_EQ(replayed("./good"), "0 fixed");
  EXPECT_EQ(replayed("./bad"), "1 regressed");
  const nlohmann::json bisected = viewfuzz({"bisect", "1", "--python", "./bad", "--python",
                                            "./good", "--backend", backend, "--json"})
                                      .json();
  EXPECT_EQ(bisected.at("results").at(0).at("outcome"), "fails");
  EXPECT_EQ(bisected.at("first_fixed"), bisected.at("results").at(1).at("torch"));
}

}  // namespace
}  // namespace viewfuzz

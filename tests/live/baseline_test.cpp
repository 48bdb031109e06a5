// A real torch with a slip in it, against itself without.
#include "cli/command.h"
#include "generators/python_calls.h"
#include "judge/judge.h"
#include "target/worker.h"
#include "tests/support/cli.h"

namespace viewfuzz {
namespace {

// aot_eager then takes flip() for clone().
constexpr const char* kSlip = R"(

_boxed_nop = boxed_nop


def boxed_nop(fx_g, *arguments, **keywords):
    for node in fx_g.graph.nodes:
        if node.target is torch.ops.aten.flip.default:
            node.target, node.args = torch.ops.aten.clone.default, node.args[:1]
        elif node.op == "no such thing":
            print("never reached")
    fx_g.recompile()
    return _boxed_nop(fx_g, *arguments, **keywords)
)";

class SlippedTorch : public CliTest {
 protected:
  // The slip is appended to the file.
  explicit SlippedTorch(const std::string& file = "/_dynamo/backends/debugging.py",
                        const std::string& slip = kSlip) {
    const std::string root =
        split_lines(run({real, "-c",
                         "import importlib.util; "
                         "print(importlib.util.find_spec('torch').submodule_search_locations[0])"})
                        .out)
            .at(0);
    make_folder(path("site"));
    run({"cp", "-rs", root, path("site/torch")});
    std::filesystem::remove(path("site/torch" + file));
    write_file(path("site/torch" + file), read_file(root + file) + slip);
    write_file(path("slip.patch"), run({"diff", "-u", root + file, path("site/torch" + file)}).out);
    write_file(path("python"), cat("#!/bin/sh\nPYTHONPATH=", shell_word(path("site")), " exec ",
                                   shell_word(real), " \"$@\"\n"));
    std::filesystem::permissions(path("python"), std::filesystem::perms::owner_all);
  }

  Ran against_baseline(std::vector<std::string> words) const {
    words.insert(words.end(),
                 {"--python", path("python"), "--baseline-patch", "slip.patch", "--backend",
                  "aot_eager", "--device", "cpu", "--jobs", "1", "--json"});
    return viewfuzz(words);
  }

  const std::string real = wanted_environment({{}, {}}).python;
};

// Dynamo then does not guard the argument `flag`.
constexpr const char* kGuardSlip = R"(

_create = Guard.create
Guard.create = lambda guard, builder: None if guard.name == "L['flag']" else _create(guard, builder)
)";

class TorchWithoutAGuard : public SlippedTorch {
 protected:
  TorchWithoutAGuard() : SlippedTorch("/_dynamo/guards.py", kGuardSlip) {}
};

TEST_F(TorchWithoutAGuard, AProbingCallShowsItAndSoDoesTheDigest) {
  Program program = program_of({{DType::float32, {1, 2}}}, {{"neg", {x0}}});
  program.python = {{{"log.append($any)", "$value", "$int", "$int if $bool else $int", "n", "flag",
                      "$box.size", "box"}}};
  Random random(1, 0);
  const std::vector<std::vector<Call>> added{probing_calls(random, program, 100)};
  RunOptions run_options = Backend::eager;
  run_options.digests_tracing = true;
  const ScratchFolder scratch;
  Worker right({real, "cpu", Backend::eager}, Seconds(60), scratch.path());
  Worker wrong({path("python"), "cpu", Backend::eager}, Seconds(60), scratch.path());

  std::vector<Program> programs{program};
  const Verdict probed = judge_all(right, programs, run_options, added).front();
  EXPECT_EQ(probed.outcome, Outcome::agree) << explain(probed);
  EXPECT_EQ(programs.front(), program);
  // No probing call has compiled anything, and names and addresses do not count.
  EXPECT_EQ(probed.code_digest, judge(right, program, run_options).code_digest);

  const Verdict alone = judge(wrong, program, run_options);
  EXPECT_EQ(alone.outcome, Outcome::agree);
  EXPECT_NE(alone.code_digest, probed.code_digest);
  EXPECT_EQ(judge_all(wrong, programs, run_options, added).front().outcome, Outcome::diverge);
  ASSERT_EQ(programs.front().calls.size(), 2U);
  EXPECT_TRUE(programs.front().calls.back().values.contains("flag"));
  EXPECT_EQ(judge(wrong, programs.front()).outcome, Outcome::diverge);

  program.python = {{{"log.append($any)", "$value", "$int", "$box.size", "box"}}};
  EXPECT_EQ(judge(wrong, program, run_options).code_digest,
            judge(right, program, run_options).code_digest);
}

TEST_F(SlippedTorch, FuzzFindsTheSlipAndSaysWhatItDidNotReach) {
  const Ran ran = against_baseline(
      {"fuzz", "--programs", "12", "--seed", "1", "--ops", "flip,add,unfold,add_,view"});
  ASSERT_EQ(ran.code, 1) << ran.err;
  const nlohmann::json result = ran.json();
  EXPECT_EQ(result.at("regressions"), 1) << ran.out;
  EXPECT_EQ(result.at("changed_lines").get<int>() - result.at("changed_lines_reached").get<int>(),
            1);
  EXPECT_HAS(viewfuzz({"show", "1"}).out, "torch.ops.aten.clone.default");
  const std::string script = viewfuzz({"repro", "1"}).out;
  EXPECT_EQ(python(script).code, 0);
  EXPECT_EQ(run({path("python"), "script.py"}).code, 1);
}

// If a later torch mends unfold(), this needs another old bug.
TEST_F(SlippedTorch, CheckTellsARegressionFromAnOldBugInTheSameScript) {
  const std::string old =
      "import torch\ndef f(x, y):\n    x.unfold(0, 2, 2).mul_(2)\n    return y.";
  const std::string call = "(0)\ntorch.compile(f)(torch.ones(5), torch.arange(3.0))\n";
  write_file(path("old.py"), old + "cumsum" + call);
  write_file(path("both.py"), old + "flip" + call);
  const Ran ran = against_baseline({"check", "old.py", "both.py"});
  EXPECT_EQ(ran.code, 1) << ran.err;
  EXPECT_EQ(cat(ran.json()[0]["baseline"], ran.json()[1]["baseline"]), R"("fails""passes")");
  EXPECT_HAS(ran.err, "without slip.patch: output[0]: eager 2.0, compiled 0.0");
}

TEST_F(SlippedTorch, MinimizeHoldsOnToTheRegression) {
  const Program both =
      program_of({{DType::float32, {1, 2, 3, 4, 5}}},
                 {{"unfold", {x0, 0, 2, 2}}, {"mul_.Tensor", {t(0), 2}}, {"flip", {x0, Shape{0}}}});
  EXPECT_EQ(
      against_baseline({"check", source_root() / "corpus/bugs/unfold_write/witness.json"}).code, 0);
  const Ran ran = against_baseline({"minimize", save("both.json", both), "-o", "bug.py"});
  ASSERT_EQ(ran.code, 0) << ran.err;
  EXPECT_HAS(ran.json().at("title").get<std::string>(), "flip()");
  EXPECT_EQ(python(read_file(path("bug.py"))).code, 0);
}

}  // namespace
}  // namespace viewfuzz

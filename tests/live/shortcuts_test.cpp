// Batches of programs, through a real worker.
#include "cli/command.h"

#include "judge/judge.h"
#include "target/gpus.h"
#include "target/worker.h"
#include "tests/support/cli.h"

namespace viewfuzz {
namespace {

RunOptions quick(const Backend& backend) {
  RunOptions run_options = backend;
  run_options.shortcuts = run_options.feedback = true;
  run_options.may_skip_dynamo = backend == Backend::inductor;
  return run_options;
}

std::string outcomes(const std::vector<Verdict>& verdicts) {
  return join(verdicts, " ", [](const Verdict& verdict) {
    return verdict.failures.empty() ? name_of(verdict.outcome)
                                    : name_of(verdict.failures.front().kind);
  });
}

class LiveWorker : public testing::Test {
 protected:
  static Environment on_cpu(const Backend& backend) {
    return {wanted_environment({{}, {}}).python, "cpu", backend, source_root() / "tests/backends"};
  }

  static Program of_four(const std::vector<Op>& ops, DType dtype = DType::float32) {
    return program_of({{dtype, {1, 2, 3, 4}}}, ops);
  }

  ScratchFolder scratch;
};

// If a later torch mends one of these bugs, it needs another.
TEST_F(LiveWorker, EachProgramOfABatchGetsItsOwnVerdictAndFeatures) {
  Program trained = of_four({{"mul.Tensor", {x0, x0}}});
  trained.calls[0].inputs[0].requires_grad = true;
  std::vector<Program> programs{
      of_four({{"neg", {x0}}}), of_four({{"unfold", {x0, 0, 1, 2}}, {"mul_.Tensor", {t(0), 2}}}),
      program_of({{DType::float16, std::vector<Real>(12, 1)}}, {{"sum", {x0, DType::boolean}}}),
      trained, of_four({{"flip", {x0, Shape{0}}}}, DType::int32)};
  Worker worker(on_cpu(Backend::inductor), Seconds(300), scratch.path());
  const std::vector<Verdict> verdicts = judge_all(worker, programs, quick(Backend::inductor));
  // The third has a kernel that does not build, where Inductor vectorises.
  EXPECT_EQ(outcomes(verdicts),
            cat("agree mutation ", outcomes({judge(worker, programs[2])}), " agree agree"));

  RunOptions dry = quick(Backend::inductor);
  dry.is_dry = true;
  EXPECT_EQ(judge(worker, of_four({{"abs", {x0}}}), dry).outcome, Outcome::inconclusive);
  // Nor is one run that happens to be built, or an error in it would seem to need no kernel.
  EXPECT_EQ(judge(worker, programs[0], dry).outcome, Outcome::inconclusive);

  // Code is reported when it is first reached, and decisions every time.
  const Features again = judge(worker, programs[0], quick(Backend::inductor)).features;
  const auto decisions = [](Features features) {
    std::erase_if(features, [](Feature feature) { return kind_of(feature) != kDecisionKind; });
    return features;
  };
  EXPECT_FALSE(decisions(again).empty());
  EXPECT_EQ(decisions(again), decisions(verdicts[0].features));
  EXPECT_NE(decisions(again), decisions(verdicts[4].features));
  if (release_of(worker.environment().python_version) >= release_of("3.12")) {
    EXPECT_GT(verdicts[0].features.size(), 10 * again.size());
  }
}

// A write through expand() turns an infinity into NaN, and is right for other numbers.
void expect_added_calls_to_show_a_bug(const Environment& environment,
                                      const ScratchFolder& scratch) {
  const auto times = [](int factor, Real value) {
    return program_of({{DType::float32, {value, 2}}}, {{"mul.Tensor", {x0, factor}}});
  };
  Program trained =
      program_of({{DType::float32, {1, 2}}}, {{"mul.Tensor", {x0, x0}}, {"sum", {t(0)}}});
  trained.calls[0].inputs[0].requires_grad = true;
  const Program expanded =
      program_of({{DType::float32, {1, 2}}},
                 {{"expand", {x0, Shape{1, -1}}}, {"add_.Tensor", {t(0), 1}}}, std::vector<Ref>{});
  std::vector programs{expanded, times(3, 1), trained};
  std::vector<std::vector<Call>> added(programs.size());
  for (const Real value : {3.0L, 4.0L, 5.0L, 6.0L, kInfinity}) {
    for (std::size_t i = 0; i < programs.size(); ++i) {
      added[i].push_back(programs[i].calls[0]);
      added[i].back().buffers = times(0, value).calls[0].buffers;
    }
  }
  Worker worker(environment, Seconds(300), scratch.path());
  const std::vector<Verdict> verdicts =
      judge_all(worker, programs, quick(Backend::inductor), added);
  EXPECT_EQ(outcomes(verdicts), "mutation agree agree");
  EXPECT_EQ(programs[0].calls.back(), added[0].back());
  EXPECT_EQ(std::pair(verdicts[1].data_sets, verdicts[2].data_sets), std::pair(6L, 6L));
}

TEST_F(LiveWorker, AnAddedCallShowsWhatAProgramsOwnDataDoNot) {
  expect_added_calls_to_show_a_bug(on_cpu(Backend::inductor), scratch);
}

TEST_F(LiveWorker, SoItDoesInTritonKernelsThatAreBuiltTogether) {
  if (list_gpus().empty()) GTEST_SKIP() << "it needs a GPU";
  Environment environment = on_cpu(Backend::inductor);
  environment.device = "cuda";
  expect_added_calls_to_show_a_bug(environment, scratch);
}

TEST_F(LiveWorker, AnAddedSizeRunsOnlyTheCodeThatIsThere) {
  const Backend backend = Backend::named("faulty:forgets_a_vectors_tail");
  std::vector programs(2, of_four({{"neg", {x0}}}));
  programs[0].compile.shapes = Shapes::automatic;  // which is static at first
  programs[1].compile.shapes = Shapes::dynamic;
  const Program longer = program_of({{DType::float32, std::vector<Real>(9, 1)}}, {{"neg", {x0}}});
  Worker worker(on_cpu(backend), Seconds(300), scratch.path());
  const std::vector<Verdict> verdicts =
      judge_all(worker, programs, quick(backend), std::vector(2, longer.calls));
  EXPECT_EQ(outcomes(verdicts), "agree value");
  EXPECT_EQ(verdicts[0].data_sets, 1);
  EXPECT_EQ(programs[1].calls.back(), longer.calls[0]);
}

TEST_F(LiveWorker, AForkedScriptEndsAsInPlainPythonAndLeavesNothingToTheNext) {
  Worker worker(on_cpu(Backend::aot_eager), Seconds(300), scratch.path());
  worker.fork_scripts();
  const auto ending = [&](const std::string& script) {
    const ScriptResult result = worker.run_script("import os, sys\n" + script);
    return cat(result.exit_code, ' ', result.output.substr(0, result.output.find('\n')));
  };
  EXPECT_EQ(ending("sys.modules['torch'].mark = 1; print(__name__, len(sys.argv))"),
            "0 __main__ 1");
  EXPECT_EQ(ending("print(hasattr(sys.modules['torch'], 'mark')); sys.exit(1)"), "1 False");
  EXPECT_EQ(ending("assert False"), "1 Traceback (most recent call last):");
  // Any other end is left to a process of its own.
  EXPECT_EQ(ending("print('torch' in sys.modules); sys.exit(2)"), "2 False");
  EXPECT_EQ(ending("os.abort()"), "-1 ");
  EXPECT_EQ(ending("print('torch' in sys.modules)"), "0 True");
}

TEST_F(LiveWorker, ATorchWithoutBytecodeGetsAFolderForIt) {
  setenv("PYTHONPYCACHEPREFIX", (scratch.path() / "nothing").c_str(), 1);
  setenv("PYTHONDONTWRITEBYTECODE", "1", 1);
  Worker worker(on_cpu(Backend::aot_eager), Seconds(300), scratch.path());
  EXPECT_HAS(worker.run_script("import sys; print(sys.pycache_prefix)").output, "/bytecode\n");
  EXPECT_FALSE(std::filesystem::is_empty(scratch.path() / "bytecode"));
  unsetenv("PYTHONPYCACHEPREFIX");
  unsetenv("PYTHONDONTWRITEBYTECODE");
}

TEST_F(LiveWorker, ModesThatAFailureLeavesOnDoNotReachTheNextProgram) {
  Worker worker(on_cpu(Backend::named("faulty:leaves_modes_on")), Seconds(300), scratch.path());
  Program trained = of_four({{"abs", {x0}}});
  trained.calls[0].inputs[0].requires_grad = true;
  EXPECT_EQ(outcomes({judge(worker, of_four({{"neg", {x0}}})), judge(worker, trained)}),
            "compile_error agree");
}

TEST_F(LiveWorker, ACrashCostsTheRestOfABatchNothing) {
  Worker worker(on_cpu(Backend::named("faulty:crashes")), Seconds(300), scratch.path());
  const Program harmless = of_four({{"abs", {x0}}});
  std::vector programs{harmless, of_four({{"cat", {std::vector{x0, x0}, 0}}}), harmless};
  EXPECT_EQ(outcomes(judge_all(worker, programs, quick(Backend::named("faulty:crashes")))),
            "agree crash agree");
}

}  // namespace
}  // namespace viewfuzz

// The commands against real torch.compile, on the GPU if there is one.
#include "cli/command.h"
#include "ir/json.h"
#include "judge/judge.h"
#include "target/worker.h"
#include "tests/support/cli.h"

namespace viewfuzz {
namespace {

using Live = CliTest;

const Data kRow{DType::float32, {1, 2, 3, 4, 5}};

TEST_F(Live, DoctorNamesTheTorchAndSeesThePlantedFault) {
  const Ran ran = viewfuzz({"doctor", "--json"});
  ASSERT_EQ(ran.code, 0) << ran.err;
  EXPECT_HAS(ran.json().at("torch"), "2.");
  EXPECT_HAS(ran.json().at("planted_fault"), "eager 2.0, compiled 2.0000002");
}

TEST_F(Live, InductorsLegalDifferencesAreNoFindings) {
  std::vector<std::string> words{"check", "--json"};
  for (const auto& entry : std::filesystem::directory_iterator(source_root() / "corpus/benign"))
    words.push_back(entry.path());
  const Ran ran = viewfuzz(words);
  EXPECT_EQ(ran.code, 0) << ran.err;
  ASSERT_GE(ran.json().size(), 12U);
  for (const nlohmann::json& result : ran.json())
    EXPECT_EQ(result.at("verdict"), "agree") << result;
}

TEST_F(Live, GuardBytesDoNotHideThatInputsOfTwoDtypesShareMemory) {
  Program program = program_of({kRow}, {{"add_.Tensor", {x0, 1}}, {"add.Tensor", {x1, 1}}});
  program.calls[0].inputs.push_back({.buffer = 0, .layout = {DType::int32, {2}, {1}, 1}});
  const Ran ran = viewfuzz({"check", "--backend", "aot_eager", save("shared.json", program)});
  EXPECT_HAS(ran.out, "torch declines on purpose");
}

TEST_F(Live, ARealCampaignJudgesWhatItGenerates) {
  const Ran ran =
      viewfuzz({"fuzz", "--programs", "12", "--seed", "2", "--jobs", "1", "--no-reduce", "--json"});
  ASSERT_LE(ran.code, 1) << ran.err;
  const nlohmann::json totals = ran.json();
  EXPECT_EQ(totals.at("programs"), 12);
  EXPECT_EQ(totals.at("inconclusive"), 0);
  EXPECT_EQ(totals.at("hits_unconfirmed"), 0);
  EXPECT_GT(totals.at("cpu_seconds"), 1);
}

// If a later torch mends unfold(), this needs another real bug.
TEST_F(Live, MinimizeFindsTheRealBugInALongerProgram) {
  const Program program = program_of({kRow, kRow}, {{"mul.Tensor", {x1, 3}},
                                                    {"unfold", {x0, 0, 2, 2}},
                                                    {"mul_.Tensor", {t(1), 2}},
                                                    {"add.Tensor", {x0, t(0)}},
                                                    {"sum.dim_IntList", {t(3), Shape{0}}}});
  const Ran ran = viewfuzz(
      {"minimize", save("long one.json", program), "-o", "bug.py", "--format", "strict", "--json"});
  ASSERT_EQ(ran.code, 0) << ran.err;
  EXPECT_EQ(ran.json().at("ops_before"), 5);
  EXPECT_EQ(ran.json().at("ops"), 2);
  EXPECT_EQ(ran.json().at("stage"), "aot_autograd");

  const std::string script = read_file(path("bug.py"));
  const auto with_backend = [&](const std::string& name) {
    return std::string(script).replace(script.find("BACKEND = "), 0,
                                       "BACKEND = '" + name + "'  # ");
  };
  EXPECT_HAS(script, "torch.set_num_threads(1)");
  EXPECT_HAS(python(script).out, "got 0.0, expected");
  EXPECT_EQ(python(with_backend("eager")).code, 0);
  EXPECT_EQ(python(with_backend("no such backend")).code, 2);
}

// If a later torch mends this, it needs another bug in a pattern.
TEST_F(Live, APatternCanBeLeftOutByItsName) {
  const ScratchFolder scratch;
  Worker worker({wanted_environment({{}, {}}).python, "cpu", Backend::inductor}, Seconds(120),
                scratch.path());
  const Program program =
      program_from_json(read_file(source_root() / "corpus/bugs/softmax_dtype/witness.json"));
  RunOptions run_options = Backend::inductor;
  run_options.explains = true;
  const CompilerStep pattern{CompilerStep::Kind::pattern, "mul_softmax_pattern"};
  const std::vector<CompilerStep> steps = worker.run(program, run_options).steps;
  ASSERT_EQ(std::ranges::count(steps, pattern), 1)
      << join(steps, ", ", [](const CompilerStep& step) { return describe(step); });
  EXPECT_EQ(judge(worker, program).outcome, Outcome::diverge);
  run_options.disabled = {pattern};
  EXPECT_EQ(judge(worker, program, run_options).outcome, Outcome::agree);
}

TEST_F(Live, FuzzRefusesABrokenEnvironmentAndStoresNothing) {
  const auto refusal = [&](std::vector<std::string> flags) {
    flags.insert(flags.begin(), {"fuzz", "--programs", "5"});
    const Ran ran = viewfuzz(flags);
    EXPECT_EQ(ran.code, 2);
    EXPECT_FALSE(std::filesystem::exists(path("viewfuzz.db")));
    return ran.err;
  };
  EXPECT_HAS(refusal({"--backend", "faulty:always_raises"}), "the licence server is down");
  EXPECT_HAS(refusal({"--backend", "nowhere:backend"}), "No module named 'nowhere'");
  EXPECT_HAS(refusal({"--device", "cuda:99"}), "CUDA device");
  variables["TORCHDYNAMO_DISABLE"] = "1";
  EXPECT_HAS(refusal({"--backend", "aot_eager"}), "Unset TORCHDYNAMO_DISABLE.");
  variables = {{"CXX", "/no/compiler"}};
  EXPECT_HAS(refusal({"--device", "cpu"}), "C++ compiler");
}

TEST_F(Live, ALeftoverBisectionIsAnErrorAndNoPass) {
  variables["TORCH_BISECT_BACKEND"] = "eager";
  const Ran ran = viewfuzz({"check", save("neg.json", program_of({kRow}, {{"neg", {x0}}}))});
  EXPECT_EQ(ran.code, 2);
  EXPECT_HAS(ran.err, "Unset TORCH_BISECT_BACKEND.");
}

TEST_F(Live, SettingsAreShownWithoutPathsOrSecretsAndTf32IsOff) {
  write_file(path("strict.py"), R"(import torch
def backend(graph, inputs):
    assert not (torch.backends.cuda.matmul.allow_tf32 or torch.backends.cudnn.allow_tf32)
    return graph.forward
)");
  variables.insert({{"TORCH_ALLOW_TF32_CUBLAS_OVERRIDE", "1"},
                    {"TORCHINDUCTOR_FREEZING", "1"},
                    {"TORCHINDUCTOR_PROFILE_OUTPUT", "/home/me/profile"},
                    {"TORCHINDUCTOR_REDIS_URL", "secret"},
                    {"TORCHINDUCTOR_CACHE_DIR", path("cache")}});
  const Ran ran = viewfuzz({"doctor", "--backend", "strict:backend", "--json"});
  ASSERT_EQ(ran.code, 0) << ran.err;
  nlohmann::json settings = ran.json().at("settings");
  settings.erase("CXX");  // many machines have it set
  EXPECT_EQ(settings.dump(),
            R"json({"TORCHINDUCTOR_FREEZING":"1","TORCHINDUCTOR_PROFILE_OUTPUT":"(a path)"})json");
}

TEST_F(Live, ASignalEndsACampaignCleanly) {
  std::filesystem::create_directory(path("tmp"));
  variables["TMPDIR"] = path("tmp");
  const Ran ran = run({"sh", "-c", R"("$0" fuzz --backend aot_eager --time 1h --json 2>log &
                                      until grep -qs Fuzzing log || ! kill -0 $!; do sleep 0.1; done; kill -TERM $!; wait $!)",
                       viewfuzz_binary()});
  EXPECT_EQ(ran.code, ran.json().at("programs") == 0 ? 2 : 0) << read_file(path("log"));
  for (const auto& entry : std::filesystem::directory_iterator(path("tmp")))
    EXPECT_FALSE(has(entry.path().filename().string(), "viewfuzz"));
}

}  // namespace
}  // namespace viewfuzz

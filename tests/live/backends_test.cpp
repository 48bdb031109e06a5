// Fuzzes the backends in tests/backends through real Dynamo, on the GPU if there is one.
#include "base/files.h"
#include "target/gpus.h"
#include "tests/support/cli.h"

namespace viewfuzz {
namespace {

struct Fault {
  std::string backend;
  std::string kind;
  std::string severity;
  std::string ops;  // few, so that the fault is met soon and other bugs are not
  std::string programs = "12";
  std::string profile = "forward";
};

class FaultyBackend : public CliTest, public testing::WithParamInterface<Fault> {};

TEST_P(FaultyBackend, IsCaughtWithASmallReproThatWorks) {
  const Fault& fault = GetParam();
  std::vector<std::string> words{
      "fuzz",        "--backend",  "faulty:" + fault.backend,
      "--seed",      "1",          "--jobs",
      "1",           "--programs", fault.programs,
      "--ops",       fault.ops,    "--profile",
      fault.profile, "--timeout",  fault.kind == "timeout" ? "2s" : "60s",
      "--json"};
  // Every step of reducing these would wait for a new worker.
  const bool kills = fault.kind == "crash" || fault.kind == "timeout";
  if (kills) words.emplace_back("--no-reduce");
  const Ran fuzzed = viewfuzz(words);
  ASSERT_LE(fuzzed.code, 1) << fuzzed.err;
  EXPECT_EQ(fuzzed.json().at("programs").dump(), fault.programs);

  const nlohmann::json findings = viewfuzz({"list", "--json"}).json();
  const auto finding =
      std::find_if(findings.begin(), findings.end(), [&](const nlohmann::json& found) {
        return found.at("kind") == fault.kind && found.at("severity") == fault.severity;
      });
  ASSERT_NE(finding, findings.end()) << findings;
  EXPECT_TRUE(kills || finding->at("ops") <= 2) << *finding;
  EXPECT_EQ(fuzzed.code, findings.front().at("severity") == "low" ? 0 : 1);

  // The campaign has seen the script exit 1.
  EXPECT_EQ(python(viewfuzz({"repro", finding->at("id").dump()}).out, "--eager").code, 0);
}

// The faults of the other kinds are in five_faults.
INSTANTIATE_TEST_SUITE_P(
    Live, FaultyBackend,
    testing::Values(Fault{"copies_a_view", "alias", "medium", "transpose,neg"},

                    Fault{"keeps_reduced_dims", "shape", "high", "sum,slice"},
                    Fault{"transposes_storage", "layout", "low", "add,mul"},
                    Fault{"doubles_a_gradient", "grad", "high", "add,slice", "4", "backward"},
                    Fault{"writes_before_an_input", "memory", "high", "neg,slice", "30"},
                    Fault{"raises", "compile_error", "medium", "cat,neg"},
                    Fault{"crashes", "crash", "high", "cat", "1"},
                    Fault{"hangs", "timeout", "medium", "cat", "1"}),
    [](const auto& info) { return info.param.backend; });

using Live = CliTest;

TEST_F(Live, FiveFaultsMakeAFindingEachAndFewMore) {
  viewfuzz({"fuzz", "--backend", "faulty:five_faults", "--ops", "mul,add_,clone,sum,flip,neg,slice",
            "--dtypes", "float32", "--profile", "forward", "--programs", "23", "--seed", "70",
            "--no-feedback", "--jobs", "1"});
  const Ran listed = viewfuzz({"list"});
  for (const char* title :
       {"wrong values for mul()", "in an input after add_()", "an alias of an input from clone()",
        "a wrong dtype from sum()", "wrong values for flip()"})
    EXPECT_HAS(listed.out, title);
  EXPECT_LE(split_lines(listed.out).size(), 1U + 7U) << listed.out;

  // The scripts find the backend by themselves.
  variables.erase("PYTHONPATH");
  EXPECT_EQ(python(viewfuzz({"repro", "1"}).out).code, 1);
  std::set<std::string> kinds;
  for (const nlohmann::json& finding : viewfuzz({"list", "--json"}).json()) {
    if (!kinds.insert(finding.at("kind")).second) continue;
    EXPECT_EQ(python(viewfuzz({"repro", finding.at("id").dump()}).out, "--eager").code, 0)
        << finding;
  }
}

TEST_F(Live, EachFaultOfAUsersOpIsOneFindingInItsAuthorsWords) {
  EXPECT_EQ(viewfuzz({"fuzz", "--with", "own_ops:faulty", "--backend", "aot_eager", "--programs",
                      "24", "--seed", "1", "--jobs", "1"})
                .code,
            1);
  const Ran listed = viewfuzz({"list"});
  for (const char* title : {"own::counts writes to `counter` and does not declare it",
                            "own::widens gives the wrong dtype",
                            "own::keeps_strides gives the wrong strides", "no fake kernel"})
    EXPECT_HAS(listed.out, title);
  EXPECT_EQ(split_lines(listed.out).size(), 1U + 4U) << listed.out;
  EXPECT_EQ(viewfuzz({"list", "--json"}).json().at(0).at("stage"), "user_op");
  EXPECT_EQ(python(viewfuzz({"repro", "1"}).out, "--eager").code, 0);
}

TEST_F(Live, HonestOpsOfTheUsersAreNotBlamedAndACompilerThatMistreatsThemIs) {
  const Ran ran = viewfuzz({"fuzz", "--with", "own_ops", "--backend", "aot_eager", "--programs",
                            "16", "--seed", "1", "--triage-share", "0", "--jobs", "1", "--json"});
  EXPECT_EQ(cat(ran.json().at("hits"), ' ', ran.json().at("unjudged")), "0 []");
  EXPECT_HAS(ran.err, "own_ops.reads_as_dense gives other values");

  const Ran faulty =
      viewfuzz({"fuzz", "--with", "own_ops", "--backend", "faulty:skips_custom_ops", "--programs",
                "16", "--seed", "1", "--triage-share", "0", "--jobs", "1", "--json"});
  EXPECT_GT(faulty.json().at("hits"), 0) << faulty.err;
}

TEST_F(Live, AnExampleThatCannotBeUsedIsNamed) {
  for (const auto& [name, reason] :
       {std::pair{"own_ops:random", "own_ops.noise: it gives other results each time"},
        {"own_ops:raising", "example 1 of own_ops.raising, own_ops.scale_into, raises"}}) {
    const Ran ran = viewfuzz({"fuzz", "--with", name, "--backend", "aot_eager"});
    EXPECT_EQ(ran.code, 2);
    EXPECT_HAS(ran.err, reason);
  }
}

TEST_F(Live, AFaultInOneRunOfFiveIsCaughtAtARealSizeAndCounted) {
  Program program =
      program_of({{DType::float32, {1, 2, 3}}}, {{"sum.dim_IntList", {x0, Shape{0}}}});
  program.compile.real_sizes = {{3, 5000}};
  viewfuzz(
      {"minimize", "--backend", "slight:races", save("race.json", program), "-o", path("bug.py")});
  const Ran ran = python(read_file(path("bug.py")));
  EXPECT_EQ(ran.code, 1);
  EXPECT_HAS(ran.out, "wrong in 4 of 20 runs");
}

TEST_F(Live, AFaultInTheLastElementOfALargeSumIsReducedToTheSizeThatItNeeds) {
  const std::string file = source_root() / "tests/fixtures/program_v3_real_sizes.json";
  const Ran minimized = viewfuzz(
      {"minimize", "--backend", "slight:skips_the_last_element", file, "-o", path("bug.py")});
  const std::string script = read_file(path("bug.py"));
  EXPECT_HAS(script, "whole_numbers((1025,)") << minimized.out << minimized.err;
  EXPECT_EQ(python(script).code, 1);
  EXPECT_EQ(python(script, "--eager").code, 0);
}

TEST_F(Live, AtRealSizesOtherRoundingIsNoBugAndASlightErrorIs) {
  Program program = program_of({{DType::float32, {1, 2, 3, 4, 5, 6}, Shape{2, 3}}},
                               {{"div.Tensor", {x0, 3}}, {"softmax.int", {t(0), 1}}});
  program.compile.real_sizes = {{2, 40}, {3, 1500}};
  const std::string file = save("softmax.json", program);
  const Ran honest = viewfuzz({"check", file});
  EXPECT_HAS(honest.out, ": agree");
  EXPECT_HAS(honest.out, "within wider bounds");
  variables["SLIGHT"] = "softmax float32";
  EXPECT_HAS(viewfuzz({"check", "--backend", "slight:scales_a_result", file}).out, "high  value");
}

TEST_F(Live, AWrongByteOrderIsCaughtInBothSpellingsOfRowwiseUnpacking) {
  for (const char* backend : {"faulty:bitcasts_big_endian", "faulty:shifts_big_endian"}) {
    const Ran ran = viewfuzz({"check", "--backend", backend, "--json",
                              source_root() / "corpus/regressions/target3_rowwise.json"});
    EXPECT_EQ(ran.json().at(0).at("kinds").dump(), R"(["value"])") << ran.err;
  }
}

TEST_F(Live, AFaultInAnInt8TemplatesEpilogueIsCaught) {
  if (list_gpus().empty()) GTEST_SKIP() << "Triton templates need a GPU";
  variables["KERNELS"] = path("kernels");
  const std::string file = source_root() / "corpus/regressions/target2_int8_epilogue.json";
  EXPECT_HAS(viewfuzz({"check", "--backend", "templates:honest", file}).out, ": agree");
  EXPECT_HAS(read_file(path("kernels")), "triton_tem_fused__int_mm");
  EXPECT_HAS(viewfuzz({"check", "--backend", "templates:doubles_the_scale", file}).out,
             "high  value");
}

TEST_F(Live, ComputeSanitizerSeesAStrayRead) {
  if (list_gpus().empty()) GTEST_SKIP() << "compute-sanitizer needs a GPU";
  const std::string file =
      save("neg.json", program_of({{DType::int16, {1, 2, 3, 4}}}, {{"neg", {x0}}}));
  EXPECT_HAS(
      viewfuzz({"check", "--sanitize", "--backend", "faulty:reads_after_an_input", file}).out,
      "high  memory  compute-sanitizer");
}

TEST_F(Live, ASliceThatRepacksIsBlamedOnTheSubclass) {
  const Ran ran =
      viewfuzz({"fuzz", "--subclass", "weights:repacks_a_slice", "--backend", "aot_eager", "--seed",
                "1", "--jobs", "1", "--programs", "12", "--json"});
  ASSERT_EQ(ran.code, 1) << ran.err;
  const nlohmann::json finding = ran.json().at("findings").at(0);
  EXPECT_EQ(finding.at("stage"), "subclass");
  const std::string script = viewfuzz({"repro", finding.at("id").dump()}).out;
  EXPECT_EQ(python(script).code, 1);
  EXPECT_EQ(python(script, "--eager").code, 0);
}

TEST_F(Live, ASliceWithTheWrongScalesIsCaught) {
  Program program =
      program_of({{DType::bfloat16, {1, 2, 30, 40}, Shape{2, 2}}}, {{"narrow", {x0, 0, 1, 1}}});
  program.calls[0].inputs[0].quantized = true;
  const Ran ran = viewfuzz({"check", "--subclass", "weights:takes_the_first_scales", "--backend",
                            "aot_eager", save("shard.json", program)});
  EXPECT_HAS(ran.out, "high  value  output[0, 0]: plain 30.0, subclass 1.5");
}

TEST_F(Live, ACorrectSubclassCausesNoHitInEager) {
  const Ran ran =
      viewfuzz({"fuzz", "--subclass", "weights:correct", "--backend", "graph_runner:plain",
                "--seed", "1", "--jobs", "1", "--programs", "40", "--json"});
  ASSERT_EQ(ran.code, 0) << ran.err;
  EXPECT_EQ(ran.json().at("hits"), 0);
  EXPECT_GT(ran.json().at("refused"), 0);
  EXPECT_GT(ran.json().at("ops"), 40);
}

class LegalBackend : public CliTest, public testing::WithParamInterface<std::string> {};

// VIEWFUZZ_LEGAL_PROGRAMS=5000 makes this the full measurement.
TEST_P(LegalBackend, CausesNoHitAlthoughItDiffersFromEager) {
  const char* programs = std::getenv("VIEWFUZZ_LEGAL_PROGRAMS");
  const char* enough = GetParam() == "fp32_intermediates" ? "400" : "1000";  // for a deviation
  variables["DEVIATIONS"] = path("deviations");
  const Ran fuzzed =
      viewfuzz({"fuzz", "--backend", "legal:" + GetParam(), "--profile", "arithmetic", "--seed",
                "1", "--programs", programs != nullptr ? programs : enough, "--jobs", "1",
                "--no-feedback", "--json"});
  ASSERT_EQ(fuzzed.code, 0) << fuzzed.err;
  const nlohmann::json totals = fuzzed.json();
  EXPECT_EQ(totals.at("hits"), 0);
  EXPECT_LE(totals.at("invalid").get<int>() + totals.at("inconclusive").get<int>(),
            totals.at("programs").get<int>() / 100);
  EXPECT_GE(totals.at("float_checked_fraction"), 0.9);
  ASSERT_TRUE(std::filesystem::exists(path("deviations")));
  std::cout << totals.dump()
            << "\nresults unlike eager's: " << split_lines(read_file(path("deviations"))).size()
            << '\n';
}

INSTANTIATE_TEST_SUITE_P(Live, LegalBackend,
                         testing::Values("fp32_intermediates", "fused_multiply_add",
                                         "reordered_sums"),
                         [](const auto& info) { return info.param; });

}  // namespace
}  // namespace viewfuzz

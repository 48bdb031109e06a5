// A run that has not looked must not pass for a clean one.
#include "cli/campaigns.h"
#include "tests/support/cli.h"

namespace viewfuzz {
namespace {

using ExitCodes = CliTest;

TEST(TooLittle, ARunThatJudgedUnderHalfOfItsProgramsSaysWhy) {
  CampaignTotals totals{.programs = 60, .unjudged = {{"inconclusive", "a worker was killed", 54}}};
  for (const Purpose purpose : {Purpose::gate, Purpose::exploring}) {
    EXPECT_EQ(why_too_little({}, totals, false, purpose),
              "only 6 of 60 programs could be judged. The commonest reason, for 54: a worker was "
              "killed");
  }
  totals.unjudged[0].programs = 30;
  EXPECT_EQ(why_too_little({}, totals, false, Purpose::gate), "");
}

TEST(TooLittle, ANightMustGetThroughHalfOfTheProgramsThatWereAskedFor) {
  EXPECT_HAS(why_too_little({.programs = 60}, {.programs = 6}, false, Purpose::gate),
             "only 6 of the 60");
  EXPECT_EQ(why_too_little({.programs = 60}, {.programs = 6, .avoided = 54}, false, Purpose::gate),
            "");
}

TEST(TooLittle, ASignalSpoilsANightAndOnlyAFuzzRunThatHasJudgedNothing) {
  EXPECT_HAS(why_too_little({}, {.programs = 500}, true, Purpose::gate), "a signal");
  EXPECT_HAS(why_too_little({}, {}, true, Purpose::exploring), "a signal");
  EXPECT_EQ(why_too_little({}, {.programs = 500}, true, Purpose::exploring), "");
}

TEST(TooLittle, TheCpuDoesNotStandInForAMissingGpu) {
  const Environment cpu{.device = "cpu", .built_for_gpus = true};
  const std::vector<Campaign> on_a_gpu{{.environment = {.device = "cuda"}}};
  EXPECT_EQ(why_gpu_is_missed(cpu, {}, Purpose::gate), "it is built for one");
  EXPECT_EQ(why_gpu_is_missed(cpu, {}, Purpose::exploring), "");
  EXPECT_HAS(why_gpu_is_missed({.device = "cpu"}, on_a_gpu, Purpose::exploring), "last campaign");
  EXPECT_EQ(why_gpu_is_missed({.device = "cuda"}, on_a_gpu, Purpose::gate), "");
}

TEST_F(ExitCodes, NoReportOfANightThatWasStoppedOrKilledLooksGreen) {
  for (const std::string signal : {"TERM", "KILL"}) {
    write_file(path("python"), cat("#!/bin/sh\nkill -", signal, " $PPID\nexec sleep 1000\n"));
    std::filesystem::permissions(path("python"), std::filesystem::perms::owner_all);
    variables["TMPDIR"] = path("");
    const Ran ran = viewfuzz({"nightly", "--python", "./python", "-o", signal});
    EXPECT_EQ(ran.code, signal == "TERM" ? 2 : -9);
    EXPECT_HAS(read_file(path(signal + "/summary.md")), "# viewfuzz: ERROR, too little was tested");
    EXPECT_HAS(read_file(path(signal + "/junit.xml")), R"(tests="1" failures="0" errors="1")");
    EXPECT_HAS(read_file(path(signal + "/report.html")),
               signal == "TERM" ? "a signal stopped the run" : "the run did not finish");
  }
  EXPECT_HAS(read_file(path("TERM/summary.md")), "the database has no earlier campaign");
}

TEST_F(ExitCodes, AMistakeInTheCommandStopsGitBisect) {
  write_file(path("bug.py"), "");
  write_file(path("broken.json"), "{");
  write_file(path("bisect.ini"), "[check]\nbisect = true\n");
  const std::vector<std::vector<std::string>> mistakes{
      {"check", "--bisect", "bug.py", "--devcie", "cpu"},
      {"check", "--bisect", "bug.py", "--device", "tpu"},
      {"check", "--bisect", "bug.py", "--jobs", "0"},
      {"check", "--bisect", "bug.py", "--timeout", "soon"},
      {"check", "--bisect", "bug.py", "--config", "none.ini"},
      {"check", "--bisect", "bug.py", "--python", "/no/python"},
      {"check", "--bisect", "missing.py"},
      {"check", "--bisect", "broken.json"},
      {"check", "--bisect"},
      {"check", "--bisetc", "bug.py"},
      {"chekc", "--bisect", "bug.py"},
      {"check", "--config=bisect.ini", "bug.py", "--devcie", "cpu"}};
  for (const std::vector<std::string>& words : mistakes)
    EXPECT_EQ(viewfuzz(words).code, 128) << join(words, " ");
}

}  // namespace
}  // namespace viewfuzz

#include "triage/known_bugs.h"

#include <gtest/gtest.h>

#include "tests/support/programs.h"

namespace viewfuzz {
namespace {

const Data kQuintet{DType::float32, {1, 2, 3, 4, 5}};
const Program kUnfoldWrite =
    program_of({kQuintet}, {{"unfold", {x0, 0, 2, 2}}, {"add_.Tensor", {t(0), 1}}});
const Environment kTorch{.device = "cpu", .torch = "2.10.0+cpu"};

KnownBugs bugs_of(const std::string& fields) {
  return known_bugs_from_json(R"({"format": 1, "bugs": [{"title": "t", )" + fields + "}]}");
}

bool knows(const KnownBugs& bugs, const Traits& traits = {"unfold", "write"}) {
  return recognise(bugs, {kUnfoldWrite, kTorch, Kind::mutation, Stage::aot_autograd, traits,
                          "x[4]: eager 5.0"}) != nullptr;
}

TEST(KnownBugs, AMatchNeedsEveryPartThatItNames) {
  EXPECT_TRUE(knows(bugs_of(R"("matches": [{"ops": ["unfold", "add_"], "dtypes": ["float32"]}])")));
  for (const char* other :
       {R"("kinds": ["alias"])", R"("stage": "inductor")", R"("device": "cuda")",
        R"("dtypes": ["int8"])", R"("error": "KeyError")", R"("raised_in": "lower")",
        R"("culprit": "pass a")"})
    EXPECT_FALSE(knows(bugs_of(cat(R"("matches": [{"ops": ["unfold", "write"], )", other, "}]"))))
        << other;
}

TEST(KnownBugs, AFindingThatNeedsAnotherOpIsAnotherBug) {
  EXPECT_FALSE(
      knows(bugs_of(R"("matches": [{"ops": ["unfold", "write"]}])"), {"unfold", "write", "flip"}));
}

TEST(KnownBugs, OtherOpsMayBeAllowedButNoOtherWayToCompile) {
  const KnownBugs bugs = bugs_of(R"("matches": [{"ops": ["unfold", "write"], "other_ops": true}])");
  EXPECT_TRUE(knows(bugs, {"unfold", "write", "flip"}));
  EXPECT_FALSE(knows(bugs, {"flip", "write"}));
  Program planned = kUnfoldWrite;
  planned.compile.switches = {"memory-planning"};
  const Traits traits{"unfold", "write", "memory-planning"};
  EXPECT_EQ(recognise(bugs, {planned, kTorch, Kind::mutation, Stage::inductor, traits}), nullptr);
}

TEST(KnownBugs, ASwitchThatOnlyLaysABugBareMakesNoOtherBug) {
  const auto knows_under = [](const std::string& name, Stage stage) {
    Program program = kUnfoldWrite;
    program.compile.switches = {name};
    return recognise(bugs_of(R"("matches": [{"ops": ["unfold", "write"]}])"),
                     {program, kTorch, Kind::mutation, stage, {"unfold", "write", name}}) !=
           nullptr;
  };
  EXPECT_TRUE(knows_under("no-fusion", Stage::inductor));
  EXPECT_TRUE(knows_under("memory-planning", Stage::aot_autograd));
  EXPECT_FALSE(knows_under("memory-planning", Stage::inductor));
}

TEST(KnownBugs, ACulpritAndARaisingFunctionAreMatchedByTheirWholeNames) {
  const auto knows_by = [](const std::string& culprit, const std::string& function) {
    const KnownBugs bugs = bugs_of(
        cat(R"("matches": [{"culprit": ")", culprit, R"(", "raised_in": ")", function, R"("}])"));
    return recognise(bugs, {.program = kUnfoldWrite,
                            .environment = kTorch,
                            .symptom = "compile_error medium | KeyError: oops | ir.py:make_view",
                            .culprit = "lowering view_copy"}) != nullptr;
  };
  EXPECT_TRUE(knows_by("lowering view_copy", "make_view"));
  EXPECT_FALSE(knows_by("lowering view", "make_view"));
  EXPECT_FALSE(knows_by("lowering view_copy", "view"));
}

TEST(KnownBugs, ABugIsKnownOnlyInTheReleasesThatHaveIt) {
  const auto in = [](const std::string& releases) {
    return knows(bugs_of(releases + R"(, "matches": [{"error": "x[4]"}])"));
  };
  EXPECT_TRUE(in(R"("since": "2.9", "fixed_in": "2.11")"));
  EXPECT_FALSE(in(R"("fixed_in": "2.10")"));
  EXPECT_FALSE(in(R"("since": "2.10.1")"));
}

TEST(KnownBugs, NotGeneratingIsASeparateChoiceAndNeedsTheOpsToMeet) {
  const std::string match = R"("matches": [{"ops": ["unfold", "write"]}])";
  const Program apart =
      program_of({kQuintet, kQuintet}, {{"add_.Tensor", {x1, 1}}, {"unfold", {x0, 0, 2, 2}}});
  EXPECT_FALSE(is_ruled_out(bugs_of(match), kUnfoldWrite, kTorch));
  EXPECT_TRUE(is_ruled_out(bugs_of(R"("generate": false, )" + match), kUnfoldWrite, kTorch));
  EXPECT_FALSE(is_ruled_out(bugs_of(R"("generate": false, )" + match), apart, kTorch));
}

TEST(KnownBugs, TheEntryThatShowPrintsMatchesItsFindingAlsoFromWindows) {
  const std::string text = known_bug_json(
      {kUnfoldWrite, kTorch, Kind::mutation, Stage::aot_autograd, {"unfold", "write"}},
      "d\xc3\xa9j\xc3\xa0 vu", "");
  const KnownBugs bugs = known_bugs_from_json("\xef\xbb\xbf" + join(split_lines(text), "\r\n"));
  EXPECT_TRUE(knows(bugs));
  EXPECT_EQ(bugs.at(0).title, "d\xc3\xa9j\xc3\xa0 vu");
}

TEST(KnownBugs, AMistakeIsNamedWithItsPlace) {
  const auto error = [](const std::string& fields) { return error_of([&] { bugs_of(fields); }); };
  EXPECT_HAS(error(R"("matches": [{"ops": ["unfolt"]}])"),
             R"(bugs[0].matches[0].ops[0] is "unfolt")");
  EXPECT_HAS(error(R"("matches": [{"kinds": ["value"]}])"), R"(needs "ops" or "error")");
  EXPECT_HAS(error(R"("matches": [{"ops": [], "other_ops": true}])"), "would match other bugs");
  EXPECT_HAS(error(R"("generate": false, "matches": [{"error": "x"}])"), "what to leave out");
  EXPECT_HAS(error(R"("since": "soon", "matches": [{"error": "x"}])"), "must be a release");
  EXPECT_HAS(error(R"("url": "", "matches": [])"), R"(unknown key "url")");
}

TEST(KnownBugs, EachShippedOneHasALinkOrTheWordsThatFoundNone) {
  const KnownBugs bugs = shipped_known_bugs();
  EXPECT_TRUE(knows(bugs));
  for (const KnownBug& bug : bugs) {
    EXPECT_TRUE(bug.link.starts_with("https://github.com/pytorch/pytorch/") ||
                bug.note.starts_with("No report found. Searched for: "))
        << bug.title;
  }
}

}  // namespace
}  // namespace viewfuzz

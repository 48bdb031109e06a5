#include "triage/known_bugs.h"

#include <gtest/gtest.h>

#include "ir/json.h"
#include "tests/support/programs.h"
#include "triage/traits.h"

namespace viewfuzz {
namespace {

const Data kPairOfFloats{DType::float32, {1, 2}};
const Program kFlippedWrite =
    program_of({kPairOfFloats}, {{"flip", {x0, Shape{0}}}, {"add_.Tensor", {t(0), 1}}});

KnownBugs parse_bugs(const std::string& text) {
  return known_bugs_from_json(text, [](const std::string& name) {
    if (name != "w.json") throw UserError("cannot read " + name);
    return to_json(kFlippedWrite);
  });
}

std::string mistake_in(const std::string& bug) {
  return error_of([&] { parse_bugs(R"({"format": 2, "bugs": [)" + bug + "]}"); });
}

TEST(KnownBugs, WhatShowPrintsIsReadBackAlsoFromWindows) {
  Fingerprint fingerprint = unmeasured_fingerprint(kFlippedWrite, {}, Stage::aot_autograd);
  fingerprint.is_measured = true;
  fingerprint.cures = {Cure::graph_breaks};
  fingerprint.spared = {Category::complex};
  fingerprint.step = {CompilerStep::Kind::pass, "p"};
  const std::string text =
      to_json(KnownBugs{{.title = "a \"b\"", .witnesses = {{kFlippedWrite, fingerprint}}}});
  const KnownBug read = parse_bugs("\xEF\xBB\xBF" + join(split_lines(text), "\r\n")).at(0);
  EXPECT_EQ(read.title, "a \"b\"");
  EXPECT_EQ(read.witnesses.at(0).program, kFlippedWrite);
  EXPECT_TRUE(read.witnesses.at(0).fingerprint == fingerprint);
}

TEST(KnownBugs, AFileOfPatternsGetsTheUpgradeStep) {
  EXPECT_HAS(
      error_of([] { parse_bugs(R"({"format": 1, "bugs": [{"title": "a", "matches": []}]})"); }),
      "viewfuzz show ID --as-known");
}

TEST(KnownBugs, AMistakeIsNamedWithItsPlace) {
  EXPECT_EQ(mistake_in(R"({"title": "a", "witnesses": [{"program": "w.json"}]})"), "no error");
  EXPECT_HAS(mistake_in(R"({"title": "a", "witnesses": []})"), "bugs[0].witnesses is empty");
  EXPECT_HAS(mistake_in(R"({"title": "a", "witnesses": [{"program": "v.json"}]})"),
             "bugs[0].witnesses[0].program is no program: cannot read v.json");
  EXPECT_HAS(
      mistake_in(R"({"title": "a", "witnesses": [{"program": "w.json", "fingerprint": {}}]})"),
      R"(fingerprint has no "symptom")");
}

TEST(KnownBugs, NotGeneratingNeedsTheOpsToMeet) {
  const KnownBugs bugs{{.generate = false, .witnesses = {{kFlippedWrite}}}};
  const Program apart =
      program_of({kPairOfFloats, kPairOfFloats},
                 {{"flip", {x0, Shape{0}}}, {"add_.Tensor", {x1, 1}}}, std::vector{t(0)});
  EXPECT_TRUE(is_ruled_out(bugs, kFlippedWrite));
  EXPECT_FALSE(is_ruled_out(bugs, apart));
  EXPECT_FALSE(is_ruled_out({{.witnesses = {{kFlippedWrite}}}}, kFlippedWrite));
}

TEST(KnownBugs, EachShippedOneHasALinkOrTheWordsThatFoundNoneAndFitsItsFingerprints) {
  const KnownBugs bugs = shipped_known_bugs();
  EXPECT_GT(bugs.size(), 100U);
  for (const KnownBug& bug : bugs) {
    EXPECT_TRUE(!bug.link.empty() || has(bug.note, "Searched for")) << bug.title;
    for (const auto& [program, fingerprint] : bug.witnesses) {
      ASSERT_TRUE(fingerprint) << bug.title;
      const bool needs_no_op = !program.python.empty() && is_in_python_alone(*fingerprint);
      EXPECT_EQ(needs_no_op ? Traits{} : ops_of(program, fingerprint->stage), fingerprint->ops)
          << bug.title;
      EXPECT_EQ(needs_of(program, fingerprint->stage), fingerprint->needs) << bug.title;
    }
  }
}

}  // namespace
}  // namespace viewfuzz

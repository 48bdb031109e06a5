#include "reports/junit.h"
#include "reports/summary.h"
#include "tests/support/browser.h"
#include "tests/support/reports.h"

namespace viewfuzz {
namespace {

class GateReport : public ReportTest {
 protected:
  GateReport() {
    store.begin_gate(campaign, "torch 2.10",
                     {{"a.py", 1, "f", "x = 1", false, 0}, {"a.py", 2, "f", kMarkup, false, 1}});
    store.reach_markers(campaign, {0});
    store.add_fix(campaign, {"An old bug", "https://example.org/1"});
    add(Severity::high, Status::fresh);
  }

  void add_regression() {
    Sample sample = bare_sample();
    sample.finding.severity = Severity::medium;
    sample.finding.baseline = {"torch 2.10", TrialOutcome::passes, true, "", campaign};
    sample.body.details.changed_lines = {"a.py:1  x = 1"};
    add(sample);
  }
};

TEST_F(GateReport, AGreenOneSaysWhatWasNotReached) {
  const std::string summary = report({"--format", "summary"});
  EXPECT_HAS(split_lines(summary).at(0), "No regression from torch 2.10");
  EXPECT_HAS(
      summary,
      "reached 1 of 2 changed lines.\n\nNot reached, and so not tested:\n\n````text\na.py:2");
  EXPECT_HAS(report({"--format", "junit"}), R"(failures="0")");
  EXPECT_HAS(report({"--format", "junit"}), R"(<skipped message="The run reached 1 of 2)");
}

TEST_F(GateReport, RegressionsLeadThenTheChangeAndOldBugsAreLastAndFolded) {
  add_regression();
  const std::string summary = report({"--format", "summary"});
  std::size_t at = 0;
  for (const char* part :
       {"1 regression from", "def program(", "On torch 2.10: as in eager", "a.py:1  x = 1",
        "## Changed lines", "An old bug", "<details><summary>Old bugs"}) {
    at = summary.find(part, at);
    ASSERT_NE(at, std::string::npos) << part << '\n' << summary;
  }
  const nlohmann::json listed = viewfuzz({"list", "--json"}).json();
  EXPECT_EQ(cat(listed[0]["baseline"], listed[1]["baseline"]), R"("passes"null)");
}

TEST_F(GateReport, ARegressionFailsItsJUnitCaseOnEveryNight) {
  add_regression();
  for (const Finding& finding : store.findings()) store.mark(finding, Author::report);
  EXPECT_HAS(nightly_junit_report(read_report(store)), R"(tests="3" failures="1")");
}

TEST_F(GateReport, ThePageShowsTheChangeAsText) {
  if (find_program("chromium").empty()) GTEST_SKIP() << "needs chromium";
  add_regression();
  report({"-o", "r.html"});
  Browser page;
  page.open(path("r.html"), "#change");
  EXPECT_HAS(page.all("#headline", "textContent").at(0), "1 regression from torch 2.10");
  EXPECT_HAS(page.all("#change-view pre", "textContent").at(0), kMarkup);
  report({"-o", "again.html"});
  page.open(path("again.html"), "#2");
  EXPECT_HAS(page.all(".baseline pre", "textContent").at(0), "a.py:1  x = 1");
}

}  // namespace
}  // namespace viewfuzz

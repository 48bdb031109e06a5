#include "reports/summary.h"

#include "reports/junit.h"
#include "tests/support/reports.h"

namespace viewfuzz {
namespace {

class Summary : public ReportTest {
 protected:
  void set_status(Id id, Status status) { store.mark({.id = id, .status = status}, Author::run); }

  void tell() {
    for (const Finding& finding : store.findings()) store.mark(finding, Author::report);
  }
};

TEST_F(Summary, TellsOfEachChangeOnce) {
  const Id first = add(Severity::high, Status::fresh);
  add(Severity::high, Status::known);
  EXPECT_EQ(news_line(read_report(store)), "1 new");
  tell();
  set_status(first, Status::fixed);
  add(Severity::low, Status::fresh);
  EXPECT_EQ(news_line(read_report(store)), "1 new, 1 fixed");
  EXPECT_HAS(report({"--format", "summary"}), "## Fixed\n\n| finding |");
  tell();
  EXPECT_HAS(report({"--format", "summary"}), "# viewfuzz: nothing new");
  EXPECT_HAS(report({"--format", "summary"}), "1 reported before and still open, and 1 known");
  set_status(first, Status::regressed);
  EXPECT_EQ(news_line(read_report(store)), "1 regressed");
}

TEST_F(Summary, ANightsJUnitFailsOnlyForWhatIsNewThatNight) {
  add(Severity::high, Status::fresh);
  tell();
  EXPECT_HAS(nightly_junit_report(read_report(store)), R"(failures="0")");
  EXPECT_HAS(junit_report(read_report(store)), R"(failures="1")");
  add(Severity::medium, Status::fresh);
  EXPECT_HAS(nightly_junit_report(read_report(store)), R"(tests="2" failures="1")");
}

TEST_F(Summary, MarkupStaysText) {
  const std::string renderer = find_program("cmark-gfm");
  if (renderer.empty()) GTEST_SKIP() << "needs cmark-gfm";
  add(markup_sample());
  Report all = read_report(store);
  all.problem = "```\n" + kMarkup;
  write_file(path("summary.md"), summary_report(all));
  const std::string html = run({renderer, "--unsafe", "-e", "table", "summary.md"}).out;
  EXPECT_HAS(html, "&lt;img src=x");
  EXPECT_FALSE(has(html, "<img") || has(html, "<em>") || has(html, "href=\"b\"")) << html;
}

TEST_F(Summary, ANightWithABrokenTorchSaysSoAndStillTellsOfWhatAnEarlierRunFound) {
  add(Severity::high, Status::fresh);
  variables["GITHUB_STEP_SUMMARY"] = path("job.md");
  const std::vector<std::string> words{"nightly", "--python", "false", "--json", "-o", "out"};
  const Ran first = viewfuzz(words);
  EXPECT_EQ(std::pair(first.code, first.json().at("new").size()), std::pair(1, 1UL));
  EXPECT_HAS(read_file(path("job.md")), "The run was cut short");
  EXPECT_EQ(read_file(path("job.md")), read_file(path("out/summary.md")));
  const Ran second = viewfuzz(words);
  EXPECT_EQ(std::pair(second.code, second.json().at("new").size()), std::pair(2, 0UL));
  EXPECT_HAS(second.json().at("problem"), "while starting");
}

}  // namespace
}  // namespace viewfuzz

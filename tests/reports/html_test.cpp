// The HTML report, opened from a file in a real browser.
#include "base/text.h"
#include "tests/support/browser.h"
#include "tests/support/reports.h"

namespace viewfuzz {
namespace {

using Texts = std::vector<std::string>;

class HtmlReport : public ReportTest {
 protected:
  void SetUp() override {
    if (Browser::find().empty()) GTEST_SKIP() << "neither chromium nor google-chrome is installed";
    page = std::make_unique<Browser>();
  }

  // Whatever a test does, the page fetches nothing and raises nothing.
  void TearDown() override {
    if (!page) return;
    EXPECT_EQ(page->errors(), Texts{});
    EXPECT_FALSE(page->requests().empty());
    for (const std::string& address : page->requests())
      EXPECT_TRUE(address == "file://" + path("r.html") || address == "data:,") << address;
  }

  void open(const std::string& fragment = "", const std::string& database = "viewfuzz.db") {
    report({"--db", database, "-o", "r.html"});
    page->open(path("r.html"), fragment);
  }

  std::string listed() { return join(page->all(".row", "dataset.id"), " "); }

  std::unique_ptr<Browser> page;
};

TEST_F(HtmlReport, FiltersSortsAndSearchesTheList) {
  add(Severity::high, Status::known);
  Sample error = bare_sample();
  error.finding = {.kind = Kind::compile_error,
                   .severity = Severity::medium,
                   .stage = Stage::inductor,
                   .title = "neg(): KeyError",
                   .note = "Since Tuesday"};
  error.body.program = program_of({{DType::int8, {1}}}, {{"neg", {x0}}});
  add(error, 5);
  add(full_sample(), 2);
  add(Severity::low, Status::regressed);
  open();
  EXPECT_EQ(listed(), "3 2 4 1");

  for (const auto& [order, ids] : std::map<std::string, std::string>{{"hits", "2 3 4 1"},
                                                                     {"id", "1 2 3 4"},
                                                                     {"newest", "4 3 2 1"},
                                                                     {"ops", "2 3 4 1"},
                                                                     {"severity", "3 1 2 4"}}) {
    page->choose("#sort", order);
    EXPECT_EQ(listed(), ids) << order;
  }
  for (const auto& [filter, value, ids] :
       std::vector<std::array<std::string, 3>>{{"#severity", "high", "3 1"},
                                               {"#kind", "mutation", "3 1 4"},
                                               {"#stage", "inductor", "2"},
                                               {"#status", "regressed", "4"}}) {
    page->choose(filter, value);
    EXPECT_EQ(listed(), ids) << filter;
    page->choose(filter, "");
  }
  for (const auto& [words, ids] :
       std::vector<std::pair<std::string, std::string>>{{"keyerror", "2"},
                                                        {"tuesday INT8", "2"},
                                                        {"remove_noop", "3"},
                                                        {"#4", "4"},
                                                        {".*", ""}}) {
    page->type("#search", words);
    EXPECT_EQ(listed(), ids) << words;
  }
  EXPECT_EQ(page->text("#finding"), "No finding matches.");
  page->type("#search", "unfold");
  page->choose("#status", "known");
  EXPECT_EQ(listed(), "1");
  EXPECT_EQ(page->text("#count"), "1 of 4 findings");
  EXPECT_HAS(page->text("h2"), "#1 ");
}

TEST_F(HtmlReport, AnOpenedFindingShowsWhatDiffersAndWhoIsToBlame) {
  add(bare_sample());
  store.add_trial(add(full_sample()), {{.torch = "2.14.1"}, TrialOutcome::passes});
  open();
  EXPECT_EQ(page->all(".elements, .memory, .traceback, .generated"), Texts{});

  page->click(".row[data-id='2']");
  EXPECT_EQ(page->evaluate("location.hash"), "#2");
  EXPECT_HAS(page->text("#finding .card"), "x.unfold(0, 2, 2)");
  EXPECT_EQ(page->text(".detail"), full_sample().finding.detail);
  EXPECT_EQ(page->all(".elements tbody tr").size(), 2);
  EXPECT_EQ(page->all(".wrong td"), (Texts{"[4]", "5.0", "0.0", "5.0", "5.25"}));
  EXPECT_EQ(page->all("mark"), Texts{"0.0"});
  EXPECT_EQ(page->all(".eager li"), Texts{"No bytes are shared"});
  EXPECT_EQ(page->all(".eager path.shared").size(), 0);
  EXPECT_EQ(page->all(".compiled .differs"), Texts{"output and x share 8 bytes"});
  EXPECT_EQ(page->all(".compiled path.shared").size(), 2);
  EXPECT_EQ(page->text(".culprit"), "aot_autograd \u203a pass remove_noop_ops");
  EXPECT_EQ(page->all(".blame .differs code"), (Texts{"aot_eager", "inductor"}));
  EXPECT_EQ(page->text(".blame pre"), full_sample().body.details.workaround);
  EXPECT_EQ(page->all(".versions .badge"), (Texts{"found here", "passes"}));
  EXPECT_EQ(page->text(".traceback pre"), full_sample().body.traceback);
  page->click(".generated summary");
  EXPECT_EQ(page->text(".generated pre"), full_sample().body.details.code);

  page->press("k");
  EXPECT_HAS(page->text("h2"), "#1 ");
  open("#2");
  EXPECT_HAS(page->text("h2"), "#2 ");
  open("#9");
  EXPECT_EQ(page->text("#finding"), "There is no finding 9.");
}

TEST_F(HtmlReport, CopiesTheScriptWithOrWithoutTheClipboardApi) {
  add(bare_sample());
  add(markup_sample());
  const auto copied = [&] {
    page->evaluate(R"(window.label = new Promise((done) => new MutationObserver(
        () => done(copy.textContent)).observe(copy, {childList: true})); null)");
    page->click("#copy");
    EXPECT_EQ(page->evaluate("window.label"), "Copied");
    return page->clipboard();
  };
  open("#1");
  EXPECT_EQ(copied(), bare_sample().body.repro);
  open("#2");
  page->evaluate("delete Navigator.prototype.clipboard");
  EXPECT_EQ(copied(), markup_sample().body.repro);
}

TEST_F(HtmlReport, ShowsMarkupAsTextAndLinksOnlyToTheWeb) {
  Sample sample = markup_sample();
  sample.finding.link = "javascript:void(0)";
  add(sample);
  sample.finding.link = "https://example.org/1";
  add(sample);
  store.count_unjudged(campaign, "invalid", kMarkup, 0);
  open("#1");
  EXPECT_EQ(page->text("h2"), "#1 " + kMarkup);
  EXPECT_EQ(page->text(".row .title"), kMarkup);
  EXPECT_EQ(page->text(".detail"), kMarkup);
  EXPECT_EQ(page->text(".traceback pre"), sample.body.traceback);
  EXPECT_EQ(page->text(".blame pre"), sample.body.details.workaround);
  EXPECT_EQ(page->all(".mark p"), (Texts{"javascript:void(0)", kMarkup}));
  EXPECT_EQ(page->all("#finding a"), Texts{});
  page->press("j");
  EXPECT_EQ(page->all("#finding a", "href"), Texts{"https://example.org/1"});
  page->click("nav [href='#campaigns']");
  EXPECT_EQ(page->text(".unjudged td:last-child"), kMarkup);
  EXPECT_EQ(page->all("img"), Texts{});
  EXPECT_EQ(page->evaluate("document.title"), "viewfuzz report");
}

TEST_F(HtmlReport, SetsCampaignsDaysApartSideBySideAndMapsWhatTheyTested) {
  add(bare_sample());
  store.count_judged(campaign, 2, 1.0, 1.0, {{"view", "int8"}, {"add_", "float16"}});
  campaign = store.begin_campaign(environment, 9007199254740993, "quant", 1);
  add(bare_sample());
  store.count_judged(campaign, 2, 0.5, 0.5, {{"view", "int8"}});
  Database(path("viewfuzz.db"), false)
      .run_script(
          "UPDATE campaigns SET started_at = '2026-01-' || id || '0 01:00:00',"
          "  finished_at = '2026-01-' || id || '0 02:00:00';"
          "UPDATE findings SET found_at = '2026-01-' || campaign_id || '0 01:30:00'");
  open("#campaigns");
  EXPECT_EQ(page->all(".tile strong"), (Texts{"2", "2", "2", "75.0%", "0 s"}));
  EXPECT_HAS(page->text(".campaigns"), "9007199254740993");
  EXPECT_EQ(page->all(".band"),
            (Texts{"2026-01-10 01:00 UTC, 60 min", "2026-01-20 01:00 UTC, 60 min"}));
  for (const std::string& share :
       page->all(".band", "getBBox().width / element.ownerSVGElement.viewBox.baseVal.width"))
    EXPECT_GT(std::stod(share), 0.4);

  page->click("nav [href='#tested']");
  Texts cells = page->all(".map td:not([data-shade='0'])", "title");
  std::sort(cells.begin(), cells.end());
  EXPECT_EQ(cells, (Texts{"add_, float16: 1 program", "view, int8: 2 programs"}));
  EXPECT_HAS(join(page->all(".untested th"), " "), "unfold");
}

TEST_F(HtmlReport, OpensAnEmptyDatabaseAndOneOfFormatOne) {
  open();
  EXPECT_EQ(page->text("#finding"), "No findings.");
  open("#campaigns");
  EXPECT_EQ(page->text(".tile strong"), "0");

  std::filesystem::copy_file(source_root() / "tests/fixtures/store_v1.db", path("old.db"));
  open("", "old.db");
  EXPECT_EQ(listed(), "3 5 1 2 4 6");
  EXPECT_HAS(page->text(".program"), "def program(");
  page->click("nav [href='#campaigns']");
  EXPECT_EQ(page->text(".tile strong"), "6");
  page->click("nav [href='#tested']");
  EXPECT_HAS(page->text("#tested-view"), "no record of which ops were tested");
}

TEST_F(HtmlReport, FollowsTheSystemsThemeUntilTheButtonIsPressed) {
  const auto scheme = [&] { return page->evaluate("getComputedStyle(document.body).colorScheme"); };
  open();
  page->prefer("light");
  EXPECT_EQ(scheme(), "light");
  page->prefer("dark");
  EXPECT_EQ(scheme(), "dark");
  page->click("#theme");
  EXPECT_EQ(scheme(), "light");
}

}  // namespace
}  // namespace viewfuzz

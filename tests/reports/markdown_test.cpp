#include "base/text.h"
#include "reports/escape.h"
#include "tests/support/reports.h"

namespace viewfuzz {
namespace {

class MarkdownReport : public ReportTest {
 protected:
  std::string draft(const Sample& sample) { return report({"--finding", cat(add(sample))}); }
};

TEST_F(MarkdownReport, ADraftHasAllThatMaintainersAskFor) {
  store.save_collect_env(campaign, "PyTorch version: 2.11.0\n");
  const std::string text = draft(full_sample());
  EXPECT_HAS(text, "- [ ] Search for duplicates, open and closed. This still has to be done.");
  EXPECT_HAS(text, "/pytorch/pytorch/issues?q=is%3aissue%20compile%20unfold%20mul_>");
  EXPECT_HAS(text, "```python\n" + full_sample().body.repro + "```\n");
  EXPECT_HAS(text,
             "| `eager` | agrees |\n| `aot_eager` | wrong data |\n| `inductor` | wrong data |");
  EXPECT_HAS(text, "```text\nPyTorch version: 2.11.0\n```");
  EXPECT_HAS(text, "| `[4]` | `5.0` | `0.0` | `5.0` | `5.25` | 0.25 | 5.25 |");
  EXPECT_HAS(text, "further from the float64 baseline than eager in 1 of 1 element");
  EXPECT_HAS(text, "`topic: fuzzer`");
  EXPECT_HAS(text, "A person must file it");
  EXPECT_FALSE(has(text, "- [ ] Run `"));
  EXPECT_FALSE(has(text, "`BACKEND` set to"));
}

TEST_F(MarkdownReport, ADraftHoldsNoTokenAndNoHomePath) {
  const std::string token = "hf_" + std::string(30, 'k');
  Sample sample = full_sample();
  sample.body.traceback = cat("File \"/home/someone/model.py\", in login(\"", token, "\")\n");
  sample.body.repro = sample.body.traceback;
  const std::string text = draft(sample);
  EXPECT_HAS(text, "model.py");
  EXPECT_FALSE(has(text, token) || has(text, "someone"));
}

TEST_F(MarkdownReport, ADraftSaysHowToGetWhatTheDatabaseLacks) {
  const std::string text = draft(bare_sample());
  EXPECT_HAS(text, "- [ ] Run `python -m torch.utils.collect_env`");
  EXPECT_HAS(text, "`BACKEND` set to each of `eager`, `aot_eager` and `inductor`");
  EXPECT_HAS(text, "No float64 baseline is stored");
}

TEST_F(MarkdownReport, ADraftWarnsWhenCompiledIsTheCloserToFloat64) {
  Sample sample = full_sample();
  sample.body.details.elements[1].baseline = "0.5";
  EXPECT_HAS(draft(sample), "- [ ] Compiled is not further from float64 than eager");
  sample.body.details.elements[1].compiled = "nan";
  EXPECT_HAS(draft(sample), "than eager in 1 of 1 element");
}

TEST_F(MarkdownReport, ADraftAboutIntegersAsksForNoBaseline) {
  Sample sample = full_sample();
  sample.body.details.subject = "output: int8[5]";
  sample.body.details.elements = {{"[0]", "1", "2", "1", "", true}};
  const std::string text = draft(sample);
  EXPECT_HAS(text, "| `[0]` | `1` | `2` | `1` |\n");
  EXPECT_FALSE(has(text, "float64"));
}

TEST_F(MarkdownReport, AKnownLinkReplacesTheSearchAndIsClickableOnlyIfItIsHttp) {
  Sample sample = bare_sample();
  sample.finding.link = "https://example.org/issues/1?a=<b>";
  const std::string text = draft(sample);
  EXPECT_HAS(text, "tracked at <https://example.org/issues/1?a=%3cb%3e>");
  EXPECT_FALSE(has(text, "still has to be done"));
  sample.finding.link = "javascript:void(0)";
  EXPECT_HAS(draft(sample), "tracked at `javascript:void(0)`");
}

TEST_F(MarkdownReport, TheSummaryCountsFindingsAndIsFollowedByEachDraft) {
  store.count_judged(campaign, 2, 1.0, 1.0);
  add(Severity::high, Status::known);
  add(Severity::medium, Status::fresh);
  const std::string text = report({});
  EXPECT_HAS(text, "2 findings from 1 program in 1 campaign. **1 needs attention");
  EXPECT_TRUE(text.ends_with(report({"--finding", "2"}) + '\n' + report({"--finding", "#1"})));
}

TEST_F(MarkdownReport, GithubsRendererShowsMarkupOnlyAsCode) {
  if (find_program("cmark-gfm").empty()) GTEST_SKIP() << "cmark-gfm is not installed";
  environment.python = environment.device_name = kMarkup;
  campaign = store.begin_campaign(environment, 1, kMarkup, 1);
  add(markup_sample());
  report({"-o", "r.md"});
  const std::string html =
      run({"cmark-gfm", "--unsafe", "-e", "table", "-e", "autolink", "r.md"}).out;

  const auto count = [](const std::string& text, const std::string& part) {
    int found = 0;
    for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1))
      ++found;
    return found;
  };
  std::string code;
  for (std::size_t at = html.find("<code"); at != std::string::npos;
       at = html.find("<code", at + 1))
    code += html.substr(at, html.find("</code>", at) - at);
  const int written = count(read_file(path("r.md")), "@someone");
  EXPECT_GT(written, 15);
  EXPECT_EQ(count(code, xml_attribute(kMarkup)), written);
  EXPECT_FALSE(has(html, "<img"));
}

}  // namespace
}  // namespace viewfuzz

#include "tests/support/reports.h"

namespace viewfuzz {
namespace {

class JsonReport : public ReportTest {
 protected:
  nlohmann::json parsed() const { return nlohmann::json::parse(report({"--format", "json"})); }
};

TEST_F(JsonReport, HoldsAFindingWithItsBodyMarkAndTrials) {
  Finding finding = store.finding(add(full_sample(), 3));
  finding.link = "https://example.org/1";
  finding.note = "seen before";
  store.mark(finding);
  store.add_trial(finding.id, {{.torch = "2.14.1"}, TrialOutcome::passes});
  store.save_collect_env(campaign, "PyTorch version: 2.11.0");

  nlohmann::json entry = parsed()["findings"][0];
  EXPECT_EQ(entry["hits"], 3);
  EXPECT_EQ(entry["link"], finding.link);
  EXPECT_EQ(entry["note"], finding.note);
  EXPECT_EQ(entry["found_at"], finding.found_at);
  EXPECT_EQ(entry["campaign"], campaign);
  EXPECT_EQ(entry["repro"], full_sample().body.repro);
  EXPECT_EQ(entry["collect_env"], "PyTorch version: 2.11.0");
  EXPECT_EQ(entry["exhibit"]["elements"][1]["compiled"], "0.0");
  EXPECT_EQ(entry["trials"][0]["environment"]["torch"], "2.14.1");
  EXPECT_EQ(entry["trials"][0]["outcome"], "passes");
}

TEST_F(JsonReport, GivesEachCampaignItsOwnTotalsAndSumsWhatWasTested) {
  store.count_judged(campaign, 2, 1.0, 1.0, {{"view", "int8"}});
  store.count_avoided(campaign);
  store.end_campaign(campaign, 4);
  campaign = store.begin_campaign(environment, 8, "quant", 1);
  store.count_judged(campaign, 2, 1.0, 1.0, {{"view", "int8"}});
  add(bare_sample());

  nlohmann::json json = parsed();
  nlohmann::json first = json["campaigns"][0];
  nlohmann::json second = json["campaigns"][1];
  EXPECT_EQ(first["avoided"], 1);
  EXPECT_EQ(first["new_findings"], 0);
  EXPECT_TRUE(first["finished_at"].is_string());
  EXPECT_EQ(second["profile"], "quant");
  EXPECT_EQ(second["new_findings"], 1);
  EXPECT_TRUE(second.at("finished_at").is_null());
  for (const char* key : {"duplicates", "duplicate_compiles", "audited", "misfiled"})
    EXPECT_EQ(first[key], 0) << key;
  EXPECT_EQ(json["tested"].dump(), R"([{"dtype":"int8","op":"view","programs":2}])");
}

TEST_F(JsonReport, PutsNewAndRegressedFindingsFirst) {
  const Id ignored = add(Severity::high, Status::ignored);
  const Id fixed = add(Severity::high, Status::fixed);
  const Id known = add(Severity::high, Status::known);
  const Id low = add(Severity::low, Status::fresh);
  const Id regressed = add(Severity::medium, Status::regressed);
  const nlohmann::json json = parsed();
  std::vector<Id> order;
  for (const nlohmann::json& finding : json.at("findings")) order.push_back(finding.at("id"));
  EXPECT_EQ(order, (std::vector{regressed, low, known, fixed, ignored}));
}

TEST_F(JsonReport, ReplacesBytesThatAreNotUtf8) {
  Sample sample = bare_sample();
  sample.finding.detail = "a\xff\x01z";
  add(sample);
  EXPECT_EQ(parsed()["findings"][0]["detail"], "a\ufffd\x01z");
}

}  // namespace
}  // namespace viewfuzz

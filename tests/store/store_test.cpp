#include "store/store.h"

#include <gtest/gtest.h>

#include "base/files.h"
#include "base/scratch.h"
#include "tests/support/paths.h"
#include "tests/support/programs.h"
#include "tests/support/stores.h"

namespace viewfuzz {
namespace {

const Program kProgram = program_of({{DType::float32, {1, 2}}}, {{"neg", {x0}}});

class StoreTest : public testing::Test {
 protected:
  void add_hit(const std::string& symptom) {
    store.add_hit(campaign, {0, Severity::high, symptom}, {0, kProgram, kProgram});
  }

  std::optional<Hit> claim(std::int64_t lane, Id in_campaign = 1) {
    return store.claim_hit(in_campaign, lane, [](const std::vector<Hit>& waiting) {
      return waiting.empty() || waiting.back().claimed ? std::nullopt
                                                       : std::optional(waiting.size() - 1);
    });
  }

  std::string refusal_of(const std::string& name) {
    const std::string before = read_file(folder.path() / name);
    std::string error =
        error_of([&] { const Store other(folder.path() / name, Store::Mode::create); });
    EXPECT_EQ(read_file(folder.path() / name), before);
    return error;
  }

  ScratchFolder folder;
  Store store{folder.path() / "test.db", Store::Mode::create};
  Id campaign = store.begin_campaign({.torch = "2.11"}, 7, "default", 2);
};

TEST_F(StoreTest, HandsOutEachProgramIndexOnce) {
  EXPECT_EQ(store.take_program_index(campaign, 2), 0);
  EXPECT_EQ(store.take_program_index(campaign, 2), 1);
  EXPECT_EQ(store.take_program_index(campaign, 2), std::nullopt);
}

TEST_F(StoreTest, AveragesCheckedFractionsOverProgramsThatHaveElements) {
  store.count_judged(campaign, 3, 1.0, std::nullopt);
  store.count_judged(campaign, 4, 0.5, 0.25);
  store.count_judged(campaign, 1, std::nullopt, std::nullopt);
  store.count_unjudged(campaign, "invalid", "why", 3);
  const CampaignTotals totals = store.totals(campaign);
  EXPECT_EQ(std::tuple(totals.programs, totals.ops, totals.count("invalid")), std::tuple(4, 8, 1));
  EXPECT_EQ(std::pair(totals.checked_fraction, totals.float_checked_fraction),
            std::pair(0.75, 0.25));
}

TEST_F(StoreTest, AHitHasOneOwnerUntilItIsReleased) {
  add_hit("s");
  EXPECT_TRUE(claim(10));
  EXPECT_FALSE(claim(11));
  store.release_hits(10);
  EXPECT_FALSE(claim(11, store.begin_campaign({.torch = "2.14"}, 8, "default", 1)));
  EXPECT_TRUE(claim(11, store.begin_campaign({.torch = "2.11"}, 8, "default", 1)));
}

TEST_F(StoreTest, TheNextTorchTakesUpTheHitsThatAnEndedCampaignLeft) {
  add_hit("s");
  store.end_campaign(campaign, 1);
  EXPECT_FALSE(
      claim(1, store.begin_campaign({.backend = Backend::aoti, .torch = "2.14"}, 8, "default", 1)));
  EXPECT_TRUE(claim(1, store.begin_campaign({.torch = "2.14"}, 8, "default", 1)));
  EXPECT_EQ(store.lanes_with_claims(), std::vector<std::int64_t>{1});
}

TEST_F(StoreTest, ShardsShareOutTheHitsThatTheyInherit) {
  for (int i = 0; i < 7; ++i) add_hit("s");
  const Id later = store.begin_campaign({.torch = "2.11"}, 8, "default", 1);
  std::multiset<Id> offered;
  for (const std::int64_t index : {0, 1, 2}) {
    store.claim_hit(later, 1,
                    [&](const std::vector<Hit>& waiting) {
                      for (const Hit& hit : waiting) offered.insert(hit.id);
                      return std::nullopt;
                    },
                    {index, 3});
  }
  EXPECT_EQ(offered, (std::multiset<Id>{1, 2, 3, 4, 5, 6, 7}));
}

TEST_F(StoreTest, KeepsTheProgramsOfFiveHitsAndUsersTextAsText) {
  const std::string text = "'); DROP TABLE findings; --";
  for (int i = 0; i < 10; ++i) add_hit("error");
  add_hit("other");
  store.add_finding(campaign, claim(1)->id, {"error", "exact"}, {.title = text},
                    {kProgram, "", text});
  add_hit("error");
  for (const Id hit : {2, 3, 4, 5, 6, 7, 8, 9, 10, 12}) store.file_unreduced(hit, "error");
  EXPECT_EQ(store.finding(1).hits, 11);
  EXPECT_EQ(store.totals(campaign).waiting, 1);
  EXPECT_EQ(store.finding(1).title, text);
  EXPECT_EQ(store.finding_body(1).program, kProgram);
  // The finding's program, and two each for five samples and the hit that still waits.
  EXPECT_EQ(Database(folder.path() / "test.db", false).run("SELECT count(*) FROM programs"), 13);
}

TEST_F(StoreTest, TwoLanesThatReduceTheSameBugMakeOneFinding) {
  for (const Id hit : {1, 2}) {
    add_hit("s");
    store.add_finding(campaign, hit, {cat("rough ", hit), "exact"}, {}, {kProgram});
  }
  EXPECT_EQ(store.findings().size(), 1U);
  EXPECT_EQ(store.finding_with("rough 2"), 1);
}

TEST_F(StoreTest, AFindingIsShownByItsMostSevereProgramAndIsNewsAgain) {
  const auto join_as = [&](Severity severity) {
    add_hit("s");
    store.add_finding(campaign, claim(1).value().id, {"cause"}, {.severity = severity},
                      {kProgram, "", cat(severity)});
    return store.finding_body(1).repro;
  };
  join_as(Severity::low);
  store.mark(store.finding(1), Author::report);
  store.add_trial(1, {{.torch = "2.12"}, TrialOutcome::passes});
  ASSERT_FALSE(is_unreported(store.finding(1)));
  EXPECT_EQ(join_as(Severity::high), "high");
  EXPECT_TRUE(is_unreported(store.finding(1)) && turns_run_red(store.finding(1)));
  EXPECT_TRUE(store.finding_body(1).trials.empty());
  EXPECT_EQ(join_as(Severity::medium), "high");
  EXPECT_EQ(store.findings().size(), 1U);
}

TEST_F(StoreTest, AFindingBecomesKnownWhenAKnownFormJoinsIt) {
  for (const Id hit : {1, 2}) add_hit(cat("s", hit));
  store.add_finding(campaign, 1, {"cause"}, {}, {kProgram});
  store.add_finding(campaign, 2, {"cause"}, {.status = Status::known, .note = "old"}, {kProgram});
  EXPECT_EQ(cat(store.finding(1).status, store.finding(1).note), "knownold");
}

TEST_F(StoreTest, OneDuplicateIn20IsAuditedAndAWrongOneIsCounted) {
  add_hit("error");
  store.add_finding(campaign, 1, {"error", "exact"}, {}, {kProgram});
  for (Id hit = 2; hit <= 45; ++hit) {
    add_hit("error");
    store.file_unreduced(hit, "error");
  }
  const std::optional<Hit> first = claim(1);
  ASSERT_TRUE(first && store.hit_body(first->id));
  EXPECT_EQ(std::pair(first->id, first->audit), std::pair(Id{20}, Id{1}));
  store.file_duplicate(20, {"exact"});
  store.charge(20, 9, 0);
  store.add_finding(campaign, claim(1).value().id, {"error", "another"}, {}, {kProgram});
  EXPECT_FALSE(claim(1));
  const CampaignTotals totals = store.totals(campaign);
  EXPECT_EQ(
      std::tuple(totals.duplicates, totals.duplicate_compiles, totals.audited, totals.misfiled),
      std::tuple(44, 9, 2, 1));
  EXPECT_EQ(store.finding(2).hits, 1);
}

TEST_F(StoreTest, AFixedFindingThatIsConfirmedAgainHasRegressed) {
  add_hit("error");
  store.add_finding(campaign, 1, {"error", "exact"}, {}, {kProgram, "", "old repro"});
  store.mark({.id = 1, .status = Status::fixed, .link = "https://example.org/1"});
  const Id later = store.begin_campaign({.torch = "2.12"}, 8, "default", 1);
  store.add_hit(later, {0, Severity::high, "error"}, {0, kProgram, kProgram});
  EXPECT_EQ(store.totals(later).waiting, 1);
  store.add_finding(later, 2, {"error", "exact"}, {.stage = Stage::dynamo, .traits = {"flip"}},
                    {kProgram, "", "new repro"});
  const Finding finding = store.findings(later).at(0);
  EXPECT_EQ(std::tuple(finding.id, finding.status, finding.link),
            std::tuple(1, Status::regressed, "https://example.org/1"));
  EXPECT_EQ(store.finding_body(1).repro, "new repro");
  EXPECT_EQ(std::pair(finding.stage, finding.traits.size()),
            std::pair(Stage::dynamo, std::size_t{1}));
}

TEST_F(StoreTest, FormatTwoStillOpensWhole) {
  std::filesystem::copy_file(source_root() / "tests/fixtures/store_v2.db",
                             folder.path() / "old.db");
  const Store old(folder.path() / "old.db", Store::Mode::existing);
  const FindingBody body = old.finding_body(1);
  EXPECT_EQ(std::pair(old.finding(1).status, old.finding(1).note),
            std::pair(Status::ignored, std::string("a note")));
  EXPECT_FALSE(body.details.eager_memory.empty() || body.details.backends.empty() ||
               old.tested().empty());
  EXPECT_EQ(body.trials.at(0).outcome, TrialOutcome::fails);
}

TEST_F(StoreTest, RefusesOtherFilesAndLeavesThemAlone) {
  write_file(folder.path() / "notes.txt", std::string(2000, 'x'));
  Database(folder.path() / "foreign.db", true).run_script("CREATE TABLE t (x)");
  { const Store newer(folder.path() / "newer.db", Store::Mode::create); }
  Database(folder.path() / "newer.db", false).run_script("PRAGMA user_version = 99");
  EXPECT_HAS(refusal_of("notes.txt"), "not a database");
  EXPECT_HAS(refusal_of("foreign.db"), "not a viewfuzz database");
  EXPECT_HAS(refusal_of("newer.db"), "format 99");
}

TEST_F(StoreTest, RefusesADamagedDatabaseOfAnyFormatAndLeavesItAlone) {
  constexpr std::size_t page = 4096;
  for (const char* name : {"store_v1.db", "store_v4.db"}) {
    const std::string whole = read_file(source_root() / "tests/fixtures" / name);
    write_file(folder.path() / "torn.db",
               std::string(whole).replace(whole.size() / page / 2 * page, page, page, '\xff'));
    write_file(folder.path() / "short.db", whole.substr(0, whole.size() / 2));
    EXPECT_HAS(refusal_of("torn.db"), "is damaged");
    EXPECT_HAS(refusal_of("short.db"), "malformed");
  }
}

TEST_F(StoreTest, FormatFourStillOpensWhole) {
  std::filesystem::copy_file(source_root() / "tests/fixtures/store_v4.db",
                             folder.path() / "old.db");
  const Store old(folder.path() / "old.db", Store::Mode::existing);
  const Finding finding = old.finding(1);
  EXPECT_EQ(std::tuple(finding.status, finding.reported, finding.link, finding.note),
            std::tuple(Status::known, Status::fresh, "https://example.org/1", "a note"));
  EXPECT_EQ(old.finding_body(1).marks.size(), 2U);
  EXPECT_GT(finding.hits, 0);
  EXPECT_EQ(old.campaigns().size(), 2U);
  EXPECT_FALSE(old.tested().empty() || old.corpus_parts().empty());
}

TEST_F(StoreTest, FormatFiveStillOpensWhole) {
  std::filesystem::copy_file(source_root() / "tests/fixtures/store_v5.db",
                             folder.path() / "old.db");
  const Store old(folder.path() / "old.db", Store::Mode::existing);
  const FindingBody body = old.finding_body(1);
  EXPECT_EQ(settings_line(body.environment), "TORCHINDUCTOR_FREEZING=1");
  EXPECT_EQ(settings_line(body.trials.at(0).environment), "");
  EXPECT_EQ(std::pair(old.finding(1).reproduction.failed, old.finding(1).reproduction.runs),
            std::pair(5L, 5L));
}

TEST_F(StoreTest, FormatSixStillOpensWhole) {
  std::filesystem::copy_file(source_root() / "tests/fixtures/store_v6.db",
                             folder.path() / "old.db");
  const Store old(folder.path() / "old.db", Store::Mode::existing);
  EXPECT_TRUE(is_regression(old.finding(1)));
  EXPECT_EQ(old.finding_body(1).witnesses.at(0).fingerprint.ops, Traits{"floor_divide"});
  const Gate gate = old.gate(1).value();
  EXPECT_TRUE(gate.lines.at(0).reached && !gate.backlog.empty());

  Store::copy_for_merge(folder.path() / "old.db", folder.path() / "copy.db");
  store.merge(folder.path() / "copy.db");
  EXPECT_TRUE(is_regression_in(store.gate(2).value(), store.finding(1)));
  EXPECT_EQ(store.gate(2).value().lines.size(), gate.lines.size());
  EXPECT_EQ(store.finding_body(1).witnesses.size(), old.finding_body(1).witnesses.size());
}

TEST_F(StoreTest, FormatSevenStillOpensWhole) {
  const std::filesystem::path file = folder.path() / "old.db";
  std::filesystem::copy_file(source_root() / "tests/fixtures/store_v7.db", file);
  const CampaignTotals totals = Store(file, Store::Mode::existing).totals(1);
  EXPECT_GT(totals.data_sets, 5 * totals.programs);
  EXPECT_GT(totals.seconds.search, 0);

  const std::string risks = "SELECT sum(programs) * 1000 FROM risks";
  Store::copy_for_merge(file, folder.path() / "copy.db");
  for (int i = 0; i < 2; ++i) store.merge(folder.path() / "copy.db");
  EXPECT_EQ(store.totals(2).data_sets, totals.data_sets);
  EXPECT_GT(run_sql(file, risks), 0);
  EXPECT_EQ(run_sql(folder.path() / "test.db", risks), run_sql(file, risks));
}

TEST_F(StoreTest, AFindingOfAnOlderFormatIsItsOwnWitness) {
  std::filesystem::copy_file(source_root() / "tests/fixtures/store_v1.db",
                             folder.path() / "old.db");
  const Store old(folder.path() / "old.db", Store::Mode::existing);
  const std::vector<StoredWitness> witnesses = old.witnesses_from(1);
  ASSERT_EQ(witnesses.size(), old.findings().size());
  for (const StoredWitness& witness : witnesses) {
    EXPECT_EQ(witness.program, old.finding_body(witness.finding).program);
    EXPECT_EQ(old.owner_of(witness.signature), witness.finding);
  }
}

TEST_F(StoreTest, UpgradingAnyFormatInPlaceLosesNothing) {
  for (const char* name :
       {"store_v1.db", "store_v2.db", "store_v3.db", "store_v4.db", "store_v5.db", "store_v6.db"}) {
    const std::filesystem::path file = folder.path() / name;
    std::filesystem::copy_file(source_root() / "tests/fixtures" / name, file);
    const std::string sizes = "SELECT sum(id * length(python || torch)) FROM environments";
    const std::int64_t environments = run_sql(file, sizes);
    const std::string before = contents(Store(file, Store::Mode::existing));
    EXPECT_EQ(contents(Store(file, Store::Mode::writable)), before);
    EXPECT_EQ(run_sql(file, "PRAGMA user_version"), 7);
    EXPECT_EQ(run_sql(file, sizes), environments);
    EXPECT_EQ(run_sql(file, "SELECT count(*) FROM pragma_foreign_key_check"), 0);
  }
}

TEST_F(StoreTest, AHitWaitsForACampaignWithTheSettingsThatItWasSeenUnder) {
  add_hit("s");
  store.end_campaign(campaign, 1);
  const Environment other{.torch = "2.11", .settings = {{"TORCHINDUCTOR_FREEZING", "a=1"}}};
  EXPECT_FALSE(claim(1, store.begin_campaign(other, 8, "default", 1)));
  EXPECT_EQ(store.campaigns().back().environment.settings, other.settings);
}

TEST_F(StoreTest, FormatOneStillOpensWhole) {
  std::filesystem::copy_file(source_root() / "tests/fixtures/store_v1.db",
                             folder.path() / "old.db");
  const Store old(folder.path() / "old.db", Store::Mode::existing);
  ASSERT_GE(old.findings().size(), 2U);
  for (const Finding& finding : old.findings()) {
    const FindingBody body = old.finding_body(finding.id);
    EXPECT_GT(finding.hits, 0);
    EXPECT_EQ(std::ssize(body.program.ops), finding.ops);
    EXPECT_HAS(body.repro, "def program(");
    EXPECT_HAS(body.environment.torch, "2.14.1");
  }
  EXPECT_EQ(old.totals(1).programs, 150);
}

}  // namespace
}  // namespace viewfuzz

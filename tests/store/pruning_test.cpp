#include <gtest/gtest.h>

#include "base/scratch.h"
#include "tests/support/stores.h"

namespace viewfuzz {
namespace {

class Pruning : public testing::Test {
 protected:
  std::int64_t rows(const std::string& table) const {
    return run_sql(file, "SELECT count(*) FROM " + table);
  }

  ScratchFolder folder;
  std::filesystem::path file = folder.path() / "test.db";
  Store store{file, Store::Mode::create};
};

TEST_F(Pruning, AMonthOfNightsKeepsEveryCountAndOnlyAWeekOfRows) {
  constexpr int nights = 30;
  for (int number = 0; number < nights; ++number) {
    Night night(store, cat("2.11.dev", number));
    store.prune();
    const Id finding = night.find({"one"});
    for (int i = 0; i < 9; ++i) night.hit("one");
    store.add_coverage(night.campaign, {1, 2, 3});
    store.add_trial(finding, {{.device = "cpu", .torch = cat("2.11.dev", number)},
                              number < 5 ? TrialOutcome::passes : TrialOutcome::fails});
    night.end();
    run_sql(file, "UPDATE campaigns SET active_at = datetime(active_at, '-25 hours')");
  }
  EXPECT_EQ(store.finding(1).hits, 10 * nights);
  EXPECT_EQ(store.totals(1).hits + store.totals(10).hits, 20);
  EXPECT_EQ(rows("hits"), 5 + 7 * 10);
  EXPECT_EQ(rows("coverage"), 7 * 3);
  // The first and the last night on which it passed, the first on which it failed, and a week.
  EXPECT_EQ(store.finding_body(1).trials.size(), 3U + 7U);
}

TEST_F(Pruning, AQueueThatOverflowsDropsTheCommonestHitsAndKeepsTheRareOne) {
  Night night(store);
  const Id rare = night.hit("rare");
  for (int i = 0; i < 5009; ++i) night.hit("common");
  const CampaignTotals totals = store.totals(night.campaign);
  EXPECT_EQ(std::tuple(totals.hits, totals.waiting, totals.dropped), std::tuple(5010, 5000, 10));
  EXPECT_EQ(rows("programs"), 2 * 5000);
  EXPECT_TRUE(store.hit_body(rare));
}

TEST_F(Pruning, AHitThatStillWaitsSurvivesItsCampaignsFolding) {
  Night night(store);
  const Id hit = night.hit("wrong");
  night.end();
  run_sql(file, "UPDATE campaigns SET active_at = datetime('now', '-1 year')");
  store.prune();
  Night(store).find({"one"}, 1, hit);
  EXPECT_EQ(std::pair(store.finding(1).hits, store.totals(night.campaign).waiting),
            std::pair(1L, 0L));
}

}  // namespace
}  // namespace viewfuzz

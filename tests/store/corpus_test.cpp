#include <gtest/gtest.h>

#include "base/scratch.h"
#include "ops/validate.h"
#include "store/store.h"
#include "tests/support/paths.h"
#include "tests/support/programs.h"

namespace viewfuzz {
namespace {

Program negations(std::size_t count) {
  std::vector<Op> ops{{"neg", {x0}}};
  while (ops.size() < count) ops.push_back({"neg", {t(ops.size() - 1)}});
  return program_of({{DType::float32, {1}}}, ops);
}

class CorpusTest : public testing::Test {
 protected:
  ScratchFolder folder;
  Store store{folder.path() / "test.db", Store::Mode::create};
  Id campaign = store.begin_campaign({.torch = "2.10"}, 1, "default", 1);
};

TEST_F(CorpusTest, AFeatureIsNewOnceInEachEnvironment) {
  const Feature decision = Feature{kDecisionKind} << kFeatureHashBits;
  EXPECT_EQ(store.add_coverage(campaign, {1, 2, decision}), 3);
  EXPECT_EQ(store.add_coverage(store.begin_campaign({.torch = "2.10"}, 2, "default", 1), {2, 3}),
            1);
  EXPECT_EQ(store.add_coverage(store.begin_campaign({.torch = "2.11"}, 2, "default", 1), {2, 3}),
            2);
  EXPECT_EQ(store.coverage(campaign), (FeatureCounts{3, 0, 0, 0, 0, 0, 0, 0, 1}));
}

TEST_F(CorpusTest, AnEntryIsCompiledAgainOnlyOnAnotherTorchAndByOneLane) {
  store.add_tried_entry(campaign, "default", negations(1), {7, 8});
  const Id again = store.begin_campaign({.torch = "2.10"}, 2, "default", 1);
  EXPECT_FALSE(store.claim_untried_entry(again, "default"));
  const CorpusEntry cached = store.corpus_after(again, "default", 0).at(0);
  EXPECT_EQ(cached.features, (Features{7, 8}));
  EXPECT_TRUE(store.corpus_after(again, "default", cached.id).empty());
  EXPECT_TRUE(store.corpus_after(again, "bitcast", 0).empty());

  const Id newer = store.begin_campaign({.torch = "2.11"}, 2, "default", 1);
  const CorpusEntry untried = store.claim_untried_entry(newer, "default").value();
  EXPECT_FALSE(store.claim_untried_entry(newer, "default"));
  EXPECT_TRUE(store.corpus_after(newer, "default", 0).empty());
  store.save_features(newer, untried.id, {9});
  EXPECT_EQ(store.corpus_after(newer, "default", 0).at(0).features, Features{9});
}

TEST_F(CorpusTest, MinimizingKeepsEveryFeatureAndWhatHasNeverRun) {
  store.add_tried_entry(campaign, "default", negations(3), {1, 2});
  store.add_tried_entry(campaign, "default", negations(1), {1});
  store.add_tried_entry(campaign, "default", negations(2), {2});
  store.add_tried_entry(campaign, "default", negations(4), {1, 3});
  store.add_to_corpus("default", negations(5));
  store.claim_untried_entry(campaign, "default");
  store.minimize_corpus();
  EXPECT_EQ(join(store.corpus("default"), " ",
                 [](const CorpusEntry& entry) { return program_from_json(entry.json).ops.size(); }),
            "1 2 4 5");
}

TEST_F(CorpusTest, FormatThreeStillOpensWhole) {
  std::filesystem::copy_file(source_root() / "tests/fixtures/store_v3.db",
                             folder.path() / "old.db");
  const Store old(folder.path() / "old.db", Store::Mode::existing);
  const CorpusEntry entry = old.corpus_after(1, "default", 0).at(0);
  EXPECT_FALSE(entry.features.empty() || program_from_json(entry.json).ops.empty());
  EXPECT_GT(old.coverage(1)[kDecisionKind], 0);
}

}  // namespace
}  // namespace viewfuzz

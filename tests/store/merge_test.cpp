#include <gtest/gtest.h>

#include <algorithm>

#include "base/files.h"
#include "base/scratch.h"
#include "tests/support/paths.h"
#include "tests/support/programs.h"
#include "tests/support/stores.h"

namespace viewfuzz {
namespace {

class Merge : public testing::Test {
 protected:
  std::filesystem::path file(const std::string& name) const { return folder_.path() / name; }
  Store open(const std::string& name) const { return {file(name), Store::Mode::create}; }

  void merge(const std::vector<std::string>& sources, const std::string& target) {
    for (const std::string& source : sources) {
      const std::filesystem::path copy = file(cat("copy", copies_++));
      Store::copy_for_merge(file(source), copy);
      open(target).merge(copy);
    }
    EXPECT_EQ(run_sql(file(target), "SELECT count(*) FROM pragma_foreign_key_check"), 0);
  }

  // What every order of the sources gives, also when they are all merged in again.
  std::string merged_in_any_order(std::vector<std::string> sources) {
    std::set<std::string> results;
    std::sort(sources.begin(), sources.end());
    for (bool more = true; more; more = std::next_permutation(sources.begin(), sources.end())) {
      const std::string target = cat("all", copies_);
      merge(sources, target);
      results.insert(contents(open(target)));
      merge(sources, target);
      merge({target}, target);
      results.insert(contents(open(target)));
    }
    EXPECT_EQ(results.size(), 1U) << join(results, "\n\n");
    return *results.begin();
  }

  void edit(const std::string& name, const std::function<void(Store&)>& change) const {
    Store store = open(name);
    change(store);
  }

 private:
  ScratchFolder folder_;
  int copies_ = 0;
};

TEST_F(Merge, TheGraverOfTwoFindingsShowsThemBothEvenIfItIsLarger) {
  edit("a", [](Store& store) { Night(store).find({"cause"}, 3); });
  edit("b", [](Store& store) { Night(store).find({"cause"}, 1); });
  run_sql(file("b"), "UPDATE findings SET severity = 'low'");
  merged_in_any_order({"a", "b"});
  merge({"a"}, "b");
  EXPECT_EQ(open("b").finding(1).ops, 3);
}

TEST_F(Merge, AFindingKeepsTheLongestMeasurementOfItsProgram) {
  edit("a", [](Store& store) { Night(store).find({"cause"}); });
  merge({"a"}, "b");
  edit("b", [](Store& store) { store.count_runs(1, {2, 9}); });
  merge({"b", "a"}, "a");
  const Reproduction seen = open("a").finding(1).reproduction;
  EXPECT_EQ(std::pair(seen.failed, seen.runs), std::pair(3L, 10L));
}

// Without one, SQLite reads the whole table for each row that a merge deletes.
TEST_F(Merge, EveryReferenceToAFindingOrAProgramHasAnIndex) {
  open("a");
  EXPECT_EQ(run_sql(file("a"), R"sql(
      SELECT count(*) FROM sqlite_master t, pragma_foreign_key_list(t.name) reference
      WHERE reference."table" IN ('findings', 'programs') AND reference."from" NOT IN (
        SELECT c.name FROM pragma_index_list(t.name) i, pragma_index_info(i.name) c WHERE seqno = 0))sql"),
            0);
}

TEST_F(Merge, FindingsThatShareASignatureBecomeOneWithTheSmallestProgramAndAllHits) {
  edit("a", [](Store& store) {
    Night night(store);
    night.find({"left"}, 3);
    night.hit("left");
    night.find({"alone"});
    store.add_tried_entry(night.campaign, "default", store.finding_body(1).program, {1, 2});
    store.add_coverage(night.campaign, {1, 2});
  });
  edit("b", [](Store& store) { Night(store, "2.12").find({"right"}, 2); });
  edit("c", [](Store& store) {
    Night night(store);
    store.add_trial(night.find({"left", "right", "bridge"}, 4),
                    {{.torch = "2.14"}, TrialOutcome::passes});
    store.add_tried_entry(night.campaign, "default", store.finding_body(1).program, {2, 3});
    store.add_coverage(night.campaign, {2, 3});
  });
  const std::string all = merged_in_any_order({"a", "b", "c"});
  EXPECT_HAS(all, "right: 4 hits, new");
  EXPECT_HAS(all, "2.14passes bridge left right");
  EXPECT_HAS(all, "alone: 1 hits");
  EXPECT_HAS(all, "2 entries");
  EXPECT_HAS(all, "2.11: 3 programs, 3 hits, 0 waiting, 3 0");
  EXPECT_FALSE(has(all, "left:") || has(all, "bridge:")) << all;
}

TEST_F(Merge, MarksFromCopiesOfOneDatabaseAreAllKept) {
  edit("a", [](Store& store) {
    Night night(store);
    night.find({"one"});
    night.find({"two"});
    night.end();
  });
  merge({"a"}, "b");
  merge({"a"}, "c");
  edit("a", [](Store& store) {
    store.mark({.id = 1, .status = Status::known, .link = "https://example.org/1"});
    store.mark({.id = 2, .status = Status::ignored});
  });
  edit("b", [](Store& store) {
    store.mark({.id = 1, .status = Status::known, .note = "mine"});
    store.mark({.id = 2, .status = Status::fixed}, Author::run);
  });
  edit("c", [](Store& store) {
    store.mark(
        {.id = 1, .status = Status::known, .link = "https://example.org/2", .note = "listed"},
        Author::known_bug);
  });
  const std::string all = merged_in_any_order({"a", "b", "c"});
  EXPECT_HAS(all, "one: 1 hits, known, https://example.org/1, mine, 3 marks");
  EXPECT_HAS(all, "two: 1 hits, ignored");
}

TEST_F(Merge, ARegressionOutlivesACopyInWhichTheFindingIsStillFixed) {
  edit("a", [](Store& store) {
    store.mark({.id = Night(store).find({"one"}), .status = Status::fixed}, Author::run);
  });
  merge({"a"}, "b");
  edit("b", [](Store& store) { Night(store, "2.12").find({"one"}, 3); });
  EXPECT_HAS(merged_in_any_order({"a", "b"}), "one: 2 hits, regressed");
  merge({"b"}, "a");
  EXPECT_EQ(open("a").finding(1).ops, 3);
}

TEST_F(Merge, AHitThatTwoShardsInheritedCountsOnceAndStopsWaiting) {
  edit("a", [](Store& store) {
    Night night(store);
    for (int i = 0; i < 3; ++i) night.hit("wrong");
    night.end();
  });
  merge({"a"}, "b");
  merge({"a"}, "c");
  edit("b", [](Store& store) { Night(store, "2.12").find({"one"}, 1, 1); });
  edit("c", [](Store& store) {
    Night night(store, "2.12");
    night.find({"one"}, 1, 1);
    night.find({"two"}, 1, 2);
  });
  const std::string all = merged_in_any_order({"a", "b", "c"});
  EXPECT_HAS(all, "one: 1 hits");
  EXPECT_HAS(all, "2.11: 3 programs, 3 hits, 1 waiting");
  merge({"c"}, "d");
  EXPECT_TRUE(open("d").hit_body(3));
}

TEST_F(Merge, ACampaignThatWasFoldedOrCopiedEarlyIsNotCountedTwice) {
  edit("a", [&](Store& store) {
    Night night(store);
    night.find({"one"});
    merge({"a"}, "early");
    for (int i = 0; i < 15; ++i) night.hit("one");
    night.end();
  });
  merge({"a"}, "b");
  run_sql(file("a"), "UPDATE campaigns SET active_at = datetime('now', '-8 days')");
  open("a").prune();
  ASSERT_EQ(run_sql(file("a"), "SELECT count(*) FROM hits"), 5);
  const std::string all = merged_in_any_order({"a", "b", "early"});
  EXPECT_HAS(all, "one: 16 hits");
  EXPECT_HAS(all, "16 programs, 16 hits");
}

TEST_F(Merge, EveryOldFormatIsTakenWholeAndLeftAsItWas) {
  for (const std::string name : {"store_v1.db", "store_v2.db", "store_v3.db", "store_v4.db"}) {
    const std::string bytes = read_file(source_root() / "tests/fixtures" / name);
    write_file(file(name), bytes);
    merge({name, name}, "from " + name);
    EXPECT_EQ(read_file(file(name)), bytes);
    merge({name}, "from " + name);
    EXPECT_EQ(contents(open("from " + name)), contents(open(name)));
  }
}

}  // namespace
}  // namespace viewfuzz

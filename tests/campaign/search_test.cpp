#include "campaign/search.h"

#include <gtest/gtest.h>

#include "base/scratch.h"
#include "campaign/libfuzzer.h"
#include "generators/generator.h"
#include "tests/support/programs.h"

namespace viewfuzz {
namespace {

// libFuzzer starts once in a process, so each of these gets a process of its own.
template <typename Body>
void in_new_process(const Body& body) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT((body(), _exit(testing::Test::HasFailure() ? 1 : 0)), testing::ExitedWithCode(0),
              "^$");
}

TEST(Engine, PicksAmongTheSmallestInputsThatHaveEachFeature) {
  in_new_process([] {
    libfuzzer::start(1);
    libfuzzer::add("a long one", {1});
    libfuzzer::add("short", {1});
    libfuzzer::add("another", {1, 2});
    libfuzzer::add("nothing new in this", {1, 2});
    std::set<std::string> picked;
    int crossovers = 0;
    for (int i = 0; i < 300; ++i) {
      libfuzzer::pick([&](std::string_view first, std::string_view second) {
        picked.emplace(first);
        crossovers += second.empty() ? 0 : 1;
      });
    }
    picked.erase("");
    EXPECT_EQ(picked, (std::set<std::string>{"another", "short"}));
    EXPECT_TRUE(crossovers > 15 && crossovers < 150) << crossovers;
    EXPECT_THROW(libfuzzer::pick([](auto /*first*/, auto /*second*/) { throw Interrupted{}; }),
                 Interrupted);
  });
}

// The share of mutants, for a compiler whose features are ops.
double share_mutated(Store& store, bool feedback, std::int64_t programs) {
  const Environment target = GeneratorOptions::assumed_target("cpu");
  Search search({.seed = 1, .feedback = feedback}, store.begin_campaign(target, 1, "default", 1),
                store, target);
  double mutated = 0;
  for (std::int64_t index = 0; index < programs; ++index) {
    search.catch_up(index);
    const Candidate candidate = search.next(index);
    mutated += candidate.source == Candidate::Source::mutation ? 1 : 0;
    Verdict verdict;
    for (const Op& op : candidate.program.ops)
      verdict.features.push_back(static_cast<std::uint32_t>(stable_hash(op.schema)));
    search.learn(candidate, verdict);
  }
  return mutated / static_cast<double>(programs);
}

TEST(Search, KeepsWhatReachedSomethingNewAndMutatesMoreAsThatGrows) {
  in_new_process([] {
    const ScratchFolder folder;
    Store store(folder.path() / "test.db", Store::Mode::create);
    EXPECT_EQ(share_mutated(store, false, 20), 0);
    EXPECT_TRUE(store.corpus_parts().empty());
    EXPECT_LT(share_mutated(store, true, 80), 0.05);
    const std::int64_t entries = store.corpus_parts().at(0).entries;
    EXPECT_TRUE(entries > 10 && entries < 75) << entries;

    for (int i = 0; i < 1000; ++i) {
      store.add_tried_entry(
          1, "default",
          program_of({{DType::float32, {1, 2}}}, {{"neg", {x0}}, {"add.Tensor", {t(0), i}}}), {i});
    }
    EXPECT_GT(share_mutated(store, true, 80), 0.07);
  });
}

TEST(Search, AWorkerThatIsKilledCostsTheCorpusNoEntry) {
  const ScratchFolder folder;
  Store store(folder.path() / "test.db", Store::Mode::create);
  const Environment target = GeneratorOptions::assumed_target("cpu");
  const Id campaign = store.begin_campaign(target, 1, "default", 1);
  store.add_to_corpus("default", program_of({{DType::float32, {1, 2}}}, {{"neg", {x0}}}));
  Search search({.feedback = true}, campaign, store, target);
  const Id entry = store.claim_untried_entry(campaign, "default").value().id;
  search.learn({.entry = entry}, {.outcome = Outcome::inconclusive, .is_transient = true});
  store.minimize_corpus();
  EXPECT_EQ(store.corpus_parts().at(0).entries, 1);
}

TEST(Bandit, FavoursTheChoiceThatKeepsReachingNewCodeAndGivesUpNoneThatIsOpen) {
  std::vector<bool> is_open(12, true);
  is_open.back() = false;
  Bandit bandit(is_open);
  Random random(1, 0);
  std::vector<int> chosen(is_open.size());
  for (int i = 0; i < 5000; ++i) {
    const std::size_t choice = bandit.choose(random).value();
    bandit.learn(choice, choice == 3 ? 9 : 0);
    chosen.at(choice) += i < 1000 ? 0 : 1;
  }
  EXPECT_GT(chosen[3], 3000);
  EXPECT_EQ(std::find(chosen.begin(), chosen.end(), 0), chosen.end() - 1);
  EXPECT_EQ(Bandit({false}).choose(random), std::nullopt);
}

TEST(Bandit, GivesACostlyChoiceNoMoreTimeThanACheapOneThatPaysAlike) {
  Bandit bandit({true, true});
  Random random(1, 0);
  std::array<double, 2> time{};
  for (int i = 0; i < 5000; ++i) {
    const std::size_t choice = bandit.choose(random).value();
    const double cost = choice == 0 ? 10 : 1;
    bandit.learn(choice, 1, cost);
    time.at(choice) += cost;
  }
  EXPECT_NEAR(time[0] / time[1], 1, 0.2);
}

TEST(Portfolio, MovesTimeToTheSourceThatPaysAndKeepsSomeForTheRest) {
  Portfolio portfolio(3);
  Random random(1, 0);
  std::array<double, 3> time{};
  for (int i = 0; i < 5000; ++i) {
    const std::size_t source = portfolio.choose(random, {0.5, 0.5, 0});
    const double seconds = source == 0 ? 4 : 1;
    portfolio.learn(source, source == 0 ? 1 : 0, seconds);
    time.at(source) += seconds;
  }
  EXPECT_GT(time[0], 2.5 * time[1]);
  EXPECT_GT(time[1], 0.1 * time[0]);
  EXPECT_EQ(time[2], 0);
}

}  // namespace
}  // namespace viewfuzz

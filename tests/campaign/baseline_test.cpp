// Lanes with a baseline, and with the database for one.
#include <gtest/gtest.h>

#include "base/scratch.h"
#include "campaign/form_credit.h"
#include "campaign/lane.h"
#include "campaign/reach_index.h"
#include "campaign/supervisor.h"
#include "generators/data_sets.h"
#include "ir/json.h"
#include "ir/phrases.h"
#include "reference/expect.h"
#include "tests/support/fake_target.h"
#include "tests/support/programs.h"

namespace viewfuzz {
namespace {

// A torch that is wrong whenever a program has one of the ops.
std::unique_ptr<FakeTarget> torch_breaking(const std::set<std::string>& ops,
                                           const std::string& version = "2.99") {
  return std::make_unique<FakeTarget>(
      [=](const Program& program, const Backend& backend, SideResult& compiled) {
        const auto is_used = [&](const std::string& op) { return uses_op(program, op); };
        if (backend == Backend::inductor && std::ranges::any_of(ops, is_used))
          spoil_outputs(compiled);
      },
      Backend::inductor, version);
}

class WithBaseline : public testing::Test {
 protected:
  std::vector<Finding> fuzz(FakeTarget& target, FakeTarget* baseline, int exit_code_there = 0) {
    campaign = store.begin_campaign(target.environment(), 1, "default", 1);
    if (baseline != nullptr) {
      baseline->script_exit_code = exit_code_there;
      settings.baseline_name = "torch 2.98";
      store.begin_gate(campaign, settings.baseline_name, settings.change.lines);
    }
    run_lane(settings, campaign, 1, store, target, baseline);
    store.end_campaign(campaign, 1);
    return red_regressions(store, campaign);
  }

  ScratchFolder folder;
  Store store{folder.path() / "test.db", Store::Mode::create};
  CampaignSettings settings{.seed = 1, .triage_share = 0, .programs = 150};
  Id campaign = 0;
};

TEST_F(WithBaseline, AnOldBugCostsOneCompileAndWaits) {
  const auto baseline = torch_breaking({"cat"});
  EXPECT_TRUE(fuzz(*torch_breaking({"cat"}), baseline.get()).empty());
  const CampaignTotals totals = store.totals(campaign);
  EXPECT_GT(totals.hits, 3);
  EXPECT_EQ(std::pair(totals.waiting, std::int64_t{baseline->runs}),
            std::pair(totals.hits, totals.hits));
  EXPECT_EQ(store.unsettled(campaign), 0);

  settings.triage_share = kUsualTriageShare;
  settings.baseline_name = "";
  fuzz(*torch_breaking({"cat"}), nullptr);
  EXPECT_FALSE(store.findings().empty());
}

TEST_F(WithBaseline, ARegressionIsRedUntilItIsMendedOrMarked) {
  const auto baseline = torch_breaking({"cat"});
  const auto slipped = torch_breaking({"cat", "flip"});
  const std::vector<Finding> found = fuzz(*slipped, baseline.get());
  ASSERT_FALSE(found.empty());
  for (const Finding& finding : found) {
    EXPECT_HAS(finding.title, "flip()");
    EXPECT_EQ(finding.baseline.value().outcome, TrialOutcome::passes);
  }
  settings.programs = 1;
  EXPECT_EQ(fuzz(*slipped, baseline.get()).size(), found.size());
  for (const Finding& finding : found) store.mark({.id = finding.id, .status = Status::known});
  EXPECT_TRUE(fuzz(*slipped, baseline.get()).empty());
  for (const Finding& finding : found) store.mark({.id = finding.id});
  EXPECT_TRUE(fuzz(*torch_breaking({"cat"}), baseline.get()).empty());
}

TEST_F(WithBaseline, AHitStaysUnsettledIfItsReproFindsTheGpuFull) {
  const auto slipped = torch_breaking({"flip"});
  slipped->script_exit_code = 2;
  slipped->script_output = "torch.AcceleratorError: CUDA error: out of memory";
  EXPECT_TRUE(fuzz(*slipped, torch_breaking({}).get()).empty());
  EXPECT_EQ(store.totals(campaign).unconfirmed, 0);
  EXPECT_GT(store.unsettled(campaign), 0);
}

TEST_F(WithBaseline, AHitStaysUnsettledIfTheBaselineRunsShortAfterPassing) {
  int runs = 0;
  FakeTarget baseline(
      [&](const Program& /*program*/, const Backend& /*backend*/, SideResult& compiled) {
        if (++runs > 1) raise_in(compiled, "RuntimeError", "CUBLAS_STATUS_ALLOC_FAILED");
      });
  EXPECT_TRUE(fuzz(*torch_breaking({"flip"}), &baseline).empty());
  EXPECT_EQ(store.unsettled(campaign), 1);
}

TEST_F(WithBaseline, AKnownBugThatTheBaselineLacksIsARegressionWithItsLink) {
  const Program flip = program_of({{DType::float32, {1, 2}}}, {{"flip", {x0, Shape{0}}}});
  settings.known_bugs = {{.title = "a", .link = "https://example.org/1", .witnesses = {{flip}}}};
  EXPECT_EQ(fuzz(*torch_breaking({"flip"}), torch_breaking({}).get()).at(0).link,
            "https://example.org/1");
}

TEST_F(WithBaseline, AKnownBugThatOnlyTheBaselineHasIsListedAsFixed) {
  const Program flip = program_of({{DType::float32, {1, 2}}}, {{"flip", {x0, Shape{0}}}});
  settings.known_bugs = {{.title = "a", .witnesses = {{flip}}}};
  settings.feedback = settings.shipped_seeds = true;
  settings.programs = 4;
  EXPECT_TRUE(fuzz(*torch_breaking({}), torch_breaking({"flip"}).get()).empty());
  EXPECT_EQ(store.gate(campaign).value().fixes.at(0).title, "a");
}

TEST_F(WithBaseline, WhatFailsThereInAFreshProcessIsNoRegression) {
  EXPECT_TRUE(fuzz(*torch_breaking({"flip"}), torch_breaking({}).get(), 1).empty());
  EXPECT_GT(store.totals(campaign).unconfirmed, 0);
}

TEST_F(WithBaseline, AnOldErrorOnTheBaselineHidesNoRegressionBehindIt) {
  FakeTarget baseline([](const Program& program, const Backend& /*backend*/, SideResult& compiled) {
    if (program.ops.size() > 1) raise_in(compiled, "KeyError", "old");
  });
  const std::vector<Finding> found = fuzz(*torch_breaking({"flip"}), &baseline);
  ASSERT_FALSE(found.empty());
  EXPECT_EQ(found[0].baseline.value().outcome, TrialOutcome::passes);
}

TEST_F(WithBaseline, TheSearchTurnsToProgramsThatReachTheChange) {
  const auto reaching = [&](const std::vector<ChangedLine>& lines) {
    std::int64_t programs = 0;
    const auto target = torch_breaking({});
    target->markers_of = [&](const Program& program) {
      programs += uses_op(program, "roll") ? 1 : 0;
      return uses_op(program, "roll") && !lines.empty() ? Markers{0} : Markers{};
    };
    settings.change = {{"_inductor/lowering.py"}, lines, std::ssize(lines)};
    settings.feedback = true;
    settings.programs = 150;
    fuzz(*target, torch_breaking({}).get());
    return programs;
  };
  const std::int64_t by_chance = reaching({});
  EXPECT_GT(reaching({{"_inductor/lowering.py", 7},
                      {.file = "_inductor/lowering.py", .line = 9, .marker = 1}}),
            2 * by_chance + 10);
  const std::vector<ChangedLine> lines = store.gate(campaign).value().lines;
  EXPECT_EQ(std::pair(lines.at(0).reached, lines.at(1).reached), std::pair(true, false));
}

TEST_F(WithBaseline, ForAChangeToDynamoItLearnsWhichFormOfPythonGetsThere) {
  const auto breaks = [](const Form* form) { return has(form->text, "graph_break()"); };
  const auto share_with_it = [&](const Markers& its_markers) {
    double reaching = 0;
    const auto target = torch_breaking({});
    target->markers_of = [&](const Program& program) {
      const bool has_it = std::ranges::any_of(forms_in(program), breaks);
      reaching += has_it ? 1 : 0;
      return has_it ? its_markers : Markers{};
    };
    settings.change = {{"_dynamo/codegen.py"}, {{"_dynamo/codegen.py", 7}}, 1};
    settings.feedback = true;
    fuzz(*target, torch_breaking({}).get());
    return reaching / static_cast<double>(settings.programs);
  };
  const double by_chance = share_with_it({});
  EXPECT_GT(share_with_it({0}), by_chance + 0.3) << by_chance;
}

TEST(FormCredit, GoesToTheFormThatAProgramNeedsAndNotToThoseBesideIt) {
  const auto with = [](const std::vector<std::string>& statements) {
    Program program = program_of({{DType::float32, {1}}}, {{"neg", {x0}}});
    for (const std::string& statement : statements) program.python.push_back({{statement}});
    return program;
  };
  const auto weight_of = [](const FormCredit& credit, std::string_view name) {
    return credit.favours().forms.at(find_form("statement", name));
  };
  FormCredit credit({"eval"});
  EXPECT_GT(weight_of(credit, "model.eval()"), 5 * weight_of(credit, "queue.clear()"));
  for (int i = 0; i < 30; ++i) {
    credit.learn(with({"queue.clear()", "queue.reverse()"}), 0.1, true, {});
    credit.learn(with({"queue.reverse()"}), 0.1, false, {});
    credit.learn(with({"model.eval()"}), 0.1, false, {});
  }
  const double needed = weight_of(credit, "queue.clear()");
  EXPECT_GT(needed, 10 * weight_of(credit, "queue.reverse()"));
  EXPECT_GT(needed, 10 * weight_of(credit, "model.eval()"));
}

TEST(FormCredit, GoesToAValueAndToAFormThatMakesTheCodeDiffer) {
  const Variable& items = *std::ranges::find(variables(), "items", &Variable::name);
  const auto with = [&](const std::string& statement, std::size_t value) {
    Program program = program_of({{DType::float32, {1}}}, {{"neg", {x0}}});
    program.python = {{{statement, "items"}}};
    set_value(program.calls.front(), items, items.values.at(value));
    return program;
  };
  FormCredit credit({});
  for (int i = 0; i < 30; ++i) {
    credit.learn(with("$list.sort()", 1), 0.1, true, true);
    credit.learn(with("$list.clear()", 1), 0.1, true, false);
    credit.learn(with("$list.sort()", 2), 0.1, false, {});
    credit.learn(with("$list.clear()", 2), 0.1, false, {});
  }
  const PythonFavours favours = credit.favours();
  EXPECT_GT(favours.values.at(&items.values[1]), 10 * favours.values.at(&items.values[2]));
  EXPECT_GT(favours.forms.at(find_form("statement", "$list.sort()")),
            10 * favours.forms.at(find_form("statement", "$list.clear()")));
}

TEST_F(WithBaseline, ACorpusProgramThatPassedOnAnEarlierTorchIsARegressionAndNoOldBug) {
  const Program flip = program_of({{DType::float32, {1, 2}}}, {{"flip", {x0, Shape{0}}}});
  const auto regressions_after = [&](const std::string& earlier, const std::string& now) {
    const Id then =
        store.begin_campaign(torch_breaking({}, earlier)->environment(), 1, "default", 1);
    store.add_tried_entry(then, "default", flip, {1});
    return fuzz(*torch_breaking({"flip"}, now), nullptr);
  };
  settings = {.seed = 1,
              .feedback = true,
              .programs = 3,
              .known_bugs = {{.title = "a", .witnesses = {{flip}}}}};
  EXPECT_TRUE(regressions_after("2.20", "2.10").empty());
  const std::vector<Finding> found = regressions_after("2.11", "2.12");
  ASSERT_EQ(found.size(), 1U);
  EXPECT_HAS(found[0].baseline.value().name, "torch 2.11");
}

TEST_F(WithBaseline, ButNotOnDataThatTheEarlierTorchNeverSaw) {
  const Program flip = program_of({{DType::float32, {1, 2}}}, {{"flip", {x0, Shape{0}}}});
  const Id then = store.begin_campaign(torch_breaking({}, "2.11")->environment(), 1, "default", 1);
  store.add_tried_entry(then, "default", flip, {1});
  const auto on_other_data = [&](const Program& program, const Backend& /*backend*/,
                                 SideResult& compiled) {
    for (std::size_t c = 0; program.ops == flip.ops && c < compiled.calls.size(); ++c) {
      if (program.calls[c] != flip.calls[0]) compiled.calls[c].outputs[0].data.at(3) ^= 0x20U;
    }
  };
  FakeTarget target(on_other_data, Backend::inductor, "2.12");
  settings = {.seed = 1, .feedback = true, .data_sets = 6, .programs = 3};
  EXPECT_TRUE(fuzz(target, nullptr).empty());
  EXPECT_EQ(store.totals(campaign).hits, 1);
}

TEST(ReachIndex, GivesTheProgramsOfTheNearestLinesFirst) {
  const Program small = program_of({{DType::float32, {1}}}, {{"neg", {x0}}});
  const Program large = program_of({{DType::float32, {1}}}, {{"abs", {x0}}, {"neg", {t(0)}}});
  const std::string index =
      make_reach_index({{1, to_json(large), {5, 6}}, {2, to_json(small), {5, 7}}});
  EXPECT_EQ(programs_reaching(index, {9, 6, 5, 7}), (std::vector{large, small}));
  EXPECT_EQ(programs_reaching(index, {5}), std::vector{small});
}

TEST(ReachIndex, EveryShippedProgramIsValid) {
  const std::vector<std::string> rows = split_lines(shipped_reach_index());
  EXPECT_GT(rows.size(), 100U);
  for (const std::string& row : rows) {
    const std::uint32_t line = parse_json(row).at("lines").at(0);
    EXPECT_EQ(error_of([&] { check_runs(programs_reaching(row, {line}).at(0)); }), "no error");
  }
}

TEST(DataSets, AreValidNeedNoNewCompileAndKeepAnIndexInRange) {
  const Program gather = program_of({{DType::float32, {1, 2, 3}}, {DType::int64, {2, 0}}},
                                    {{"index_select", {x0, 0, x1}}});
  Random random(1, 1);
  const Program more = with_more_data(random, gather, 24);
  EXPECT_GT(more.calls.size(), 20U);
  EXPECT_EQ(expect(more).size(), more.calls.size());
  for (const Call& call : more.calls) EXPECT_EQ(call.inputs, gather.calls[0].inputs);
}

TEST(DataSets, ADynamicProgramGetsOtherSizesInTheSameKindOfLayout) {
  Program stepped = program_of({{DType::float32, {1, 2, 3, 4, 5, 6}}}, {{"neg", {x0}}});
  stepped.calls[0].inputs[0].layout = {DType::float32, {3}, {2}, 1};
  Random random(1, 1);
  EXPECT_TRUE(calls_at_other_sizes(random, stepped, 5).empty());
  stepped.compile.shapes = Shapes::automatic;  // torch has seen no size change
  EXPECT_TRUE(calls_at_other_sizes(random, stepped, 5).empty());
  stepped.compile.shapes = Shapes::dynamic;
  stepped.calls = calls_at_other_sizes(random, stepped, 5);
  std::set<Shape> shapes{{3}};
  for (const Call& call : stepped.calls) {
    EXPECT_TRUE(shapes.insert(call.inputs[0].layout.shape).second);
    EXPECT_EQ(call.inputs[0].layout.strides, Shape{2});
  }
  EXPECT_GE(expect(stepped).size(), 4U);
}

TEST(DataSets, MaskWholeTensors) {
  const auto maximum_of = [](Real value) {
    return program_of({{DType::float32, std::vector<Real>(16, value)}}, {{"amax", {x0, Shape{0}}}});
  };
  Random random(1, 1);
  const Program more = with_more_data(random, maximum_of(1), 200);
  EXPECT_GE(std::ranges::count(more.calls, maximum_of(-kInfinity).calls[0]), 3);
}

}  // namespace
}  // namespace viewfuzz

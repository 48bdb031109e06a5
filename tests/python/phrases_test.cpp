// Python around a program: its grammar, its limits, its source, and how it is drawn and reduced.
#include "ir/phrases.h"

#include <gtest/gtest.h>

#include "base/files.h"
#include "generators/generator.h"
#include "generators/phrase_drawer.h"
#include "generators/python.h"
#include "generators/python_calls.h"
#include "ir/json.h"
#include "ops/validate.h"
#include "oracles/regression.h"
#include "python/render.h"
#include "reduce/reducer.h"
#include "reference/expect.h"
#include "tests/support/fake_target.h"
#include "tests/support/paths.h"
#include "tests/support/programs.h"

namespace viewfuzz {
namespace {

const Phrase kLogsN{{"log.append($any)", "$value", "$int", "n"}};

Program with_phrases(std::vector<Phrase> phrases) {
  Program program = program_of({{DType::float32, {1, 2}}},
                               {{"neg", {x0}}, {"mul.Tensor", {t(0), 3}}, {"abs", {t(1)}}});
  program.python = std::move(phrases);
  return program;
}

std::string problem_of(const Program& program) {
  return error_of([&] { program_from_json(to_json(program)); });
}

// One for each form and each value of a variable.
std::set<std::string> keys_of_the_grammar() {
  std::set<std::string> keys;
  const auto add = [&](const std::string& text) { keys.insert(cat(stable_hash(text) >> 32U)); };
  for (const std::string& type : form_types()) {
    for (const Form& form : forms_of(type)) add(cat(type, ' ', form.name));
  }
  for (const Variable& variable : variables()) {
    for (const std::string& value : variable.values) add(cat(variable.name, ' ', value));
  }
  return keys;
}

TEST(Forms, EachHasOneNameAndHolesThatCanBeFilled) {
  for (const std::string& type : form_types()) {
    for (const Form& form : forms_of(type)) {
      EXPECT_EQ(find_form(type, form.name), &form) << form.name;
      for (const std::string& hole : form.holes) EXPECT_FALSE(forms_of(hole).empty()) << form.name;
    }
  }
}

TEST(Forms, NoneThatAReleaseHadIsGone) {
  const std::set<std::string> keys = keys_of_the_grammar();
  const std::vector<std::string> released =
      split_lines(read_file(source_root() / "tests/fixtures/forms_v4.txt"));
  ASSERT_GT(released.size(), 500U) << join(keys, "\n");
  for (const std::string& key : released) EXPECT_TRUE(keys.contains(key)) << key;
}

TEST(Phrases, FormatFourStillOpensWhole) {
  const std::string text = read_file(source_root() / "tests/fixtures/program_v4.json");
  EXPECT_EQ(to_json(program_from_json(text)) + '\n', text);
  EXPECT_TRUE(has_python(program_from_json(text)));
}

TEST(Phrases, AProgramCannotBringPythonOfItsOwn) {
  EXPECT_HAS(problem_of(with_phrases({{{"import os"}}})), "python[0]: \"import os\" is no form");
  Program program = with_phrases({kLogsN});
  program.calls[0].values["n"] = "exit()";
  EXPECT_HAS(problem_of(program), "calls[0].values.n must be");
  program.calls[0].values = {{"os", "2"}};
  EXPECT_HAS(problem_of(program), "there is no variable os");
  program.calls[0] = {program.calls[0].buffers, program.calls[0].inputs, {}, "exit()"};
  EXPECT_HAS(problem_of(program), "calls[0].mode must be one of");
}

TEST(Phrases, AMalformedOneIsNamed) {
  EXPECT_HAS(problem_of(with_phrases({{{"log.append($any)"}}})), "lacks a $any");
  EXPECT_HAS(problem_of(with_phrases({{{"queue.clear()", "n"}}})), "more forms than holes");
  EXPECT_HAS(problem_of(with_phrases({{{"queue.clear()"}, 2}, {{"queue.clear()"}, 1}})),
             "python[1]: it starts before");
}

TEST(Phrases, NoneMayChangeWhatTheOpsMean) {
  Program trained = with_phrases({{{"no_grad"}, 0, 1}});
  EXPECT_EQ(problem_of(trained), "no error");
  trained.calls[0].inputs[0].requires_grad = true;
  EXPECT_HAS(problem_of(trained), "no_grad needs a program without a backward pass");

  Program product = with_phrases({{{"autocast"}, 0, 1}});
  product.ops[1] = {"aten::matmul", {t(0), t(0)}};
  EXPECT_HAS(problem_of(product), "autocast needs a program in float32, without products");

  Program written = with_phrases({{{"checkpoint"}, 0, 1}});
  written.ops[1] = {"aten::neg_", {x0}};
  EXPECT_HAS(problem_of(written), "checkpoint needs a program without writes");
  EXPECT_HAS(problem_of(with_phrases({{{"checkpoint"}, 0, 2}, {kLogsN.forms, 1}})),
             "needs a body without other Python");
}

TEST(Phrases, NoneIsComparedWithEagerWhereEagerIsWrong) {
  Program program = with_phrases(
      {{{"log.append($any)", "$tensor", "torch.func.jacrev($transformable)($tensor).sum(0)",
         "lambda t: t * t", "w"}}});
  program.calls[0].mode = "torch.no_grad()";
  EXPECT_EQ(problem_of(program), "no error");
  program.calls[0].mode = "torch.inference_mode()";
  EXPECT_HAS(problem_of(program), "cannot differentiate under inference_mode");
}

TEST(Phrases, ABlockGetsWhatItsOpsReadAndReturnsWhatLaterOnesNeed) {
  Program program = with_phrases({{{"helper function"}, 0, 2}, {kLogsN.forms, 1}});
  program.ops[1].passed = {1, 4};
  EXPECT_EQ(render_function(program),
            "def helper0(x, c1, n):\n"
            "    t0 = -x\n"
            "    log.append(n)\n"
            "    t1 = t0 * c1\n"
            "    return t1\n\n\n"
            "def program(x, c1, n):  # x: float32[2]\n"
            "    t1 = helper0(x, c1, n)\n"
            "    t2 = t1.abs()\n"
            "    return t2\n");
}

TEST(Phrases, AnOperandGetsBracketsWhereItNeedsThem) {
  const Phrase phrase{{"counter += $int", "$int * $int", "$int - $int", "n", "-1", "abs($int)",
                       "$int + $int", "n", "2"}};
  EXPECT_HAS(render_function(with_phrases({phrase})),
             "    global counter\n    counter += ((n - (-1)) * abs(n + 2))\n");
}

TEST(Phrases, TheReferenceFollowsAConstantThatACallChanges) {
  Program program = with_phrases({});
  program.ops[1].passed = {1, 4};
  program.calls.push_back(program.calls.front());
  program.calls[1].passes_others = true;
  const Expectation expected = expect(program);
  EXPECT_EQ(expected[0].outputs[0].bounds[0].range.lo, 3);
  EXPECT_EQ(expected[1].outputs[0].bounds[0].range.lo, 4);
  EXPECT_HAS(render_listing(program), "# call 1: c1 = 3\n# call 2: c1 = 4\n");
}

TEST(Phrases, GeneratedOnesAreValidAndReachNearlyEveryFormAndVariable) {
  const GeneratorOptions generator{profile_named("python")};
  std::set<const Form*> forms;
  std::set<std::string> changed;
  for (int index = 0; index < 1500; ++index) {
    Random random(3, index);
    Program program = generate_program(3, index, generator);
    if (index % 4 == 0) program = with_other_python(random, generator, program).value_or(program);
    ASSERT_EQ(program_from_json(to_json(program)), program) << index;
    for (const Form* form : forms_in(program)) forms.insert(form);
    for (const Call& call : probing_calls(random, program, 8)) program.calls.push_back(call);
    ASSERT_EQ(problem_of(program), "no error") << index;
    for (const Call& call : program.calls) {
      for (const auto& [name, value] : call.values) {
        if (!program.calls.front().values.contains(name)) changed.insert(name);
      }
    }
  }
  std::size_t all = 0;
  for (const std::string& type : form_types()) all += forms_of(type).size();
  EXPECT_GT(forms.size(), all * 9 / 10);
  EXPECT_GT(changed.size(), variables().size() * 8 / 10);
}

TEST(Phrases, WordsNameTheFormsThatHaveThemAlsoInAHelper) {
  const FormWeights named = named_by({"appendleft", "super", "nothing"}).forms;
  EXPECT_TRUE(named.contains(find_form("statement", "$deque.appendleft($int)")));
  EXPECT_TRUE(named.contains(find_form("box", "Mixed($int)")));
  EXPECT_FALSE(named.contains(find_form("int", "$int + $int")));
}

TEST(Phrases, AValidStatementCanBeBuiltAroundAnyForm) {
  for (const std::string& type : form_types()) {
    for (const Form& form : forms_of(type)) {
      if (type == kBlock || type == kMode || form.catches || form.is_seeded) continue;
      int with_it = 0;
      for (int stream = 0; stream < 12 && with_it == 0; ++stream) {
        Random random(stable_hash(form.name), stream);
        const Phrase phrase{PhraseDrawer(random, {{&form, 1}}).statement()};
        with_it += std::ranges::count(nodes_of(phrase), &form, &Node::form) > 0 ? 1 : 0;
      }
      EXPECT_GT(with_it, 0) << form.name;
    }
  }
}

TEST(Phrases, ProbingCallsGiveEachVariableEachOtherValueAndChangeNothingElse) {
  Program program = with_phrases({kLogsN});
  Random random(1, 0);
  std::set<std::string> values;
  for (Call call : probing_calls(random, program, 100)) {
    EXPECT_NE(call.mode.empty(), call.values.empty());
    if (call.mode.empty()) values.insert(call.values.at("n"));
    EXPECT_EQ(call.buffers, program.calls.front().buffers);
  }
  EXPECT_EQ(values.size() + 1, std::ranges::find(variables(), "n", &Variable::name)->values.size());
  EXPECT_EQ(probing_calls(random, program, 2).size(), 2U);
  program.compile.disk_cache = true;
  EXPECT_TRUE(probing_calls(random, program, 100).empty());
}

TEST(Phrases, VariantsOfABriefProgramAreValidAndKeepPartsOfIt) {
  const GeneratorOptions generator;
  const Program parent = with_phrases({{{"queue.rotate($int)", "$int // -3", "n"}}});
  const Form* part = find_form("int", "$int // -3");
  int elsewhere = 0;
  for (int stream = 0; stream < 200; ++stream) {
    Random random(1, stream);
    const Program child = brief_variant(random, generator, parent).value_or(parent);
    ASSERT_EQ(problem_of(child), "no error");
    const std::vector<const Form*> forms = forms_in(child);
    elsewhere += std::ranges::count(forms, part) > 0 && child.ops.size() == 1 &&
                         !python_traits_of(child).contains("queue.rotate(int)")
                     ? 1
                     : 0;
  }
  EXPECT_GT(elsewhere, 5);
}

TEST(Phrases, TheReducerLeavesOnlyTheFormThatMatters) {
  Program program = with_phrases({{{"module"}, 0, 3},
                                  {{"if", "flag", "queue.append($int)", "$int + $int", "m",
                                    "$list.count($int)", "other", "n", "queue.clear()"},
                                   1},
                                  {kLogsN.forms, 2}});
  program.calls[0].values = {{"m", "5"}, {"other", "items"}};
  program.calls[0].mode = "torch.no_grad()";
  Reducer reducer(
      program, [](const Program& candidate) { return has(render_function(candidate), ".count("); });
  reducer.run(shortening_passes());
  EXPECT_EQ(reducer.best().ops.size(), 1U);
  EXPECT_EQ(reducer.best().calls[0], with_phrases({}).calls[0]);
  ASSERT_EQ(reducer.best().python.size(), 1U);
  EXPECT_HAS(render_function(reducer.best()), "    log.append([1, 2].count(2))\n");
}

TEST(StateOracle, ReportsEachVariableThatDiffersAndAnOldOneHidesNoNewOne) {
  const Program program = with_phrases({kLogsN});
  const auto verdict_with = [&](const std::string& items, const std::string& logged) {
    Observation seen = faithful_observation(program);
    seen.eager.calls[0].state = {{"items", "[1, 2]"}, {"log[0]", "2"}};
    seen.compiled.calls[0].state = {{"items", items}, {"log[0]", logged}};
    return make_verdict(program, expect(program), seen);
  };
  EXPECT_EQ(verdict_with("[1, 2]", "2").outcome, Outcome::agree);
  EXPECT_EQ(verdict_with("[1]", "2").failures.at(0).detail,
            "items after the call: eager [1, 2], compiled [1]");
  const Failures fresh =
      regressions_in(verdict_with("[1]", "2.0"), verdict_with("[1]", "2"), false);
  ASSERT_EQ(fresh.size(), 1U);
  EXPECT_EQ(fresh[0].variable.first, "log[0]");
}

}  // namespace
}  // namespace viewfuzz

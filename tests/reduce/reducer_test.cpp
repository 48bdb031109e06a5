#include "reduce/reducer.h"

#include <gtest/gtest.h>

#include "generators/generator.h"
#include "python/render.h"
#include "reduce/edit.h"
#include "reference/interpreter.h"
#include "tests/support/fake_target.h"
#include "tests/support/programs.h"

namespace viewfuzz {
namespace {

Program reduced(const Program& program, const Reducer::Predicate& still_fails) {
  Reducer reducer(program, still_fails);
  for (const auto stage : {shortening_passes, canonicalizing_passes, polishing_passes})
    reducer.run(stage());
  return reducer.best();
}

const Data kReducedGrid{DType::int16, {9, 8, 7, 6, 5, 4, 3, 2, 1, 0, 1, 2}, Shape{2, 6}};

TEST(Reducer, LeavesOnlyTheOpThatMattersOnAPlainInput) {
  const Program program = program_of({kReducedGrid, kReducedGrid},
                                     {{"mul.Tensor", {x0, x1}},
                                      {"neg_", {x1}},
                                      {"flip", {t(0), Shape{1}}},
                                      {"abs", {t(2)}},
                                      {"clone", {x1}}},
                                     {{t(3), t(4)}});
  const Program result =
      reduced(program, [](const Program& candidate) { return uses_op(candidate, "flip"); });
  EXPECT_EQ(render_function(result), "def program(x):  # x: float32[2]\n    return x.flip(0)\n");
  EXPECT_HAS(render_calls(result), "[1.0, 2.0]");
}

TEST(Reducer, ReplacesAnIncidentalWriteByTheSimplest) {
  const Program program =
      program_of({kReducedGrid}, {{"unfold", {x0, 1, 2, 2}}, {"bitwise_xor_.Tensor", {t(0), 5}}},
                 std::vector<Ref>{});
  const Program result = reduced(program, [](const Program& candidate) {
    return uses_op(candidate, "unfold") && writes(candidate.ops.back());
  });
  EXPECT_HAS(render_function(result), "x.unfold(0, 2, 2).add_(1)");
}

TEST(Reducer, MakesAnInPlaceOpFunctionalIfTheWriteDoesNotMatter) {
  const Program result =
      reduced(program_of({kReducedGrid}, {{"neg_", {x0}}}, std::vector<Ref>{}),
              [](const Program& candidate) { return role_of(candidate.ops.back()) == "neg"; });
  EXPECT_HAS(render_function(result), "return -x");
}

TEST(Reducer, KeepsTheElementThatMattersWhereverItIs) {
  const Program result =
      reduced(program_of({kReducedGrid}, {{"neg", {x0}}}), [](const Program& candidate) {
        const std::vector<Bound> bounds = expect(candidate).front().outputs.at(0).bounds;
        return std::any_of(bounds.begin(), bounds.end(),
                           [](const Bound& bound) { return bound.range.lo == 0; });
      });
  EXPECT_EQ(numel(result.calls.front().buffers.front()), 2);
}

TEST(Reducer, KeepsAsLittleOfAStrangeLayoutAsMatters) {
  Program program = program_of({{DType::float32, std::vector<Real>(200, 1)}}, {{"neg", {x0}}});
  program.calls[0].inputs[0].layout = {DType::float32, {2, 2}, {3, 90}, 50};
  const auto reduced_while = [&](bool (*holds)(const Layout&)) {
    return describe_inputs(reduced(program, [&](const Program& candidate) {
                             const Layout& x = candidate.calls[0].inputs.at(0).layout;
                             return rank(x) == 2 && x.strides[0] < x.strides[1] && holds(x);
                           }).calls[0]);
  };
  EXPECT_EQ(reduced_while([](const Layout& /*x*/) { return true; }),
            "x: float32[2, 2] with strides (1, 2)");
  EXPECT_EQ(reduced_while([](const Layout& x) { return x.strides[0] > 1; }),
            "x: float32[2, 2] with strides (2, 5) at offset 1");
}

TEST(Reducer, OffersOnlyValidProgramsAndAlwaysEnds) {
  for (int index = 0; index < 60; ++index) {
    const Program program = generate_program(4, index);
    const std::string name(base_name(program.ops[program.ops.size() / 2].schema));
    const Program result = reduced(program, [&](const Program& candidate) {
      EXPECT_EQ(error_of([&] { expect(candidate); }), "no error");
      return uses_op(candidate, name);
    });
    EXPECT_LE(result.ops.size(), 3U) << render_function(result);
    EXPECT_EQ(result.calls.size(), 1U);
  }
}

TEST(Reducer, KeepsOnlyTheCompileOptionThatMatters) {
  Program program =
      program_of({{DType::float32, {1, 2}}}, {{"neg", {x0}}, {"mul.Tensor", {t(0), Size{x0}}}});
  program.compile = {Shapes::dynamic, {"no-fusion", "scalar-cpp"}, true};
  program.ops[1].graph_break = true;
  program.calls[0].inputs[0].requires_grad = true;
  const Program result = reduced(program, [](const Program& candidate) {
    return candidate.compile.switches.contains("no-fusion");
  });
  EXPECT_EQ(render_listing(result),
            "def program(x):  # x: float32[2]\n    return x + 1\n"
            "# compiled with fullgraph=True, dynamic=False, options={\"max_fusion_size\": 1}\n");
}

TEST(Reducer, KeepsBothCallsIfTheSecondOnesAliasingMatters) {
  Program program = program_of({kReducedGrid, kReducedGrid}, {{"mul.Tensor", {x0, x1}}});
  program.calls.resize(3, program.calls[0]);
  program.calls[2].inputs[1].buffer = 0;
  const Program result = reduced(pruned(program), [](const Program& candidate) {
    return candidate.calls.front().buffers.size() > candidate.calls.back().buffers.size();
  });
  EXPECT_EQ(result.calls.size(), 2U);
  EXPECT_HAS(render_listing(result), "# call 2: x: float32[2]; y is x");
}

TEST(Reducer, GivesTheSameResultOnAnyNumberOfCores) {
  const Program program = generate_program(4, 3);
  const auto fails = [name = base_name(program.ops.back().schema)](const Program& candidate) {
    return uses_op(candidate, name);
  };
  std::size_t widest = 0;
  Reducer wide(program, fails, 4,
               [&](std::span<const Program> next) { widest = std::max(widest, next.size()); });
  for (const auto stage : {shortening_passes, canonicalizing_passes, polishing_passes})
    wide.run(stage());
  EXPECT_EQ(wide.best(), reduced(program, fails));
  EXPECT_EQ(widest, 4U);
}

TEST(Reducer, NarrowsALongProgramInAFewTries) {
  std::vector<Op> ops{{"neg", {x0}}};
  while (ops.size() < 200)
    ops.push_back(ops.size() == 130 ? Op{"flip", {t(129), Shape{0}}}
                                    : Op{"neg", {t(ops.size() - 1)}});
  int tries = 0;
  Reducer reducer(program_of({kReducedGrid}, ops), [&](const Program& candidate) {
    return ++tries > 0 && uses_op(candidate, "flip");
  });
  reducer.run(narrowing_passes());
  EXPECT_LE(reducer.best().ops.size(), 16U);
  EXPECT_LE(tries, 12);
}

TEST(Reducer, ShrinksSizesThatStandInArguments) {
  const auto keeps = [](const char* name) {
    return [=](const Program& candidate) { return uses_op(candidate, name); };
  };
  const auto row = [](std::size_t size) {
    return Data{DType::float32, std::vector<Real>(size, 1)};
  };
  EXPECT_HAS(render_function(reduced(
                 program_of({row(33), row(25)}, {{"slice_scatter", {x0, x1, 0, None{}, 25, 1}}}),
                 keeps("slice_scatter"))),
             "x: float32[2]; y: float32[2]");
  EXPECT_HAS(render_function(reduced(program_of({}, {{"full", {Shape{130, 3}, 1, DType::int8}}}),
                                     keeps("full"))),
             "torch.full((2, 2)");
  EXPECT_HAS(render_function(
                 reduced(program_of({row(30)}, {{"view", {x0, Shape{2, 15}}}}), keeps("view"))),
             "x: float32[2]");
}

TEST(Reducer, MakesAConstantPlain) {
  const Program result =
      reduced(program_of({kReducedGrid}, {{"mul.Tensor", {x0, 37}}}), [](const Program& candidate) {
        return uses_op(candidate, "mul") && candidate.ops[0].args[1] != Arg{1};
      });
  EXPECT_HAS(render_function(result), "x * 2");
}

TEST(Reducer, PutsAnOptionalArgumentAtItsDefaultUnlessItMatters) {
  const Program program =
      program_of({kReducedGrid}, {{"sum.dim_IntList", {x0, Shape{1}, true, DType::float64}}});
  const auto reduced_keeping = [&](const char* name, const Arg& value) {
    return render_function(reduced(program, [&](const Program& candidate) {
      return uses_op(candidate, "sum") && argument_of(candidate.ops[0], name) == value;
    }));
  };
  EXPECT_HAS(reduced_keeping("self", x0), "x.sum(0)\n");
  EXPECT_HAS(reduced_keeping("keepdim", true), "x.sum(0, keepdim=True)\n");
  EXPECT_HAS(reduced_keeping("dtype", DType::float64), "x.sum(0, dtype=torch.float64)\n");
}

TEST(Reducer, DropsTheInputThatOnlyAnOptionalArgumentUsed) {
  const Data matrix{DType::float32, {1, 2, 3, 4}, Shape{2, 2}};
  const Candidates candidates = drop_optional_arguments(
      program_of({matrix, {DType::float32, {5, 6}}}, {{"linear", {x0, x0, x1}}}));
  ASSERT_EQ(candidates.size(), 1U);
  EXPECT_EQ(candidates[0], program_of({matrix}, {{"linear", {x0, x0}}}));
}

TEST(Reducer, RenumbersTheDimsOfAnOpThatIsDefinedByOthers) {
  const Program result =
      reduced(program_of({kReducedGrid}, {{"python::unsafe_split", {x0, 1, 1}}}),
              [](const Program& candidate) { return uses_op(candidate, "unsafe_split"); });
  EXPECT_HAS(render_function(result), "float32[2]\n    return torch.unsafe_split(x, 1, 0)");
}

TEST(Reducer, StopsAtItsDeadline) {
  const Program program = generate_program(4, 0);
  Reducer reducer(program, [](const Program& /*candidate*/) { return true; });
  reducer.run(shortening_passes(), std::chrono::steady_clock::now());
  EXPECT_EQ(reducer.best(), program);
}

TEST(Slice, KeepsTheWritesThatAnOutputCanSee) {
  const Program program = program_of({kReducedGrid, kReducedGrid}, {{"select.int", {x0, 0, 1}},
                                                                    {"neg_", {t(0)}},
                                                                    {"neg_", {x1}},
                                                                    {"abs", {x0}},
                                                                    {"zero_", {x0}}});
  EXPECT_EQ(render_function(slice_for(program, {t(3)}, {})),
            "def program(x):  # x: int16[2, 6]\n    x[1].neg_()\n    return x.abs()\n");
}

}  // namespace
}  // namespace viewfuzz

#include "generators/mutator.h"

#include <gtest/gtest.h>

#include "generators/arguments.h"
#include "generators/generator.h"
#include "generators/rebuilder.h"
#include "ir/json.h"
#include "ops/target_support.h"
#include "ops/validate.h"
#include "python/render.h"
#include "tests/support/programs.h"
#include "triage/traits.h"

namespace viewfuzz {
namespace {

// A line of descent, with a crossover at every third step.
std::vector<std::pair<Program, Program>> parents_and_children(const GeneratorOptions& generator,
                                                              int steps) {
  std::vector<std::pair<Program, Program>> pairs;
  Random random(1, 0);
  Program parent;
  for (int step = 0; step < steps; ++step) {
    if (step % 10 == 0) parent = generate_program(1, step, generator);
    const std::optional<Program> child =
        step % 3 == 2 ? cross_over(random, generator, parent, generate_program(2, step, generator))
                      : mutate(random, generator, parent);
    if (child) pairs.emplace_back(std::exchange(parent, *child), *child);
  }
  return pairs;
}

TEST(Mutator, ChildrenAreValidCheckedAndLikeTheirParents) {
  const auto pairs = parents_and_children({}, 150);
  EXPECT_GT(pairs.size(), 120U);
  double inherited = 0;
  for (const auto& [parent, child] : pairs) {
    const Program stored = program_from_json(to_json(child));
    EXPECT_TRUE(output_coverage(expect_generated(stored)).shows_faults()) << render_listing(child);
    EXPECT_NE(child, parent);
    EXPECT_LE(child.ops.size(), 22U);
    std::set<std::string> schemas;
    for (const Op& op : parent.ops) schemas.insert(op.schema);
    for (const Op& op : child.ops)
      inherited += schemas.contains(op.schema) ? 1.0 / static_cast<double>(child.ops.size()) : 0;
  }
  EXPECT_GT(inherited / static_cast<double>(pairs.size()), 0.5);
}

TEST(Mutator, KeepsToTheProfileTheFiltersAndTheBackend) {
  const GeneratorOptions generator{profile_named("forward"),
                                   {.without = {"flip", "view"}},
                                   {.only = {"float32", "int64", "bool"}}};
  for (const auto& [parent, child] : parents_and_children(generator, 60)) {
    EXPECT_TRUE(child.compile == Compile{} && !any_input(child, &Input::requires_grad));
    for (const Op& op : child.ops) EXPECT_TRUE(generator.allows(op_info(op))) << op.schema;
    for (const Input& input : child.calls[0].inputs)
      EXPECT_TRUE(generator.allows(input.layout.dtype));
  }
  GeneratorOptions exported;
  exported.target.backend = Backend::aoti;
  for (const auto& [parent, child] : parents_and_children(exported, 30))
    EXPECT_TRUE(suits_export(child));
}

TEST(Rebuilder, CarriesADtypeAndASizeThroughTheProgram) {
  const Program source =
      program_of({{DType::float32, {1, 2, 3}}}, {{"neg", {x0}}, {"expand", {t(0), Shape{2, 3}}}});
  const GeneratorOptions generator;
  Random random(1, 0);
  Builder builder(random, generator, {.plain_inputs = true});
  Rebuilder rebuilder(builder, random, source);
  rebuilder.keep_inputs();
  rebuilder.retype(DType::float32, DType::float64);
  rebuilder.resize(3, 17);
  ASSERT_TRUE(rebuilder.append(0) && rebuilder.append(1));
  EXPECT_EQ(describe(builder.layout(t(1)).dtype, builder.layout(t(1)).shape), "float64[2, 17]");
}

TEST(Rebuilder, DoesNotTakeADimForASize) {
  const Program source = program_of({{DType::float32, std::vector<Real>(24), Shape{3, 4, 2}}},
                                    {{"flip", {x0, Shape{2}}}});
  const GeneratorOptions generator;
  Random random(1, 0);
  Builder builder(random, generator, {.plain_inputs = true});
  Rebuilder rebuilder(builder, random, source);
  rebuilder.resize(2, 1);
  ASSERT_TRUE(rebuilder.append(0));
  EXPECT_TRUE(argument_of(builder.ops()[0], "dims") == Arg{Shape{2}});
}

TEST(Rebuilder, TogglesAnOptionalArgumentInBothDirections) {
  const Program source = program_of({{DType::float32, {1, 2, 3}}},
                                    {{"amax", {x0, Shape{0}}}, {"amin", {x0, Shape{0}, true}}});
  const GeneratorOptions generator;
  Random random(1, 0);
  Builder builder(random, generator, {});
  Rebuilder rebuilder(builder, random, source);
  rebuilder.keep_inputs();
  for (const std::size_t op : {0, 1}) {
    rebuilder.toggle_optional_argument(op);
    ASSERT_TRUE(rebuilder.append(op));
  }
  EXPECT_EQ(builder.ops()[0], (Op{"aten::amax", {x0, Shape{0}, true}}));
  EXPECT_EQ(builder.ops()[1], (Op{"aten::amin", {x0, Shape{0}}}));
}

TEST(Mutator, ASweepTriesTheNeighboursOfAnOpsConstants) {
  const Op pad{"aten::constant_pad_nd", {op_ref(1), Shape{0, 0}, 0}};
  const Program parent = program_of({{DType::float32, {1, 2, 3, 4}}},
                                    {{"abs", {x0}}, {"neg", {x0}}, pad, {"floor", {op_ref(2)}}});
  std::set<Shape> pads;
  Random random(1, 0);
  for (int i = 0; i < 20; ++i) {
    const std::optional<Program> child = sweep(random, {}, parent, 2);
    for (const Op& op : child ? child->ops : std::vector<Op>{}) {
      EXPECT_NE(op.schema, parent.ops[0].schema);
      if (op.schema == pad.schema) pads.insert(std::get<Shape>(op.args[1]));
    }
  }
  EXPECT_TRUE(pads.contains({1, -1}) && pads.contains({0, 1}) && pads.contains({-1, 0}));
}

TEST(Mutator, ASweepLengthensLists) {
  const Program parent = program_of({{DType::float32, {1, 2, 3, 4}, Shape{2, 2}}},
                                    {{"flip", {x0, Shape{0}}}, {"neg", {op_ref(0)}}});
  std::size_t most_dims = 0;
  Random random(1, 0);
  for (int i = 0; i < 20; ++i) {
    const std::optional<Program> child = sweep(random, {}, parent, 0);
    for (const Op& op : child ? child->ops : std::vector<Op>{}) {
      if (op.schema == parent.ops[0].schema)
        most_dims = std::max(most_dims, std::get<Shape>(op.args[1]).size());
    }
  }
  EXPECT_GE(most_dims, 2U);
}

TEST(Mutator, ASweepTakesAnOpFromAScalarToSeveralDims) {
  const Program parent = program_of({{DType::float32, {3}, Shape{}}},
                                    {{"amax", {x0, Shape{0}}}, {"neg", {op_ref(0)}}});
  int roomy = 0;
  Random random(1, 0);
  for (int i = 0; i < 20; ++i) {
    const std::optional<Program> child = sweep(random, {}, parent, 0);
    for (const Op& op : child ? child->ops : std::vector<Op>{}) {
      const Ref x = operands(op).front();
      if (op.schema == parent.ops[0].schema && is_input(x) &&
          child->calls[0].inputs[x.index].layout.shape.size() >= 3)
        ++roomy;
    }
  }
  EXPECT_GE(roomy, 10);
}

TEST(Mutator, AppliesAnOpToItsOwnResult) {
  const Program parent = program_of({{DType::float32, {1, 2, 3, 4}}},
                                    {{"roll", {x0, Shape{1}, Shape{0}}}, {"neg", {op_ref(0)}}});
  const Op again{parent.ops[0].schema, {op_ref(0), Shape{1}, Shape{0}}};
  Random random(1, 0);
  int pairs = 0;
  for (int i = 0; i < 400; ++i) {
    const std::optional<Program> child = mutate(random, {}, parent);
    if (child && child->ops[0].schema == again.schema && child->ops[1] == again) ++pairs;
  }
  EXPECT_GE(pairs, 4);
}

TEST(Mutator, ASweepMixesTheDtypesOfOperandsThatHadOne) {
  const Program parent =
      program_of({{DType::int32, {1, 2}}, {DType::int32, {}}}, {{"cat", {std::vector{x0, x1}, 0}}});
  Random random(1, 0);
  int mixed = 0;
  for (int i = 0; i < 50; ++i) {
    const std::optional<Program> child = sweep(random, {}, parent, 0);
    if (!child) continue;
    const std::vector<Input>& inputs = child->calls.front().inputs;
    const auto is_empty_and_mixed = [&](const Op& op) {
      const std::vector<Ref> parts = operands(op);
      if (parts.size() != 2 || !std::ranges::all_of(parts, is_input)) return false;
      const Layout& last = inputs[parts[1].index].layout;
      return last.shape == Shape{0} && last.dtype != inputs[parts[0].index].layout.dtype;
    };
    mixed += std::ranges::any_of(child->ops, is_empty_and_mixed) ? 1 : 0;
  }
  EXPECT_GE(mixed, 15);
}

TEST(Survey, HasOnlyTheOpsWithAWeightAndNearlyEveryOpCanBeInOne) {
  GeneratorOptions generator;
  generator.profile.shares.motif = generator.profile.shares.python = 0;
  generator.surveyed_ops.resize(op_table().size());
  std::set<std::string> wanted;
  for (const OpInfo& entry : op_table()) {
    if (entry.weight > 0 && generator.allows(entry)) wanted.insert(entry.schema);
  }
  const std::set<std::string> all = wanted;
  for (std::uint64_t i = 0; i < all.size() / 3; ++i) {
    for (std::size_t place = 0; place < op_table().size(); ++place) {
      const std::string& schema = op_table()[place].schema;
      generator.surveyed_ops[place] = wanted.contains(schema) ? 1 : all.contains(schema) ? 0.01 : 0;
    }
    for (const Op& op : generate_program(1, i, generator).ops) {
      EXPECT_TRUE(all.contains(op.schema)) << op.schema;
      wanted.erase(op.schema);
    }
  }
  EXPECT_LE(wanted.size(), all.size() / 50) << join(wanted, " ");
}

TEST(DrawnArguments, HaveTheDeclaredType) {
  const GeneratorOptions generator;
  Random random(1, 0);
  Builder builder(random, generator, {std::vector<double>(all_dtypes().size(), 1)});
  const Operand x = builder.add_random_input(DType::float32, {2, 3});
  for (const OpInfo& entry : op_table()) {
    for (const Parameter& parameter : entry.parameters) {
      if (parameter.type == ArgType::text) continue;
      EXPECT_TRUE(accepts(parameter, draw_argument(builder, parameter, x)))
          << entry.schema << ", " << parameter.name;
    }
  }
}

TEST(Rebuilder, ASizeThatStandsInEveryDimDoesNotGrowHuge) {
  const Program source =
      program_of({{DType::float32, std::vector<Real>(8), Shape{2, 2, 2}}}, {{"neg", {x0}}});
  const GeneratorOptions generator;
  Random random(1, 0);
  Builder builder(random, generator, {});
  Rebuilder rebuilder(builder, random, source);
  rebuilder.resize(2, 1100);
  EXPECT_FALSE(rebuilder.append(0));
}

}  // namespace
}  // namespace viewfuzz

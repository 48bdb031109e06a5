#include "generators/samples.h"

#include <gtest/gtest.h>

#include "generators/generator.h"
#include "generators/mutator.h"
#include "ir/json.h"
#include "ops/validate.h"
#include "reference/expect.h"
#include "tests/support/programs.h"

namespace viewfuzz {
namespace {

std::set<std::string> sampled_ops_in(const Program& program) {
  std::set<std::string> names;
  for (const Op& op : program.ops) {
    if (op.pass_through) names.emplace(base_name(op.schema));
  }
  return names;
}

TEST(Samples, EachCanBePassedThroughAndHasATensorForEveryOperand) {
  EXPECT_GT(samples().size(), 300U);
  for (const auto& [name, some] : samples()) {
    for (const OpSample& sample : some) {
      EXPECT_EQ(error_of([&] { check_arguments(sample.op); }), "no error");
      EXPECT_EQ(operands(sample.op).size(), sample.tensors.size()) << name;
    }
  }
}

TEST(Samples, NearlyEveryProgramOfTheirProfileHasSomeWithMeasuredEnvelopes) {
  std::set<std::string> seen;
  int measured = 0;
  for (int index = 0; index < 20; ++index) {
    const Program program = generate_program(1, index, {.profile = profile_named("opinfo")});
    EXPECT_EQ(program_from_json(to_json(program)), program);
    seen.merge(sampled_ops_in(program));
    const ExpectedCall expected = expect(program).front();
    const auto is_measured = [](const ExpectedTensor& tensor) {
      return tensor.source == EnvelopeSource::probed_ops;
    };
    if (std::ranges::any_of(expected.outputs, is_measured)) ++measured;
  }
  EXPECT_GE(measured, 16);
  EXPECT_GT(seen.size(), 35U);
}

TEST(Samples, AProgramWithOneHasChildrenWithTheSameOpOnOtherData) {
  Random random(1, 0);
  const Program parent = on_a_sample(random, {}, "col2im").value();
  const Program child = with_other_samples(random, {}, parent).value();
  EXPECT_EQ(sampled_ops_in(child), std::set<std::string>{"col2im"});
  EXPECT_NE(child.calls, parent.calls);
  EXPECT_EQ(on_a_sample(random, {.ops = {.without = {"col2im"}}}, "col2im"), std::nullopt);
}

TEST(Samples, FiltersAndTheSearchChooseAmongThem) {
  const auto names_under = [](GeneratorOptions generator) {
    generator.profile = profile_named("opinfo");
    std::set<std::string> seen;
    for (int index = 0; index < 4; ++index)
      seen.merge(sampled_ops_in(generate_program(1, index, generator)));
    return seen;
  };
  using Names = std::set<std::string>;
  EXPECT_EQ(names_under({.ops = {.only = {"digamma", "kron", "neg"}, .without = {"kron"}}}),
            Names{"digamma"});
  EXPECT_EQ(names_under({.featured_sample = "diff"}), Names{"diff"});
}

}  // namespace
}  // namespace viewfuzz

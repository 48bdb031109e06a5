// Ops that are defined in steps must mean what torch's own do, and keep its undefined behaviour.
#include <gtest/gtest.h>

#include "tests/support/result.h"

namespace viewfuzz {
namespace {

const Data kSquare{f32, {1, 2, 3, 4}, Shape{2, 2}};

Data indices(std::vector<Real> values) { return {DType::int64, std::move(values)}; }

void expect_first_input(const std::vector<Data>& inputs, const Op& op,
                        const std::vector<Real>& values) {
  const Program program = program_of(inputs, {op}, {{x0}});
  for (std::size_t i = 0; i < values.size(); ++i)
    EXPECT_TRUE(Result(program, i).must_be(values[i])) << op.schema << ", element " << i;
}

TEST(Subscripts, CountNegativeIndicesFromTheEnd) {
  expect_first_input({kSquare, indices({-1}), indices({-2})},
                     {"python::set_pair_", {x0, x1, x2, 9}}, {1, 2, 9, 4});
  EXPECT_TRUE(
      Result(program_of({kSquare, indices({-3})}, {{"python::take", {x0, x1}}})).must_be(2));
  EXPECT_HAS(why_invalid(program_of({kSquare, indices({4})}, {{"python::take", {x0, x1}}})),
             "out of range");
}

TEST(Subscripts, AddOnceForPlusEqualsAndEachTimeWhenAccumulating) {
  expect_first_input({{f32, {1, 2}}, indices({1, -1})}, {"python::add_at_", {x0, x1, 5}}, {1, 7});
  expect_first_input({{f32, {1, 2}}, indices({1, -1}), {f32, {5, 5}}},
                     {"python::index_put_", {x0, x1, x2, true}}, {1, 12});
}

TEST(Subscripts, TakeAMaskedScattersSourceInOrder) {
  expect_first_input({{f32, {1, 2, 3}}, {DType::boolean, {0, 1, 1}}, {f32, {7, 8, 9}}},
                     {"python::masked_scatter_", {x0, x1, x2}}, {1, 7, 8});
}

TEST(Subscripts, ReduceWithOrWithoutTheOldValue) {
  const std::vector<Data> inputs{{f32, {9, 9}}, indices({0, 0}), {f32, {3, 2}}};
  const auto reducing = [](const char* how, bool keeps_own) {
    return Op{"python::scatter_reduce_", {x0, 0, x1, x2, std::string(how), keeps_own}};
  };
  expect_first_input(inputs, reducing("amax", true), {9, 9});
  expect_first_input(inputs, reducing("amax", false), {3, 9});
  expect_first_input(inputs, reducing("sum", false), {5, 9});
}

TEST(WritesInSteps, MayNotReadWhatTheyOverwrite) {
  const Op turned{"transpose.int", {x0, 0, 1}};
  for (const Op& write :
       {Op{"python::masked_scatter_", {x0, x1, t(0)}}, Op{"python::addcmul_", {x0, x0, t(0)}},
        Op{"python::foreach_copy_", {x0, x1, x0, t(0)}}}) {
    EXPECT_HAS(why_invalid(program_of({kSquare, {DType::boolean, {1, 1, 1, 1}, Shape{2, 2}}},
                                      {turned, write}, {{x0}})),
               "undefined behaviour");
  }
}

}  // namespace
}  // namespace viewfuzz

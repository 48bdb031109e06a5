#include <gtest/gtest.h>

#include "tests/support/result.h"

namespace viewfuzz {
namespace {

const Data kLeaf{DType::float32, {1, 2, 3, 4}};

Program with_grad(Program program) {
  program.calls.front().inputs.front().requires_grad = true;
  return program;
}

// The first input's gradient, with "?" for a number that is not known.
std::string gradient_of(const Program& program) {
  return join(expect(with_grad(program)).front().gradients.at(0).bounds, " ",
              [](const Bound& bound) {
                return bound.range.lo == bound.range.hi ? cat(bound.range.hi + 0) : "?";
              });
}

TEST(Gradient, WeighsOutputsByARampAndAddsUpEveryUse) {
  EXPECT_EQ(gradient_of(program_of({kLeaf}, {{"mul.Tensor", {x0, x0}}})), "2 8 18 8");
  EXPECT_EQ(gradient_of(program_of({kLeaf}, {{"expand", {x0, Shape{2, 4}}}})), "3 5 4 3");
}

TEST(Gradient, FollowsAWriteThroughAView) {
  EXPECT_EQ(gradient_of(program_of(
                {kLeaf}, {{"mul.Tensor", {x0, 5}}, {"python::set_slice_", {t(0), 0, 1, 3, 1, 0}}},
                {{t(0)}})),
            "5 0 0 5");
}

TEST(Gradient, StopsAtDetachAndRefusesAWriteBehindIt) {
  EXPECT_EQ(gradient_of(program_of({kLeaf}, {{"detach", {x0}}, {"mul.Tensor", {x0, t(0)}}})),
            "1 4 9 4");
  EXPECT_HAS(why_invalid(with_grad(
                 program_of({kLeaf}, {{"clone", {x0}}, {"detach", {t(0)}}, {"zero_", {t(1)}}}))),
             "autograd does not see");
}

TEST(Gradient, ConjugatesTheOtherFactorOfAComplexProduct) {
  EXPECT_EQ(gradient_of(program_of({{DType::complex64, {1, 2}}},
                                   {{"mul.Tensor", {x0, std::complex<double>(0, 3)}}})),
            "-3 -3");
}

TEST(Gradient, LeavesATieOpen) {
  EXPECT_EQ(gradient_of(program_of({{DType::float32, {1, 4, 4}}}, {{"amax", {x0, Shape{0}}}})),
            "0 ? ?");
}

TEST(Gradient, PassesOnWhyAutogradRefuses) {
  EXPECT_HAS(why_invalid(with_grad(program_of({kLeaf}, {{"exp", {x0}}, {"neg_", {t(0)}}}))),
             "modified by an inplace operation");
}

}  // namespace
}  // namespace viewfuzz

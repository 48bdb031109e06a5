#include <gtest/gtest.h>

#include "tests/support/result.h"

namespace viewfuzz {
namespace {

const Data kByte{DType::uint8, {200}};

TEST(Shifts, ByTheWidthOrMoreOrLessThanNothingAreUndefined) {
  for (const char* schema :
       {"bitwise_right_shift.Tensor_Scalar", "bitwise_left_shift_.Tensor_Scalar"}) {
    const auto by = [&](std::int64_t count) {
      return why_invalid(program_of({kByte}, {{schema, {x0, count}}}));
    };
    EXPECT_EQ(by(7), "no error");
    for (const std::int64_t count : {8, -1, 256})
      EXPECT_EQ(by(count), "undefined behaviour: a shift of uint8 by a count outside 0 to 7");
  }
}

TEST(Shifts, TheWidthIsThatOfThePromotedDtype) {
  const auto by = [](const Data& count, bool passes_through = false) {
    Program program = program_of({kByte, count}, {{"bitwise_left_shift.Tensor", {x0, x1}}});
    if (passes_through) program.ops[0].pass_through = Op::PassThrough{};
    return program;
  };
  EXPECT_TRUE(Result(by({DType::int32, {8}})).must_be(51200));
  EXPECT_HAS(why_invalid(by({DType::int32, {8}, Shape{}})), "a shift of uint8");
  EXPECT_HAS(why_invalid(by({DType::int32, {1, 32}})), "a shift of int32");
  EXPECT_HAS(why_invalid(by({DType::int32, {1, 32}}, true)), "a shift of int32");
}

}  // namespace
}  // namespace viewfuzz

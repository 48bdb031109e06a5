#include <gtest/gtest.h>

#include <cmath>

#include "generators/random.h"
#include "ir/layout.h"
#include "numeric/interval.h"

namespace viewfuzz {
namespace {

namespace iv = interval;

TEST(Number, EverySixteenBitFloatSurvivesDecodingAndEncoding) {
  for (const DType dtype : {DType::float16, DType::bfloat16}) {
    for (std::uint64_t bits = 0; bits < 0x10000; ++bits) {
      const Real value = decode(bits, dtype);
      ASSERT_TRUE(std::isnan(value) || encode(value, dtype) == bits) << bits;
    }
  }
}

TEST(Number, RoundsTiesToEvenAndOverflowsToInfinity) {
  EXPECT_EQ(round_to(2049, DType::float16), 2048);
  EXPECT_EQ(round_to(2051, DType::float16), 2052);
  EXPECT_EQ(round_to(65519, DType::float16), 65504);
  EXPECT_EQ(round_to(65520, DType::float16), kInfinity);
  EXPECT_EQ(round_to(0x1p-25, DType::float16), 0);
  EXPECT_EQ(round_to(0x1.8p-25, DType::float16), 0x1p-24);
  EXPECT_EQ(round_to(257, DType::bfloat16), 256);
}

TEST(Number, KeepsTheEndsOfInt64) {
  EXPECT_EQ(spell_number(lowest(DType::int64), DType::int64), "-9223372036854775808");
  EXPECT_EQ(encode(highest(DType::int64), DType::int64), 0x7fffffffffffffffU);
  EXPECT_EQ(decode(0xff, DType::int8), -1);
}

TEST(Interval, TellsTheTwoZerosApart) {
  EXPECT_FALSE(iv::contains(iv::point(0.0L), -0.0L));
  EXPECT_TRUE(iv::contains(iv::mul(iv::point(0), iv::point(-5)), -0.0L));
  EXPECT_TRUE(iv::is_point(iv::maximum(iv::point(-3), iv::point(0))));
  EXPECT_FALSE(iv::is_point(iv::maximum(iv::point(-0.0L), iv::point(0))));
}

TEST(Interval, KnowsWhereANanMayAppear) {
  EXPECT_TRUE(iv::sub(iv::point(kInfinity), {1, kInfinity, false}).nan);
  EXPECT_TRUE(iv::mul({-1, 1, false}, iv::point(kInfinity)).nan);
  EXPECT_FALSE(iv::add(iv::point(kInfinity), iv::point(1)).nan);
  EXPECT_EQ(iv::less(iv::only_nan(), iv::point(1)).hi, 0);
}

TEST(Interval, ContainsTheResultForAnyValuesOfItsOperands) {
  Random random(1, 0);
  const auto draw = [&] {
    return std::ldexp(random.fraction() - 0.5, static_cast<int>(random.between(-8, 8)));
  };
  for (int i = 0; i < 20000; ++i) {
    const double x = draw();
    const double y = draw();
    const Interval a = iv::hull(iv::point(x), iv::point(i % 2 == 0 ? x : draw()));
    const Interval b = iv::hull(iv::point(y), iv::point(i % 3 == 0 ? y : draw()));
    const auto holds = [](const Interval& range, double value) {
      return iv::contains(iv::maybe_rounded(range, DType::float64), value);
    };
    ASSERT_TRUE(holds(iv::add(a, b), x + y));
    ASSERT_TRUE(holds(iv::mul(a, b), x * y));
    ASSERT_TRUE(holds(iv::add(iv::mul(a, b), b), std::fma(x, y, y)));
    ASSERT_TRUE(holds(iv::div(a, b, DType::float64), x * (1 / y)));
    ASSERT_TRUE(holds(iv::minimum(a, b), std::min(x, y)));
    ASSERT_TRUE(holds(iv::less(a, b), x < y ? 1 : 0));
  }
}

TEST(Layout, InterleavedViewsShareNoByte) {
  const Layout even{DType::float32, {3}, {2}, 0};
  const Layout odd{DType::float32, {3}, {2}, 1};
  EXPECT_FALSE(share_bytes(even, 0, odd, 0));
  EXPECT_TRUE(share_bytes(even, 0, {DType::uint8, {1}, {1}, 11}, 0));
  EXPECT_FALSE(share_bytes(even, 0, {DType::uint8, {1}, {1}, 12}, 0));
  EXPECT_FALSE(share_bytes(even, 0, {DType::float32, {0}, {1}, 0}, 0));
}

}  // namespace
}  // namespace viewfuzz

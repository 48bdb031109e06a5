#include "target/gpus.h"

#include <gtest/gtest.h>

#include "ir/text.h"

namespace viewfuzz {
namespace {

constexpr std::uint64_t kGigabyte = 1'000'000'000;
const std::vector<Gpu> kGpus{{"GPU-aa", "H100", 80 * kGigabyte},
                             {"GPU-bb", "T4", 16 * kGigabyte},
                             {"GPU-cc", "H100", 3 * kGigabyte}};

std::string usable(const std::string& device, const char* visible) {
  return join(usable_gpus(kGpus, device, visible), " ", [](const Gpu& gpu) { return gpu.uuid; });
}

TEST(Gpus, ACampaignUsesTheVisibleOnesOfOneModel) {
  EXPECT_EQ(usable("cuda", nullptr), "GPU-aa GPU-cc");
  EXPECT_EQ(usable("cuda", "2,GPU-a"), "GPU-cc GPU-aa");
  EXPECT_EQ(usable("cuda:1", "2,1"), "GPU-bb");
  EXPECT_EQ(usable("cuda", "0,7,2"), "GPU-aa");
  EXPECT_EQ(usable("cuda", ""), "");
  EXPECT_EQ(usable("cpu", nullptr), "");
}

TEST(Gpus, LanesAreDealtRoundWhileMemoryLasts) {
  EXPECT_EQ(join(deal_lanes({kGpus[0], kGpus[2]}, 7), ""), "0101000");
  EXPECT_EQ(join(deal_lanes({kGpus[2]}, 16), ""), "00");
  EXPECT_EQ(join(deal_lanes({{"", "", 5}, {"", "", 9}}, 4), ""), "1");
}

}  // namespace
}  // namespace viewfuzz

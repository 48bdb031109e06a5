#include "campaign/host_memory.h"

#include <gtest/gtest.h>

#include "base/files.h"
#include "base/scratch.h"

namespace viewfuzz {
namespace {

TEST(HostMemory, IsTheLesserOfWhatIsAvailableAndOfTheContainersLimit) {
  const ScratchFolder root;
  EXPECT_EQ(lanes_that_fit(available_host_bytes(root.path()), 64, true, 2), 64);
  make_folder(root.path() / "proc");
  make_folder(root.path() / "sys/fs/cgroup");
  write_file(root.path() / "proc/meminfo",
             "MemFree:    5 kB\nMemAvailable:   8 kB\nCached: 3 kB\n");
  write_file(root.path() / "sys/fs/cgroup/memory.max", "max\n");
  EXPECT_EQ(available_host_bytes(root.path()), 8192U);
  write_file(root.path() / "sys/fs/cgroup/memory.max", "4096\n");
  EXPECT_EQ(available_host_bytes(root.path()), 4096U);
}

TEST(HostMemory, HoldsFewerLanesOnAGpuOrWithABaselineAndNeverNone) {
  constexpr std::uint64_t bytes = 64'000'000'000;
  EXPECT_EQ(lanes_that_fit(bytes, 32, false, 1), 32);
  EXPECT_EQ(lanes_that_fit(bytes, 32, true, 1), 18);
  EXPECT_EQ(lanes_that_fit(bytes, 32, true, 2), 9);
  EXPECT_EQ(lanes_that_fit(0, 32, false, 1), 1);
}

}  // namespace
}  // namespace viewfuzz

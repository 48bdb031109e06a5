#include "campaign/host_memory.h"

#include <algorithm>
#include <fstream>
#include <limits>

namespace viewfuzz {
namespace {

// On a GPU, CUDA keeps a copy of each of eager's kernels that it has loaded.
constexpr std::uint64_t kBytesOnGpu = 3'500'000'000;
constexpr std::uint64_t kBytesOnCpu = 1'300'000'000;

}  // namespace

std::uint64_t available_host_bytes(const std::filesystem::path& root) {
  std::uint64_t bytes = std::numeric_limits<std::uint64_t>::max();
  std::ifstream meminfo(root / "proc/meminfo");
  for (std::string word; meminfo >> word;) {
    if (std::uint64_t kibibytes = 0; word == "MemAvailable:" && meminfo >> kibibytes)
      bytes = kibibytes * 1024;
  }
  // Without a limit, the first holds the word "max".
  for (const char* file : {"memory.max", "memory/memory.limit_in_bytes"}) {
    if (std::uint64_t limit = 0; std::ifstream(root / "sys/fs/cgroup" / file) >> limit)
      bytes = std::min(bytes, limit);
  }
  return bytes;
}

int lanes_that_fit(std::uint64_t bytes, int wanted, bool on_gpu, int workers_each) {
  const std::uint64_t each = (on_gpu ? kBytesOnGpu : kBytesOnCpu) * workers_each;
  return static_cast<int>(std::clamp<std::uint64_t>(bytes / each, 1, wanted));
}

}  // namespace viewfuzz

// The machine's GPUs, as the CUDA Toolkit's NVML reports them, and which lane runs on which.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace viewfuzz {

struct Gpu {
  std::string uuid;
  std::string name;
  std::uint64_t free_bytes = 0;
};

// NVML is loaded when this is called, so the binary runs without it. Then the list is empty.
std::vector<Gpu> list_gpus();

// Those that `device` may use, given the value of CUDA_VISIBLE_DEVICES or null. A campaign has one
// environment, so "cuda" means the first and all of the same model.
std::vector<Gpu> usable_gpus(const std::vector<Gpu>& all, const std::string& device,
                             const char* visible);

// Those of this machine that `device` may use.
std::vector<Gpu> gpus_for(const std::string& device);

// The GPU of each lane, as an index. Lanes are dealt round while memory lasts, so there may be
// fewer than wanted, but never none.
std::vector<std::size_t> deal_lanes(const std::vector<Gpu>& gpus, int wanted);

}  // namespace viewfuzz

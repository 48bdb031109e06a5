// The GPUs that CUDA shows to this process and its workers, and which lane runs on which.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace viewfuzz {

struct Gpu {
  std::string uuid;  // as CUDA_VISIBLE_DEVICES takes it: "GPU-..." or "MIG-..."
  std::string name;
  std::uint64_t free_bytes = 0;  // all of its memory, if NVML cannot tell
  bool is_lost = false;          // it has fallen off the bus since CUDA listed it
};

// Finds a function of a shared library by name, or gives null.
using Library = std::function<void*(const char* name)>;

// The devices in CUDA's own order, so that the Nth is torch's cuda:N whatever CUDA_VISIBLE_DEVICES,
// CUDA_DEVICE_ORDER and MIG make of it. NVML numbers them otherwise, and is only asked by UUID.
std::vector<Gpu> list_gpus(const Library& cuda, const Library& nvml);

// The driver is loaded when this is called, so the binary runs without it. Then the list is empty.
std::vector<Gpu> list_gpus();

// Those that `device` may use. A campaign has one environment, so "cuda" means the first and all of
// the same model.
std::vector<Gpu> usable_gpus(std::vector<Gpu> gpus, const std::string& device);

// Those of this machine that `device` may use.
std::vector<Gpu> gpus_for(const std::string& device);

// The GPU of each lane, as an index. Lanes are dealt round while memory lasts, so there may be
// fewer than wanted, but never none.
std::vector<std::size_t> deal_lanes(const std::vector<Gpu>& gpus, int wanted, int workers_each = 1);

}  // namespace viewfuzz

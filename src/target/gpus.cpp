#include "target/gpus.h"

#include <dlfcn.h>

#include <algorithm>
#include <array>

#include "base/text.h"

namespace viewfuzz {
namespace {

constexpr std::uint64_t kBytesPerLane = 700'000'000;
constexpr std::uint64_t kSpareLanes =
    2;  // for the repro scripts that lanes run beside their workers

// The little that is needed of the CUDA driver's interface and of NVML's.
constexpr int kSuccess = 0;
constexpr int kNoSuchFunction = -1;
constexpr int kNvmlGpuIsLost = 15;
constexpr int kNvmlUnknownError = 999;  // what a GPU that has fallen off the bus often gives
using Uuid = std::array<std::uint8_t, 16>;
struct MemoryInfo {
  unsigned long long total;
  unsigned long long free;
  unsigned long long used;
};

template <typename... Arguments>
int call(const Library& library, const char* name, Arguments... arguments) {
  void* function = library(name);
  return function == nullptr ? kNoSuchFunction
                             : reinterpret_cast<int (*)(Arguments...)>(function)(arguments...);
}

// It stays loaded: the driver starts a thread of its own.
Library load_library(const char* file) {
  return [handle = dlopen(file, RTLD_NOW | RTLD_LOCAL)](const char* name) {
    return handle == nullptr ? nullptr : dlsym(handle, name);
  };
}

std::string spell(const Uuid& uuid) {
  std::string text = to_hex({uuid.begin(), uuid.end()});
  for (const std::size_t at : {20, 16, 12, 8}) text.insert(at, "-");
  return text;
}

Gpu describe_gpu(const Library& cuda, const Library& nvml, int device) {
  // Under MIG the first is the whole card's, and the second the instance's.
  Uuid card{};
  call(cuda, "cuDeviceGetUuid", &card, device);
  Uuid own = card;
  call(cuda, "cuDeviceGetUuid_v2", &own, device);
  std::array<char, 256> name{};
  call(cuda, "cuDeviceGetName", name.data(), static_cast<int>(name.size() - 1), device);
  std::size_t total = 0;
  call(cuda, "cuDeviceTotalMem_v2", &total, device);

  void* handle = nullptr;
  const auto find = [&](const std::string& uuid) {
    return call(nvml, "nvmlDeviceGetHandleByUUID", uuid.c_str(), &handle);
  };
  const bool is_instance = own != card || find("MIG-" + spell(own)) == kSuccess;
  Gpu gpu{(is_instance ? "MIG-" : "GPU-") + spell(own), name.data(), total};
  MemoryInfo memory{};
  int status = find(gpu.uuid);
  if (status == kSuccess) status = call(nvml, "nvmlDeviceGetMemoryInfo", handle, &memory);
  if (status == kSuccess) gpu.free_bytes = memory.free;
  gpu.is_lost = status == kNvmlGpuIsLost || status == kNvmlUnknownError;
  return gpu;
}

}  // namespace

std::vector<Gpu> list_gpus(const Library& cuda, const Library& nvml) {
  int count = 0;
  if (call(cuda, "cuInit", 0U) != kSuccess || call(cuda, "cuDeviceGetCount", &count) != kSuccess)
    return {};
  const bool has_nvml = call(nvml, "nvmlInit_v2") == kSuccess;
  std::vector<Gpu> gpus;
  for (int ordinal = 0, device = 0;
       ordinal < count && call(cuda, "cuDeviceGet", &device, ordinal) == kSuccess; ++ordinal)
    gpus.push_back(describe_gpu(cuda, nvml, device));
  if (has_nvml) call(nvml, "nvmlShutdown");
  return gpus;
}

std::vector<Gpu> list_gpus() {
  static const Library cuda = load_library("libcuda.so.1");
  static const Library nvml = load_library("libnvidia-ml.so.1");
  return list_gpus(cuda, nvml);
}

std::vector<Gpu> usable_gpus(std::vector<Gpu> gpus, const std::string& device) {
  if (!device.starts_with("cuda") || gpus.empty()) return {};
  if (device != "cuda") {
    const std::size_t index = std::stoul(device.substr(device.find(':') + 1));
    gpus = index < gpus.size() ? std::vector{gpus[index]} : std::vector<Gpu>{};
  }
  const std::string model = gpus.empty() ? "" : gpus.front().name;
  std::erase_if(gpus, [&](const Gpu& gpu) { return gpu.is_lost || gpu.name != model; });
  return gpus;
}

std::vector<Gpu> gpus_for(const std::string& device) {
  return device.starts_with("cuda") ? usable_gpus(list_gpus(), device) : std::vector<Gpu>{};
}

std::vector<std::size_t> deal_lanes(const std::vector<Gpu>& gpus, int wanted, int workers_each) {
  std::vector<std::size_t> lanes;
  for (std::uint64_t round = 1; round <= static_cast<std::uint64_t>(wanted); ++round) {
    for (std::size_t i = 0; i < gpus.size() && std::ssize(lanes) < wanted; ++i) {
      if ((round * workers_each + kSpareLanes) * kBytesPerLane <= gpus[i].free_bytes)
        lanes.push_back(i);
    }
  }
  const auto has_less = [](const Gpu& a, const Gpu& b) { return a.free_bytes < b.free_bytes; };
  if (lanes.empty())
    lanes.push_back(std::max_element(gpus.begin(), gpus.end(), has_less) - gpus.begin());
  return lanes;
}

}  // namespace viewfuzz

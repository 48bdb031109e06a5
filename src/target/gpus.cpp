#include "target/gpus.h"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <memory>
#include <sstream>

namespace viewfuzz {
namespace {

constexpr std::uint64_t kBytesPerLane = 700'000'000;
constexpr std::uint64_t kSpareLanes =
    2;  // for the repro scripts that lanes run beside their workers

// The little of NVML's interface that is needed. Every function returns 0 for success.
using Device = void*;
struct MemoryInfo {
  unsigned long long total;
  unsigned long long free;
  unsigned long long used;
};

class Nvml {
 public:
  Nvml()
      : library_(dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_LOCAL), dlclose),
        started_(call("nvmlInit_v2")) {}
  Nvml(const Nvml&) = delete;
  Nvml& operator=(const Nvml&) = delete;
  ~Nvml() {
    if (started_) call("nvmlShutdown");
  }

  template <typename... Arguments>
  bool call(const char* name, Arguments... arguments) const {
    void* function = library_ ? dlsym(library_.get(), name) : nullptr;
    return function != nullptr &&
           reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) == 0;
  }

  std::string text(const char* name, Device device) const {
    std::array<char, 128> letters{};
    call(name, device, letters.data(), static_cast<unsigned>(letters.size() - 1));
    return letters.data();
  }

 private:
  std::unique_ptr<void, int (*)(void*)> library_;
  bool started_;
};

}  // namespace

std::vector<Gpu> list_gpus() {
  const Nvml nvml;
  unsigned count = 0;
  nvml.call("nvmlDeviceGetCount_v2", &count);
  std::vector<Gpu> gpus;
  for (unsigned index = 0; index < count; ++index) {
    Device device = nullptr;
    MemoryInfo memory{};
    // With one missing, the indices of the rest would be wrong.
    if (!nvml.call("nvmlDeviceGetHandleByIndex_v2", index, &device) ||
        !nvml.call("nvmlDeviceGetMemoryInfo", device, &memory))
      return {};
    gpus.push_back({nvml.text("nvmlDeviceGetUUID", device), nvml.text("nvmlDeviceGetName", device),
                    memory.free});
  }
  return gpus;
}

std::vector<Gpu> usable_gpus(const std::vector<Gpu>& all, const std::string& device,
                             const char* visible) {
  std::vector<Gpu> gpus = visible == nullptr ? all : std::vector<Gpu>{};
  std::istringstream words(visible == nullptr ? "" : visible);
  for (std::string word; std::getline(words, word, ',');) {
    const auto found = std::find_if(all.begin(), all.end(), [&](const Gpu& gpu) {
      return word == std::to_string(&gpu - all.data()) ||
             (word.starts_with("GPU-") && gpu.uuid.starts_with(word));
    });
    if (found == all.end()) break;  // as CUDA does
    gpus.push_back(*found);
  }
  if (!device.starts_with("cuda") || gpus.empty()) return {};
  if (device != "cuda") {
    const std::size_t index = std::stoul(device.substr(device.find(':') + 1));
    return index < gpus.size() ? std::vector{gpus[index]} : std::vector<Gpu>{};
  }
  std::erase_if(gpus, [model = gpus.front().name](const Gpu& gpu) { return gpu.name != model; });
  return gpus;
}

std::vector<Gpu> gpus_for(const std::string& device) {
  if (!device.starts_with("cuda")) return {};
  return usable_gpus(list_gpus(), device, std::getenv("CUDA_VISIBLE_DEVICES"));
}

std::vector<std::size_t> deal_lanes(const std::vector<Gpu>& gpus, int wanted) {
  std::vector<std::size_t> lanes;
  for (std::uint64_t round = 1; round <= static_cast<std::uint64_t>(wanted); ++round) {
    for (std::size_t i = 0; i < gpus.size() && std::ssize(lanes) < wanted; ++i) {
      if ((round + kSpareLanes) * kBytesPerLane <= gpus[i].free_bytes) lanes.push_back(i);
    }
  }
  const auto has_less = [](const Gpu& a, const Gpu& b) { return a.free_bytes < b.free_bytes; };
  if (lanes.empty())
    lanes.push_back(std::max_element(gpus.begin(), gpus.end(), has_less) - gpus.begin());
  return lanes;
}

}  // namespace viewfuzz

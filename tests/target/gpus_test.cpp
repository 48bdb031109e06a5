#include "target/gpus.h"

#include <gtest/gtest.h>

#include <cstring>
#include <map>

#include "base/text.h"

namespace viewfuzz {
namespace {

constexpr std::uint64_t kGigabyte = 1'000'000'000;
const std::vector<Gpu> kGpus{{"GPU-aa", "H100", 80 * kGigabyte},
                             {"GPU-bb", "T4", 16 * kGigabyte},
                             {"GPU-cc", "H100", 3 * kGigabyte}};

std::string usable(const std::vector<Gpu>& gpus, const std::string& device) {
  return join(usable_gpus(gpus, device), " ", [](const Gpu& gpu) { return gpu.uuid; });
}

// A device as CUDA shows it. Every byte of its UUID is `id`, and of its card's `card`.
struct MockDevice {
  std::uint8_t id;
  std::uint8_t card;
  std::uint64_t free_gigabytes;
  int nvml_status = 0;
};

std::string uuid_of(const MockDevice& device) {
  const auto part = [&](std::size_t bytes) { return to_hex(Bytes(bytes, device.id)); };
  return cat(device.id == device.card ? "GPU-" : "MIG-", part(4), '-', part(2), '-', part(2), '-',
             part(2), '-', part(6));
}

// Its NVML cannot be asked by index, and does not know a card whose instances are in use.
std::vector<Gpu> list_mocked(std::vector<MockDevice> in_cudas_order, bool has_nvml = true) {
  static std::vector<MockDevice> devices;
  devices = std::move(in_cudas_order);
  const auto entry = [](auto function) { return reinterpret_cast<void*>(+function); };
  const std::map<std::string, void*> cuda{
      {"cuInit", entry([](unsigned) { return 0; })},
      {"cuDeviceGetCount", entry([](int* count) {
         *count = static_cast<int>(devices.size());
         return 0;
       })},
      {"cuDeviceGet", entry([](int* device, int ordinal) {
         *device = ordinal;
         return 0;
       })},
      {"cuDeviceGetUuid", entry([](void* uuid, int device) {
         std::memset(uuid, devices[device].card, 16);
         return 0;
       })},
      {"cuDeviceGetUuid_v2", entry([](void* uuid, int device) {
         std::memset(uuid, devices[device].id, 16);
         return 0;
       })},
      {"cuDeviceTotalMem_v2", entry([](std::size_t* bytes, int) {
         *bytes = 10 * kGigabyte;
         return 0;
       })}};
  const std::map<std::string, void*> nvml{
      {"nvmlInit_v2", entry([] { return 0; })},
      {"nvmlDeviceGetHandleByUUID", entry([](const char* uuid, MockDevice** handle) {
         for (MockDevice& device : devices) {
           if (uuid_of(device) == uuid) *handle = &device;
         }
         return *handle == nullptr ? 6 : 0;
       })},
      {"nvmlDeviceGetMemoryInfo", entry([](MockDevice* device, unsigned long long* memory) {
         memory[1] = device->free_gigabytes * kGigabyte;
         return device->nvml_status;
       })}};
  const auto library = [](const std::map<std::string, void*>& functions) {
    return
        [=](const char* name) { return functions.contains(name) ? functions.at(name) : nullptr; };
  };
  return list_gpus(library(cuda), library(has_nvml ? nvml : decltype(nvml){}));
}

std::string free_memory(const std::vector<Gpu>& gpus) {
  return join(gpus, " ", [](const Gpu& gpu) {
    return cat(gpu.uuid.substr(0, 6), ':', gpu.free_bytes / kGigabyte);
  });
}

TEST(Gpus, AreNumberedAsCudaNumbersThem) {
  const std::vector<Gpu> gpus = list_mocked({{0xbb, 0xbb, 7}, {0xaa, 0xaa, 3}});
  EXPECT_EQ(free_memory(gpus), "GPU-bb:7 GPU-aa:3");
  EXPECT_EQ(usable(gpus, "cuda:1"), "GPU-aaaaaaaa-aaaa-aaaa-aaaa-aaaaaaaaaaaa");
}

TEST(Gpus, AMigInstanceHasItsOwnUuidAndMemory) {
  constexpr int no_permission = 4;
  EXPECT_EQ(free_memory(list_mocked({{0x11, 0xaa, 4}, {0x22, 0xaa, 4, no_permission}})),
            "MIG-11:4 MIG-22:10");
  EXPECT_EQ(free_memory(list_mocked({{0x11, 0xaa, 4}}, false)), "MIG-11:10");
}

TEST(Gpus, OneThatIsLostIsLeftOutAndKeepsItsNumber) {
  constexpr int lost = 15;
  const std::vector<Gpu> gpus = list_mocked({{0xaa, 0xaa, 7, lost}, {0xbb, 0xbb, 3}});
  EXPECT_EQ(free_memory(usable_gpus(gpus, "cuda")), "GPU-bb:3");
  EXPECT_EQ(free_memory(usable_gpus(gpus, "cuda:0")), "");
  EXPECT_EQ(free_memory(usable_gpus(gpus, "cuda:1")), "GPU-bb:3");
}

TEST(Gpus, ACampaignUsesThoseOfOneModel) {
  EXPECT_EQ(usable(kGpus, "cuda"), "GPU-aa GPU-cc");
  EXPECT_EQ(usable(kGpus, "cuda:1"), "GPU-bb");
  EXPECT_EQ(usable(kGpus, "cuda:3"), "");
  EXPECT_EQ(usable(kGpus, "cpu"), "");
}

TEST(Gpus, LanesAreDealtRoundWhileMemoryLasts) {
  EXPECT_EQ(join(deal_lanes({kGpus[0], kGpus[2]}, 7), ""), "0101000");
  EXPECT_EQ(join(deal_lanes({kGpus[2]}, 16), ""), "00");
  EXPECT_EQ(join(deal_lanes({{"", "", 5}, {"", "", 9}}, 4), ""), "1");
}

}  // namespace
}  // namespace viewfuzz

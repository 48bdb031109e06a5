#include "isolation/guard_pages.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <span>

namespace viewfuzz {
namespace {

// The alignment, and how far a vectorised kernel may read past an end.
constexpr std::size_t kMargin = 64;
constexpr std::uint8_t kFiller = 0xa5;

// A block lies between margins of filler, and those between pages that cannot be touched.
struct GuardedBlock {
  std::span<std::uint8_t> mapping;
  std::span<std::uint8_t> before;
  std::span<std::uint8_t> after;
};

std::map<void*, GuardedBlock>& guarded_blocks() {
  static std::map<void*, GuardedBlock> blocks;
  return blocks;
}

std::size_t rounded_up(std::size_t bytes, std::size_t unit) {
  return (bytes + unit - 1) / unit * unit;
}

}  // namespace

void* allocate_guarded(std::size_t bytes) {
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  const std::size_t with_margin = rounded_up(bytes, kMargin) + kMargin;
  const std::size_t open = rounded_up(with_margin + kMargin, page);
  void* start = mmap(nullptr, open + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) return nullptr;
  const std::span mapping(static_cast<std::uint8_t*>(start), open + 2 * page);
  const std::span inside = mapping.subspan(page, open);
  if (mprotect(inside.data(), open, PROT_READ | PROT_WRITE) != 0) {
    munmap(start, mapping.size());
    return nullptr;
  }
  const GuardedBlock guarded{mapping, inside.first(open - with_margin),
                             inside.last(with_margin - bytes)};
  std::ranges::fill(guarded.before, kFiller);
  std::ranges::fill(guarded.after, kFiller);
  return guarded_blocks().emplace(inside.last(with_margin).data(), guarded).first->first;
}

bool free_guarded(void* block) {
  const auto entry = guarded_blocks().extract(block);
  if (!entry) return false;
  const GuardedBlock& guarded = entry.mapped();
  const auto is_filler = [](std::uint8_t byte) { return byte == kFiller; };
  if (!std::ranges::all_of(guarded.before, is_filler) ||
      !std::ranges::all_of(guarded.after, is_filler))
    std::abort();
  munmap(guarded.mapping.data(), guarded.mapping.size());
  return true;
}

}  // namespace viewfuzz

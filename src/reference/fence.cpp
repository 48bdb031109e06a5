#include "reference/fence.h"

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
struct FencedBlock {
  std::span<std::uint8_t> mapping;
  std::span<std::uint8_t> before;
  std::span<std::uint8_t> after;
};

std::map<void*, FencedBlock>& fenced_blocks() {
  static std::map<void*, FencedBlock> blocks;
  return blocks;
}

std::size_t rounded_up(std::size_t bytes, std::size_t unit) {
  return (bytes + unit - 1) / unit * unit;
}

}  // namespace

void* allocate_fenced(std::size_t bytes) {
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
  const FencedBlock fenced{mapping, inside.first(open - with_margin),
                           inside.last(with_margin - bytes)};
  std::ranges::fill(fenced.before, kFiller);
  std::ranges::fill(fenced.after, kFiller);
  return fenced_blocks().emplace(inside.last(with_margin).data(), fenced).first->first;
}

bool free_fenced(void* block) {
  const auto entry = fenced_blocks().extract(block);
  if (!entry) return false;
  const FencedBlock& fenced = entry.mapped();
  const auto is_filler = [](std::uint8_t byte) { return byte == kFiller; };
  if (!std::ranges::all_of(fenced.before, is_filler) ||
      !std::ranges::all_of(fenced.after, is_filler))
    std::abort();
  munmap(fenced.mapping.data(), fenced.mapping.size());
  return true;
}

}  // namespace viewfuzz

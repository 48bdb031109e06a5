#include "reference/shadow.h"

#include <algorithm>

namespace viewfuzz {
namespace {

Bound known_bits(ConstCells cells) {
  Bound bound;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (!cells[i].known) continue;
    bound.bits |= std::uint64_t{cells[i].value} << (8 * i);
    bound.mask |= std::uint64_t{0xff} << (8 * i);
  }
  return bound;
}

Interval value_of(const Bound& bound, DType part) {
  return is_exact(bound, part) ? interval::point(decode(bound.bits, part)) : interval::anything();
}

}  // namespace

void store_bits(Cells cells, std::uint64_t bits) {
  for (std::size_t i = 0; i < cells.size(); ++i) {
    cells[i] = {.value = static_cast<std::uint8_t>(bits >> (8 * i)), .known = true};
  }
}

void Shadow::store(Cells cells, const Interval& range, DType part) {
  const Interval stored = is_float(part) ? interval::rounded(range, part) : range;
  const bool exact = interval::is_point(stored);
  if (exact) {
    store_bits(cells, encode(stored.lo, part));
  } else {
    std::fill(cells.begin(), cells.end(), Cell{});
  }
  if (!is_float(part) || (exact && interval::is_point(range) && range.lo == stored.lo)) return;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    cells[i].position = static_cast<std::uint8_t>(i);
    cells[i].origin = static_cast<std::uint32_t>(origins_.size());
  }
  origins_.push_back({part, interval::hull(range, stored)});
}

const Shadow::Origin* Shadow::origin_of(ConstCells cells, DType part) const {
  const std::uint32_t origin = cells.front().origin;
  if (origin == 0 || origins_[origin].dtype != part) return nullptr;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (cells[i].origin != origin || cells[i].position != i) return nullptr;
  }
  return &origins_[origin];
}

Interval Shadow::load(ConstCells cells, DType part) const {
  const Origin* origin = origin_of(cells, part);
  return origin != nullptr ? origin->range : value_of(known_bits(cells), part);
}

Bound Shadow::observe(ConstCells cells, DType part) const {
  Bound bound = known_bits(cells);
  const Origin* origin = origin_of(cells, part);
  bound.range = origin != nullptr ? interval::rounded(origin->range, part) : value_of(bound, part);
  return bound;
}

}  // namespace viewfuzz

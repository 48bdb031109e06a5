// Shadow memory: what is known about each byte of each storage, whichever dtype it is read in.
#pragma once

#include <deque>
#include <span>

#include "reference/expectation.h"

namespace viewfuzz {

// One byte. A float that was stored unrounded also leaves its interval behind, as an origin that
// each of its bytes points to. Bytes carry that with them when they are copied, so the interval is
// found again by any read that sees them whole, in order and in the original dtype.
struct Cell {
  std::uint8_t value = 0;
  bool known = false;
  std::uint8_t position = 0;  // within the origin's element
  std::uint32_t origin = 0;   // 0: none
};

// The bytes of one real number.
using Cells = std::span<Cell>;
using ConstCells = std::span<const Cell>;

void store_bits(Cells cells, std::uint64_t bits);

// Converts between cells and intervals, and owns the origins.
class Shadow {
 public:
  // Both ends of a float's interval are rounded, and if they meet its bytes are known.
  void store(Cells cells, const Interval& range, DType part);

  // What a later op may see. For an integer that is a point or anything.
  Interval load(ConstCells cells, DType part) const;

  // What an output or a bitcast may show, which is always rounded to the dtype.
  Bound observe(ConstCells cells, DType part) const;

 private:
  struct Origin {
    DType dtype = DType::float32;
    Interval range;
  };

  const Origin* origin_of(ConstCells cells, DType part) const;

  std::deque<Origin> origins_{1};  // the bulk of the memory, which a vector would double to grow
};

}  // namespace viewfuzz

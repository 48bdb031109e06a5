// How the torch under test differs from its baseline. src/runtime/changes/ works this out.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

namespace viewfuzz {

// A numbered call that a worker puts before a statement of torch, to see whether a program runs it.
using Marker = std::int64_t;
using Markers = std::vector<Marker>;

// A line of code that is new or different, or the neighbour of one that is gone.
struct ChangedLine {
  std::string file;  // within torch's package
  std::int64_t line = 0;
  std::string function;  // "Scheduler.fuse_nodes"
  std::string text;
  bool at_import = false;  // it is in no function, so no program has a part in running it
  Marker marker = 0;
  bool reached = false;
};

// Of a larger change, `nearby` and `words` are not worked out in full.
constexpr std::size_t kMostLinesToAimAt = 5000;

struct Change {
  std::vector<std::string> files;
  std::vector<ChangedLine> lines;
  // Those that no line has stand before the blocks and in the functions around the lines.
  std::int64_t markers = 0;
  std::vector<std::uint32_t> nearby;  // hashes of the baseline's lines there, the nearest first
  std::set<std::string> words;        // identifiers there, which may name ops and config keys
};

// "_inductor/lowering.py:812  return ops.floor(x)"
std::string describe(const ChangedLine& line);

// The lines that a program with these markers ran, without those that run on import.
std::vector<ChangedLine> lines_passed(const Change& change, const Markers& markers);

// "file:function", if all the lines are in one. Otherwise empty.
std::string only_function(const std::vector<ChangedLine>& lines);

}  // namespace viewfuzz

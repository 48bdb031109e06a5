#include "ir/change.h"

#include <algorithm>

#include "base/text.h"

namespace viewfuzz {

std::string describe(const ChangedLine& line) {
  return one_line(cat(line.file, ':', line.line, "  ", line.text));
}

std::vector<ChangedLine> lines_passed(const Change& change, const Markers& markers) {
  const std::set<Marker> passed(markers.begin(), markers.end());
  std::vector<ChangedLine> lines;
  for (const ChangedLine& line : change.lines) {
    if (!line.at_import && passed.contains(line.marker)) lines.push_back(line);
  }
  return lines;
}

std::string only_function(const std::vector<ChangedLine>& lines) {
  const auto is_elsewhere = [&](const ChangedLine& line) {
    return line.file != lines.front().file || line.function != lines.front().function;
  };
  if (lines.empty() || std::ranges::any_of(lines, is_elsewhere)) return "";
  return cat(lines.front().file, ':', lines.front().function);
}

}  // namespace viewfuzz

// Tables in GitHub's Markdown.
#pragma once

#include <string>
#include <vector>

namespace viewfuzz {

// The first row is the heading. Each cell is one line of Markdown, in which pipes stay text.
inline std::string markdown_table(const std::vector<std::vector<std::string>>& rows) {
  std::string text;
  for (const auto& row : rows) {
    for (const std::string& cell : row) {
      text += "| ";
      for (const char c : cell) text += c == '|' ? std::string("\\|") : std::string(1, c);
      text += ' ';
    }
    text += "|\n";
    if (&row != &rows.front()) continue;
    for (std::size_t i = 0; i < row.size(); ++i) text += "|---";
    text += "|\n";
  }
  return text;
}

}  // namespace viewfuzz

#include "reports/gate.h"

#include <algorithm>
#include <iomanip>

#include "reports/escape.h"

namespace viewfuzz {
namespace {

constexpr std::size_t kMostRowsInTerminal = 20;
constexpr std::size_t kMostRowsInSummary = 300;
constexpr std::size_t kMostOldSymptoms = 50;

std::int64_t count_reached(const Gate& gate) {
  return std::ranges::count_if(gate.lines, &ChangedLine::reached);
}

std::int64_t count_old_hits(const Gate& gate) {
  std::int64_t hits = 0;
  for (const OldHits& entry : gate.backlog) hits += entry.hits;
  return hits;
}

std::vector<std::string> rows_by_function(const std::vector<ChangedLine>& lines) {
  std::vector<std::pair<const ChangedLine*, std::int64_t>> functions;
  for (const ChangedLine& line : lines) {
    if (functions.empty() || functions.back().first->file != line.file ||
        functions.back().first->function != line.function)
      functions.emplace_back(&line, 0);
    ++functions.back().second;
  }
  std::ranges::stable_sort(functions,
                           [](const auto& a, const auto& b) { return a.second > b.second; });
  std::vector<std::string> rows;
  rows.reserve(functions.size());
  for (const auto& [first, count] : functions) {
    rows.push_back(one_line(cat(first->file, ':', first->line, "  ", count_of(count, "line"),
                                first->function.empty() ? "" : " in ", first->function)));
  }
  return rows;
}

std::string unsettled_line(const Gate& gate) {
  if (gate.unsettled == 0) return "";
  return cat("Time ran out with ", count_of(gate.unsettled, "more failure"),
             " that the baseline does not show in the same way.\n");
}

}  // namespace

std::string gate_line(const Gate& gate, const std::vector<Finding>& regressions) {
  const auto red = std::ranges::count_if(regressions, turns_run_red);
  const auto low = std::ssize(regressions) - red;
  return cat(red == 0 ? "No regression" : count_of(red, "regression"), " from ",
             one_line(gate.baseline),
             low == 0 ? "" : cat(red == 0 ? ", but for " : ", and ", low, " of low severity"));
}

std::string reach_line(const Gate& gate) {
  if (gate.lines.empty()) return "No line of torch's Python code differs from the baseline.";
  const auto at_import = std::ranges::count_if(
      gate.lines, [](const ChangedLine& line) { return line.reached && line.at_import; });
  return cat("The run reached ", count_reached(gate), " of ",
             count_of(std::ssize(gate.lines), "changed line"),
             at_import == 0 ? "" : cat(", ", at_import, " of them just by importing torch"), '.');
}

std::string changed_lines_listing(const Gate& gate, bool reached, std::size_t most_rows) {
  std::vector<ChangedLine> lines = gate.lines;
  std::erase_if(lines, [&](const ChangedLine& line) { return line.reached != reached; });
  std::vector<std::string> rows;
  if (lines.size() > most_rows) {
    rows = rows_by_function(lines);
  } else {
    for (const ChangedLine& line : lines) rows.push_back(describe(line));
  }
  if (const std::size_t all = rows.size(); all > most_rows) {
    rows.resize(most_rows);
    rows.push_back(cat("and ", all - most_rows, " more functions"));
  }
  return rows.empty() ? "" : join(rows, "\n") + '\n';
}

std::string backlog_listing(const Gate& gate) {
  std::string text;
  for (std::size_t i = 0; i < std::min(gate.backlog.size(), kMostOldSymptoms); ++i)
    text += cat(std::setw(6), gate.backlog[i].hits, "  ", one_line(gate.backlog[i].symptom), '\n');
  return text;
}

std::string gate_text(const Gate& gate) {
  std::string text = reach_line(gate) + '\n';
  if (const std::string missed = changed_lines_listing(gate, false, kMostRowsInTerminal);
      !missed.empty())
    text += "Not reached, and so not tested:\n" + indent(missed, "    ");
  if (!gate.fixes.empty()) text += "Known bugs that the baseline has and this torch has not:\n";
  for (const Fix& fix : gate.fixes)
    text +=
        cat("    ", one_line(fix.title), fix.link.empty() ? "" : "  ", one_line(fix.link), '\n');
  if (!gate.backlog.empty()) {
    text += cat("Old bugs: ", count_of(count_old_hits(gate), "program"),
                " that the baseline gets wrong too. A run without it reduces them.\n");
  }
  return text + unsettled_line(gate);
}

std::string folded(std::string_view summary, const std::string& markdown) {
  return cat("\n<details><summary>", xml_text(summary), "</summary>\n\n", markdown,
             "\n</details>\n");
}

std::string gate_markdown(const Gate& gate) {
  std::string text = cat(gate.unsettled == 0 ? "" : "\n", unsettled_line(gate),
                         "\n## Changed lines\n\n", reach_line(gate), '\n');
  if (const std::string missed = changed_lines_listing(gate, false, kMostRowsInSummary);
      !missed.empty())
    text += "\nNot reached, and so not tested:\n\n" + markdown_block(missed);
  if (const std::string reached = changed_lines_listing(gate, true, kMostRowsInSummary);
      !reached.empty())
    text += folded("Reached", markdown_block(reached));
  if (!gate.fixes.empty()) text += "\n## Known bugs that only the baseline has\n\n";
  for (const Fix& fix : gate.fixes) {
    text += cat("- ", markdown_code(one_line(fix.title)),
                fix.link.empty() ? "" : ' ' + markdown_link(one_line(fix.link)), '\n');
  }
  if (gate.backlog.empty()) return text;
  return text + folded(cat("Old bugs: ", count_of(count_old_hits(gate), "program"),
                           " that the baseline gets wrong too"),
                       markdown_block(backlog_listing(gate)));
}

Json gate_json(const std::optional<Gate>& gate, const std::vector<Finding>& regressions) {
  Json json{{"regressions", std::ranges::count_if(regressions, turns_run_red)},
            {"regression_findings", Json::array()},
            {"baseline", gate ? Json(gate->baseline) : Json()},
            {"changed_lines", gate ? std::ssize(gate->lines) : 0},
            {"changed_lines_reached", gate ? count_reached(*gate) : 0},
            {"lines_not_reached", Json::array()},
            {"fixes", Json::array()}};
  for (const Finding& finding : regressions)
    json["regression_findings"].push_back(finding_json(finding));
  if (!gate) return json;
  for (const ChangedLine& line : gate->lines) {
    if (!line.reached) json["lines_not_reached"].push_back(cat(line.file, ':', line.line));
  }
  for (const Fix& fix : gate->fixes)
    json["fixes"].push_back({{"title", fix.title}, {"link", fix.link}});
  return json;
}

}  // namespace viewfuzz

// What a campaign with a baseline says besides its findings: how much of the change it reached,
// what has been fixed, and what fails on both torches.
#pragma once

#include "reports/json.h"

namespace viewfuzz {

// "2 regressions from torch 2.10.0", or "No regression from ...". `regressions` may be of any
// severity.
std::string gate_line(const Gate& gate, const std::vector<Finding>& regressions);

// "Programs reached 12 of the 14 changed lines."
std::string reach_line(const Gate& gate);

// One line for each, or for each function if they are many. Empty if there is none.
std::string changed_lines_listing(const Gate& gate, bool reached, std::size_t most_rows);

// One line for each symptom, with its count.
std::string backlog_listing(const Gate& gate);

// For a terminal: all of that, in short.
std::string gate_text(const Gate& gate);

// For GitHub: the same as sections, with what matters least folded.
std::string gate_markdown(const Gate& gate);

std::string folded(std::string_view summary, const std::string& markdown);

// The fields that `fuzz` and `nightly` always have.
Json gate_json(const std::optional<Gate>& gate, const std::vector<Finding>& regressions);

}  // namespace viewfuzz

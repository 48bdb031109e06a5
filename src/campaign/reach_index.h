// An index from lines of torch to programs that reach them. corpus/index.jsonl is one, and is
// compiled into the binary. A line is known by a hash of its file, function and text.
#pragma once

#include "finding/records.h"

namespace viewfuzz {

// Adds to the index those entries of a corpus that reach the most further rare lines for their
// size.
std::string make_reach_index(std::vector<CorpusEntry> corpus, std::string index = "");

// Programs that reach one of the lines, in the order of the lines.
std::vector<Program> programs_reaching(std::string_view index,
                                       const std::vector<std::uint32_t>& lines);

std::string shipped_reach_index();

}  // namespace viewfuzz

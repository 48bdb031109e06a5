// A finding's title.
#pragma once

#include <string>

#include "ir/program.h"
#include "oracles/failure.h"

namespace viewfuzz {

// Additions and plain views are what other ops are reduced to, so they say little about a bug.
bool is_plain(const Op& op);

// Whether the one op that every program has is no part of this bug.
bool is_all_python(const Program& program, const Failure& failure);

// A sentence that could head a bug report.
std::string title_of(const Program& program, const Failure& failure,
                     std::optional<Stage> stage = std::nullopt);

}  // namespace viewfuzz

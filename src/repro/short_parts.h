// What the short repros of programs and of scripts have in common.
#pragma once

#include "ir/environment.h"
#include "oracles/failure.h"

namespace viewfuzz {

// Whether any two values that the bound allows are close, by the defaults of assert_close.
bool is_within_tolerance(const Bound& bound, DType part);

// A script's first lines, after which any error but the bug's ends it with 2.
std::string spell_exit_codes(const Failure& failure, const Environment& environment);

inline constexpr std::string_view kEndOfOtherErrors = "sys.excepthook = sys.__excepthook__\n";

}  // namespace viewfuzz

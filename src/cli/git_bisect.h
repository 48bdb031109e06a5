// `git bisect run` takes exit code 2 for "bad", so a mistake in its command must end otherwise.
#pragma once

#include "flags/arguments.h"

namespace viewfuzz {

// Whether this command line or its config files seem to ask for --bisect. It works on those that
// cannot be parsed, too.
bool is_meant_for_git_bisect(const std::vector<std::string>& words);

// Throws UserError for a flag, a file or a Python that would make every commit be skipped.
void require_bisectable(const Arguments& arguments);

}  // namespace viewfuzz

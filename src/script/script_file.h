// The kinds of file that are run as scripts.
#pragma once

#include "target/script_host.h"

namespace viewfuzz {

// Whether a file is to be taken for a script, a notebook or an exported program, and not for a
// program in our JSON.
bool is_script(const std::string& path);

// Throws UserError.
Script load_script(const std::string& path);

}  // namespace viewfuzz

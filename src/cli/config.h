// Flags from a file. Those at its top go to every command that has them, and those under `[fuzz]`
// to that command alone.
#pragma once

#include "cli/command.h"

namespace viewfuzz {

// The whole file is checked, whichever command asks. Throws UserError, naming the file.
Arguments::Values read_config(const std::string& path, const CliCommand& command);

}  // namespace viewfuzz

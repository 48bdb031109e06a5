// Reads a database without needing to write to it, or to its folder.
#pragma once

#include "store/sqlite.h"

namespace viewfuzz {

// Whether we may change the file, and make SQLite's files beside it.
bool is_writable_database(const std::filesystem::path& path);

// The file itself if it is writable, or else a copy of it in memory. It has been checked.
Database open_as_it_is(const std::filesystem::path& path);

// The same in today's format, and refusing every change. An older one is upgraded in memory.
Database open_to_read(const std::filesystem::path& path);

}  // namespace viewfuzz

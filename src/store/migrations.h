// The database's tables, as the steps that lead to them.
#pragma once

#include <span>

namespace viewfuzz {

// Entry N takes a database from format N to N + 1. An entry that has been released never changes.
std::span<const char* const> migrations();

}  // namespace viewfuzz

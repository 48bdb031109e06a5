// The database's tables and their version; docs/formats.md describes them.
#pragma once

#include "store/sqlite.h"

namespace viewfuzz {

// Throws UserError if the database is not viewfuzz's, or is newer than this binary. Returns whether
// it is in today's format.
bool check_format(const Database& database, bool may_be_empty);

// Reads every page, and throws UserError if the file is damaged.
void check_for_damage(const Database& database);

// Creates the tables in an empty database, or brings older ones up to date, in one transaction.
void upgrade(const Database& database);

}  // namespace viewfuzz

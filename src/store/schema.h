// The database's tables and their version; docs/formats.md describes them.
#pragma once

#include "store/sqlite.h"

namespace viewfuzz {

// Creates the tables in an empty database, or brings older ones up to date. Throws UserError, and
// changes nothing, if the database is not viewfuzz's or is newer than this binary.
void prepare_schema(const Database& database, bool may_create);

}  // namespace viewfuzz

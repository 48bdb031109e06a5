// The database's tables and their version; docs/formats.md describes them.
#pragma once

#include "store/sqlite.h"

namespace viewfuzz {

// Creates the tables in an empty database, or brings older ones up to date. Throws UserError, and
// changes nothing, if the database is not viewfuzz's or is newer than this binary.
// With `checks` it first reads every page, and refuses a file that is damaged.
void prepare_schema(const Database& database, bool may_create, bool checks);

// The same refusals, without a change to the file.
void check_database(const Database& database);

}  // namespace viewfuzz

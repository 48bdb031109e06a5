#include "store/schema.h"

#include "base/error.h"
#include "base/text.h"
#include "store/migrations.h"

namespace viewfuzz {
namespace {

constexpr std::int64_t kApplicationId = 0x7666757a;  // "vfuz"

// Checks that we can use the database, and returns its version.
std::int64_t usable_version(const Database& database, bool may_create) {
  const std::string name = cat('`', database.path().string(), '`');
  // One statement, so that another process creating the tables is seen whole or not at all.
  Statement facts = database.query(
      "SELECT (SELECT count(*) FROM sqlite_master), * FROM pragma_application_id, "
      "pragma_user_version");
  facts.step();
  const bool empty = facts.integer() == 0;
  if (facts.integer() != kApplicationId && !(empty && may_create)) {
    throw UserError(cat(name, " is not a viewfuzz database. Pass another file with --db."));
  }
  const std::int64_t version = empty ? 0 : facts.integer();
  if (version < 0 || version > std::ssize(migrations())) {
    throw UserError(cat(name, " is in format ", version, ", and this viewfuzz reads up to format ",
                        migrations().size(), ". Upgrade viewfuzz."));
  }
  return version;
}

}  // namespace

bool check_format(const Database& database, bool may_be_empty) {
  return usable_version(database, may_be_empty) == std::ssize(migrations());
}

void check_for_damage(const Database& database) {
  Statement check = database.query("PRAGMA quick_check(1)");
  check.step();
  if (const std::string result = check.text(); result != "ok") {
    throw UserError(cat("the database `", database.path().string(), "` is damaged (",
                        one_line(split_lines(result).back()),
                        "). Restore a copy, or try `.recover` in the sqlite3 shell."));
  }
}

void upgrade(const Database& database) {
  if (!check_format(database, true)) {
    // A step may replace a table that others refer to.
    database.run_script("PRAGMA foreign_keys = OFF");
    Transaction transaction(database);
    for (std::int64_t step = usable_version(database, true); step < std::ssize(migrations());
         ++step) {
      database.run_script(migrations()[step]);
    }
    database.run_script(cat("PRAGMA application_id = ", kApplicationId,
                            "; PRAGMA user_version = ", migrations().size())
                            .c_str());
    transaction.commit();
  }
  database.run_script("PRAGMA foreign_keys = ON");
}

}  // namespace viewfuzz

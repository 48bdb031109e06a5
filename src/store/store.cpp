#include "store/store.h"

#include "base/error.h"
#include "ir/json.h"
#include "store/reading.h"
#include "store/schema.h"

namespace viewfuzz {
namespace {

Database open_database(const std::filesystem::path& path, Store::Mode mode) {
  using enum Store::Mode;
  const bool may_create = mode == create || mode == merge_target;
  if (path.empty()) throw UserError("--db needs a file name.");
  std::error_code ignored;
  const bool exists = std::filesystem::exists(path, ignored);
  if (!may_create && !exists) {
    throw UserError(cat("there is no database `", path.string(),
                        "`. Run `viewfuzz fuzz` first, or pass --db."));
  }
  if (mode == existing) return open_to_read(path);
  if (exists && !is_writable_database(path)) {
    throw UserError(cat("the database `", path.string(),
                        "` or its folder is read-only, and this command changes it. For a copy "
                        "that it can change: viewfuzz merge DB --db COPY"));
  }
  Database database(path, may_create);
  check_format(database, may_create);
  if (mode != checked_before) check_for_damage(database);
  database.accept();
  if (mode == create || mode == checked_before) database.use_write_ahead_log();
  if (mode == merge_target) database.leave_write_ahead_log();
  upgrade(database);
  return database;
}

}  // namespace

Store::Store(const std::filesystem::path& path, Mode mode) : database_(open_database(path, mode)) {}

Id Store::add_program(const Program& program) {
  return database_.run("INSERT INTO programs (json) VALUES (?) RETURNING id", to_json(program));
}

Traits parse_traits(std::string_view text) {
  const std::vector<std::string> lines = split_lines(text);
  return {lines.begin(), lines.end()};
}

}  // namespace viewfuzz

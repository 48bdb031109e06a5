#include "store/reading.h"

#include <unistd.h>

#include "base/error.h"
#include "base/text.h"
#include "store/schema.h"

namespace viewfuzz {
namespace {

constexpr int kCopyAttempts = 5;

// SQLite keeps its files beside the target of a link.
std::filesystem::path real_file(const std::filesystem::path& path, std::string_view suffix = "") {
  std::error_code ignored;
  return std::filesystem::canonical(path, ignored) += suffix;
}

// SQLite's locks on a file in WAL mode live in the -shm file, which only a writer can make.
Database::Reading way_to_read(const std::filesystem::path& path) {
  const auto has = [&](std::string_view suffix) {
    std::error_code ignored;
    return std::filesystem::exists(real_file(path, suffix), ignored);
  };
  if (has("-journal") || (has("-wal") && has("-shm"))) return Database::Reading::with_locks;
  return has("-wal") ? Database::Reading::file_and_log : Database::Reading::file_alone;
}

// Without locks, its owner may begin to write in the middle of the copy.
Database copy_of_read_only(const std::filesystem::path& path) {
  const auto changed_at = [&] {
    std::error_code ignored;
    return std::filesystem::last_write_time(path, ignored);
  };
  for (int attempt = 0; attempt < kCopyAttempts; ++attempt) {
    const std::filesystem::file_time_type before = changed_at();
    const Database::Reading way = way_to_read(path);
    const auto is_undisturbed = [&] { return changed_at() == before && way_to_read(path) == way; };
    try {
      const Database source(path, way);
      check_format(source, false);
      Database copy = source.copy_in_memory();
      if (way == Database::Reading::with_locks || is_undisturbed()) return copy;
    } catch (const UserError&) {
      if (is_undisturbed()) throw;
    }
  }
  throw UserError(
      cat("the database `", path.string(), "` keeps changing while it is read. Try again."));
}

}  // namespace

bool is_writable_database(const std::filesystem::path& path) {
  const std::filesystem::path file = real_file(path);
  return access(file.c_str(), W_OK) == 0 && access(file.parent_path().c_str(), W_OK) == 0;
}

Database open_as_it_is(const std::filesystem::path& path) {
  Database database = is_writable_database(path) ? Database(path, false) : copy_of_read_only(path);
  check_format(database, false);
  check_for_damage(database);
  return database;
}

Database open_to_read(const std::filesystem::path& path) {
  Database database = open_as_it_is(path);
  if (check_format(database, false)) {
    // If a campaign ends meanwhile, the last to close the file has to fold the log into it.
    database.accept();
  } else {
    database = database.copy_in_memory();
    upgrade(database);
  }
  database.run_script("PRAGMA query_only = ON");
  return database;
}

}  // namespace viewfuzz

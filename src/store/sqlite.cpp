#include "store/sqlite.h"

#include <sqlite3.h>

#include "base/error.h"
#include "base/text.h"

namespace viewfuzz {
namespace {

constexpr int kBusyMilliseconds = 60'000;
constexpr int kRetryMilliseconds = 20;
constexpr std::uintmax_t kNextToNoRoom = 1U << 20U;

std::string reading_uri(const std::filesystem::path& path, Database::Reading reading) {
  std::string uri = "file://";
  for (const char c : std::filesystem::absolute(path).string())
    uri += c == '/' ? "/" : '%' + to_hex({static_cast<std::uint8_t>(c)});
  if (reading == Database::Reading::with_locks) return uri + "?readonly_shm=1";
  return uri + (reading == Database::Reading::file_alone ? "?immutable=1" : "?vfs=unix-none");
}

}  // namespace

Statement::Statement(const Database& database, std::string_view sql)
    : database_(database), handle_(nullptr, sqlite3_finalize) {
  sqlite3_stmt* handle = nullptr;
  database.check(sqlite3_prepare_v2(database.handle_.get(), sql.data(),
                                    static_cast<int>(sql.size()), &handle, nullptr));
  handle_.reset(handle);
}

void Statement::bind(std::int64_t value) {
  database_.check(sqlite3_bind_int64(handle_.get(), ++parameter_, value));
}

void Statement::bind(double value) {
  database_.check(sqlite3_bind_double(handle_.get(), ++parameter_, value));
}

void Statement::bind(std::string_view value) {
  database_.check(sqlite3_bind_text64(handle_.get(), ++parameter_,
                                      value.empty() ? "" : value.data(), value.size(),
                                      SQLITE_TRANSIENT, SQLITE_UTF8));
}

void Statement::bind_null() { database_.check(sqlite3_bind_null(handle_.get(), ++parameter_)); }

bool Statement::step() {
  column_ = 0;
  const int status = sqlite3_step(handle_.get());
  if (status != SQLITE_ROW && status != SQLITE_DONE) database_.check(status);
  return status == SQLITE_ROW;
}

std::int64_t Statement::integer() { return sqlite3_column_int64(handle_.get(), column_++); }

double Statement::real() { return sqlite3_column_double(handle_.get(), column_++); }

std::string Statement::text() {
  const auto* data = static_cast<const char*>(sqlite3_column_blob(handle_.get(), column_));
  const int size = sqlite3_column_bytes(handle_.get(), column_++);
  return data == nullptr ? "" : std::string(data, size);
}

Database::Database(std::filesystem::path path, const std::string& address, int flags)
    : path_(std::move(path)), handle_(nullptr, sqlite3_close) {
  sqlite3* handle = nullptr;
  const int status = sqlite3_open_v2(address.c_str(), &handle, flags, nullptr);
  handle_.reset(handle);
  check(status);
  sqlite3_busy_timeout(handle, kBusyMilliseconds);
}

Database::Database(const std::filesystem::path& path, Reading reading)
    : Database(path, reading_uri(path, reading), SQLITE_OPEN_READONLY | SQLITE_OPEN_URI) {
  sqlite3_db_config(handle_.get(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
  // This keeps the log's index in memory, and not in a -shm file.
  if (reading == Reading::file_and_log) run_script("PRAGMA locking_mode = EXCLUSIVE");
}

// The path is made absolute, so that no name has a special meaning, as ":memory:" would.
Database::Database(const std::filesystem::path& path, bool create)
    : Database(path, std::filesystem::absolute(path).string(),
               SQLITE_OPEN_READWRITE | (create ? SQLITE_OPEN_CREATE : 0)) {
  std::error_code ignored;
  if (std::filesystem::exists(path_.string() + "-wal", ignored))
    sqlite3_db_config(handle_.get(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
}

void Database::accept() const {
  sqlite3_db_config(handle_.get(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, nullptr);
}

// SQLite does not wait here for another process that is creating the same file.
void Database::use_write_ahead_log() const {
  int status = SQLITE_BUSY;
  for (int waited = 0; status == SQLITE_BUSY && waited < kBusyMilliseconds;) {
    status = sqlite3_exec(handle_.get(), "PRAGMA journal_mode = WAL", nullptr, nullptr, nullptr);
    if (status == SQLITE_BUSY) waited += sqlite3_sleep(kRetryMilliseconds);
  }
  check(status);
  // With the log, a power cut can then lose the last writes, but cannot damage the file.
  run_script("PRAGMA synchronous = NORMAL");
}

void Database::leave_write_ahead_log() const {
  sqlite3_busy_timeout(handle_.get(), 0);
  const int status =
      sqlite3_exec(handle_.get(), "PRAGMA journal_mode = DELETE", nullptr, nullptr, nullptr);
  if (status != SQLITE_BUSY) check(status);
  sqlite3_busy_timeout(handle_.get(), kBusyMilliseconds);
}

void Database::copy_to(const std::filesystem::path& path) const { copy_into(Database(path, true)); }

Database Database::copy_in_memory() const {
  Database copy(path_, ":memory:", SQLITE_OPEN_READWRITE);
  copy_into(copy);
  return copy;
}

void Database::copy_into(const Database& copy) const {
  sqlite3_backup* backup = sqlite3_backup_init(copy.handle_.get(), "main", handle_.get(), "main");
  copy.check(backup == nullptr ? SQLITE_ERROR : SQLITE_OK);
  const int status = sqlite3_backup_step(backup, -1);
  copy.check(sqlite3_backup_finish(backup));
  check(status == SQLITE_DONE ? SQLITE_OK : status);
}

void Database::run_script(const char* sql) const {
  check(sqlite3_exec(handle_.get(), sql, nullptr, nullptr, nullptr));
}

void Database::check(int status) const {
  if (status == SQLITE_OK) return;
  // SQLite calls some failures on a full disk mere I/O errors.
  std::error_code ignored;
  const std::filesystem::path folder = std::filesystem::absolute(path_, ignored).parent_path();
  const bool is_full =
      (status == SQLITE_IOERR || status == SQLITE_CANTOPEN || status == SQLITE_FULL) &&
      std::filesystem::space(folder, ignored).available < kNextToNoRoom;
  throw UserError(cat("the database `", path_.string(),
                      "`: ", is_full ? "its disk is full" : sqlite3_errmsg(handle_.get())));
}

Transaction::Transaction(const Database& database) : database_(database) {
  database.run_script("BEGIN IMMEDIATE");
}

Transaction::~Transaction() {
  if (!committed_) sqlite3_exec(database_.handle_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
}

void Transaction::commit() {
  database_.run_script("COMMIT");
  committed_ = true;
}

}  // namespace viewfuzz

#include "store/sqlite.h"

#include <sqlite3.h>

#include "ir/error.h"
#include "ir/text.h"

namespace viewfuzz {
namespace {

constexpr int kBusyMilliseconds = 60'000;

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

Database::Database(std::filesystem::path path, bool create)
    : path_(std::move(path)), handle_(nullptr, sqlite3_close) {
  sqlite3* handle = nullptr;
  // Made absolute, so that no name has a special meaning, as ":memory:" would.
  const int status =
      sqlite3_open_v2(std::filesystem::absolute(path_).c_str(), &handle,
                      SQLITE_OPEN_READWRITE | (create ? SQLITE_OPEN_CREATE : 0), nullptr);
  handle_.reset(handle);
  check(status);
  sqlite3_busy_timeout(handle, kBusyMilliseconds);
}

void Database::run_script(const char* sql) const {
  check(sqlite3_exec(handle_.get(), sql, nullptr, nullptr, nullptr));
}

void Database::check(int status) const {
  if (status != SQLITE_OK)
    throw UserError(cat("the database `", path_.string(), "`: ", sqlite3_errmsg(handle_.get())));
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

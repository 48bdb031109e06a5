// SQLite with RAII and bound parameters. Every failure is a UserError that names the file.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/enum_names.h"

struct sqlite3;
struct sqlite3_stmt;

namespace viewfuzz {

class Database;

class Statement {
 public:
  // Moves to the next row, if there is one.
  bool step();

  // The columns of the current row, from the left.
  std::int64_t integer();
  double real();
  std::string text();

 private:
  friend class Database;

  Statement(const Database& database, std::string_view sql);
  void bind(std::int64_t value);
  void bind(int value) { bind(std::int64_t{value}); }
  void bind(double value);
  void bind(std::string_view value);
  void bind_null();

  template <NamedEnum Enum>
  void bind(Enum value) {
    bind(name_of(value));
  }

  template <typename Value>
  void bind(const std::optional<Value>& value) {
    value ? bind(*value) : bind_null();
  }

  const Database& database_;
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> handle_;
  int parameter_ = 0;
  int column_ = 0;
};

class Database {
 public:
  Database(const std::filesystem::path& path, bool create);

  // Ways to read a file that write nothing, not even beside it. Only the first notices a writer.
  enum class Reading : std::uint8_t { with_locks, file_and_log, file_alone };
  Database(const std::filesystem::path& path, Reading reading);

  // One statement, with a value for each `?`.
  template <typename... Values>
  Statement query(std::string_view sql, const Values&... values) const {
    Statement statement(*this, sql);
    (statement.bind(values), ...);
    return statement;
  }

  // Runs a statement to its end. Returns the first column of its first row, or 0 without one.
  template <typename... Values>
  std::int64_t run(std::string_view sql, const Values&... values) const {
    Statement statement = query(sql, values...);
    if (!statement.step()) return 0;
    const std::int64_t first = statement.integer();
    while (statement.step()) {
    }
    return first;
  }

  void run_script(const char* sql) const;

  // Until this is called, closing leaves the file as it was, even if a log waits to be applied.
  void accept() const;

  void use_write_ahead_log() const;

  // Goes back to a rollback journal, unless another process has the file open.
  void leave_write_ahead_log() const;

  // Writes a consistent copy to a new file.
  void copy_to(const std::filesystem::path& path) const;
  Database copy_in_memory() const;  // its errors name this one's file
  const std::filesystem::path& path() const { return path_; }

 private:
  friend class Statement;
  friend class Transaction;

  Database(std::filesystem::path path, const std::string& address, int flags);
  void copy_into(const Database& copy) const;
  void check(int status) const;

  std::filesystem::path path_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
};

// Takes the write lock at once, and rolls back unless committed.
class Transaction {
 public:
  explicit Transaction(const Database& database);
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction();

  void commit();

 private:
  const Database& database_;
  bool committed_ = false;
};

}  // namespace viewfuzz

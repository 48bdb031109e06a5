#include "store/store.h"

#include "ir/error.h"
#include "ir/json.h"
#include "store/schema.h"

namespace viewfuzz {
namespace {

const std::filesystem::path& checked_path(const std::filesystem::path& path, Store::Mode mode) {
  std::error_code ignored;
  if (path.empty()) throw UserError("--db needs a file name.");
  if (mode != Store::Mode::create && !std::filesystem::exists(path, ignored)) {
    throw UserError(cat("there is no database `", path.string(),
                        "`. Run `viewfuzz fuzz` first, or pass --db."));
  }
  return path;
}

}  // namespace

Store::Store(const std::filesystem::path& path, Mode mode)
    : database_(checked_path(path, mode), mode == Mode::create) {
  prepare_schema(database_, mode == Mode::create, mode != Mode::checked_before);
}

Id Store::add_program(const Program& program) {
  return database_.run("INSERT INTO programs (json) VALUES (?) RETURNING id", to_json(program));
}

Traits parse_traits(std::string_view text) {
  const std::vector<std::string> lines = split_lines(text);
  return {lines.begin(), lines.end()};
}

}  // namespace viewfuzz

#include "target/files.h"

#include <cstring>
#include <fstream>

#include "ir/error.h"
#include "ir/text.h"

namespace viewfuzz {

std::string read_file(const std::filesystem::path& path) {
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored))
    throw UserError(cat("`", path.string(), "` is a folder"));
  const std::ifstream in(path, std::ios::binary);
  if (!in) throw UserError(cat("cannot read `", path.string(), "`: ", std::strerror(errno)));
  return cat(in.rdbuf());
}

void write_file(const std::filesystem::path& path, std::string_view contents) {
  std::ofstream out(path, std::ios::binary);
  out << contents << std::flush;
  if (!out) throw UserError(cat("cannot write `", path.string(), "`: ", std::strerror(errno)));
}

ScratchFolder::ScratchFolder() {
  const char* base = std::getenv("TMPDIR");
  const std::filesystem::path parent = base != nullptr && *base != 0 ? base : "/tmp";
  std::string name = std::filesystem::absolute(parent / "viewfuzz-XXXXXX");
  if (mkdtemp(name.data()) == nullptr) {
    throw UserError(cat("cannot make a folder in `", parent.string(), "`: ", std::strerror(errno),
                        ". Set TMPDIR to one that can be written."));
  }
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace viewfuzz

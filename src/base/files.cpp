#include "base/files.h"

#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <fstream>

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"

namespace viewfuzz {

std::string read_file(const std::filesystem::path& path) {
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored))
    throw UserError(cat("`", path.string(), "` is a folder"));
  std::ifstream in(path, std::ios::binary);
  if (!in) throw UserError(cat("cannot read `", path.string(), "`: ", std::strerror(errno)));
  const auto require_fit = [&](std::uintmax_t bytes) {
    if (bytes > kMaxFileBytes)
      throw UserError(cat('`', path.string(), "` is larger than the limit of ",
                          kMaxFileBytes / kMebibyte, " MiB"));
  };
  // A pipe or a device tells no size. Room that is never written to costs nothing.
  const bool has_size = std::filesystem::is_regular_file(path, ignored);
  const std::uintmax_t expected =
      has_size ? std::filesystem::file_size(path, ignored) : kMaxFileBytes;
  require_fit(expected);
  std::string text;
  text.reserve(expected);
  std::array<char, 1U << 16U> chunk;
  while (in.read(chunk.data(), chunk.size()).gcount() > 0) {
    require_fit(text.size() + in.gcount());
    text.append(chunk.data(), in.gcount());
  }
  return text;
}

void write_file(const std::filesystem::path& path, std::string_view contents) {
  std::ofstream out(path, std::ios::binary);
  out << contents << std::flush;
  if (!out) throw UserError(cat("cannot write `", path.string(), "`: ", std::strerror(errno)));
}

void make_folder(const std::filesystem::path& path) {
  if (std::error_code error; !std::filesystem::create_directories(path, error) && error)
    throw UserError(cat("cannot make the folder `", path.string(), "`: ", error.message()));
}

void replace_file(const std::filesystem::path& path, std::string_view text) {
  struct stat old {};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) return write_file(path, text);  // a pipe or a device

  const std::filesystem::path target = exists ? std::filesystem::canonical(path) : path;
  const std::filesystem::path draft = target.parent_path() / cat(".viewfuzz-", getpid(), ".part");
  const auto require = [&](bool done) {
    if (done) return;
    const std::string reason = std::strerror(errno);
    unlink(draft.c_str());
    throw UserError(cat("cannot write `", path.string(), "`: ", reason));
  };
  require(!exists || access(target.c_str(), W_OK) == 0);
  std::ofstream out(draft, std::ios::binary);
  require(out.is_open());
  require(!exists || chmod(draft.c_str(), old.st_mode & ACCESSPERMS) == 0);
  out << text;
  out.close();
  require(out.good());
  require(std::rename(draft.c_str(), target.c_str()) == 0);
}

std::filesystem::path folder_of(const std::filesystem::path& file) {
  return file.has_parent_path() ? file.parent_path() : ".";
}

void require_room(const std::filesystem::path& folder) {
  constexpr std::uintmax_t least = 32 * kMebibyte;
  std::error_code error;
  const std::filesystem::space_info space = std::filesystem::space(folder, error);
  // Some file systems tell no size at all.
  if (error || space.capacity == 0 || space.available >= least) return;
  throw UserError(cat("the disk that holds `", folder.string(), "` is full, with ",
                      space.available / kMebibyte,
                      " MiB left. Make room, or move TMPDIR and --db."));
}

}  // namespace viewfuzz

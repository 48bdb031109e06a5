#include "target/files.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <fstream>
#include <thread>

#include "ir/error.h"
#include "ir/text.h"

namespace viewfuzz {
namespace {

constexpr int kBranchDepth = 2;  // where the caches keep one entry for each kernel
constexpr std::size_t kBranchesPerThread = 100;

}  // namespace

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

// A GPU campaign leaves some twenty files for each program, too many for one thread to delete soon.
ScratchFolder::~ScratchFolder() {
  std::error_code error;
  std::vector<std::filesystem::path> branches;
  for (std::filesystem::recursive_directory_iterator entry(path_, error), end;
       !error && entry != end; entry.increment(error)) {
    if (entry.depth() < kBranchDepth) continue;
    branches.push_back(entry->path());
    entry.disable_recursion_pending();
  }
  const std::size_t threads = std::min<std::size_t>(std::thread::hardware_concurrency(),
                                                    branches.size() / kBranchesPerThread);
  std::vector<std::jthread> removers;
  for (std::size_t first = 0; first < threads; ++first) {
    removers.emplace_back([&, first] {
      std::error_code ignored;
      for (std::size_t i = first; i < branches.size(); i += threads)
        std::filesystem::remove_all(branches[i], ignored);
    });
  }
  removers.clear();
  std::filesystem::remove_all(path_, error);
}

}  // namespace viewfuzz

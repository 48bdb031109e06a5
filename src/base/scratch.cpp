#include "base/scratch.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <thread>

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"

namespace viewfuzz {
namespace {

constexpr std::string_view kScratchPrefix = "viewfuzz-scratch-";
constexpr std::string_view kCachePrefix = "cache-";
constexpr std::chrono::minutes kCacheSpan{5};

constexpr int kBranchDepth = 2;  // where the caches keep one entry for each kernel
constexpr std::size_t kBranchesPerThread = 100;

// Once told to stop, we leave the rest to the next run.
constexpr Seconds kHurriedRemoval{2};

// A GPU campaign leaves some twenty files for each program, too many for one thread to delete soon.
void remove_folder(const std::filesystem::path& path) {
  const Clock::time_point deadline = after(kHurriedRemoval);
  const auto has_time = [&] { return !stop_requested() || Clock::now() < deadline; };
  std::error_code error;
  std::vector<std::filesystem::path> branches;
  for (std::filesystem::recursive_directory_iterator entry(path, error), end;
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
      for (std::size_t i = first; i < branches.size() && has_time(); i += threads)
        std::filesystem::remove_all(branches[i], ignored);
    });
  }
  removers.clear();
  if (has_time()) std::filesystem::remove_all(path, error);
}

Descriptor open_folder(const std::filesystem::path& path) {
  return Descriptor(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
}

// False if someone took the folder for abandoned first. A file system without locks is never swept.
bool hold(const std::filesystem::path& path, Descriptor& lock) {
  lock = open_folder(path);
  if (lock.get() < 0) return errno != ENOENT;
  flock(lock.get(), LOCK_SH);
  struct stat status {};
  return fstat(lock.get(), &status) != 0 ||
         (status.st_nlink > 0 && access(path.c_str(), F_OK) == 0);
}

void remove_abandoned(const std::filesystem::path& parent, std::string_view prefix) {
  std::error_code error;
  for (std::filesystem::directory_iterator entry(parent, error), end; !error && entry != end;
       entry.increment(error)) {
    if (!entry->path().filename().string().starts_with(prefix)) continue;
    const Descriptor lock = open_folder(entry->path());
    struct stat status {};
    if (lock.get() >= 0 && fstat(lock.get(), &status) == 0 && status.st_uid == geteuid() &&
        flock(lock.get(), LOCK_EX | LOCK_NB) == 0)
      remove_folder(entry->path());
  }
}

}  // namespace

ScratchFolder::ScratchFolder() {
  const char* base = std::getenv("TMPDIR");
  const std::filesystem::path parent = base != nullptr && *base != 0 ? base : "/tmp";
  remove_abandoned(parent, kScratchPrefix);
  while (path_.empty() || !hold(path_, lock_)) {
    std::string name = std::filesystem::absolute(parent / cat(kScratchPrefix, "XXXXXX"));
    if (mkdtemp(name.data()) == nullptr) {
      throw UserError(cat("cannot make a folder in `", parent.string(), "`: ", std::strerror(errno),
                          ". Set TMPDIR to one that can be written."));
    }
    path_ = name;
  }
}

ScratchFolder::~ScratchFolder() { remove_folder(path_); }

CacheFolder::CacheFolder(const std::filesystem::path& scratch, Clock::time_point now)
    : path_(scratch / cat(kCachePrefix, now.time_since_epoch() / kCacheSpan)) {
  while (!hold(path_, lock_)) make_folder(path_);
  remove_abandoned(scratch, kCachePrefix);
}

}  // namespace viewfuzz

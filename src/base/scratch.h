// Temporary folders. Each is locked while it is in use, so one that a killed process left behind is
// recognised, and removed by the next.
#pragma once

#include <filesystem>

#include "base/process.h"

namespace viewfuzz {

// A new folder under $TMPDIR that is removed with this object.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  Descriptor lock_;
};

// A compiler's cache only grows. So workers that start within the same few minutes share one, and
// it is removed once they have all ended and another starts.
class CacheFolder {
 public:
  CacheFolder(const std::filesystem::path& scratch, Clock::time_point now);

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  Descriptor lock_;
};

}  // namespace viewfuzz

// The torch that another is compared with. Nearly all of the compiler is Python, so the baseline of
// a patch needs no build: it is the same environment with the old sources laid over it.
#pragma once

#include <filesystem>

#include "ir/environment.h"

namespace viewfuzz {

// As the user gives it.
struct BaselineSource {
  enum class Kind : std::uint8_t { python, revision, patch };
  Kind kind = Kind::python;
  std::string name;
  std::string patch;  // the file's text, which may have come through a pipe
};

struct Baseline {
  BaselineSource source;
  Environment environment;
  std::filesystem::path old_sources;  // all of its torch, or just the files that a change touches
};

// Starts no torch. Its files go under `scratch`. Throws UserError if there can be no such baseline.
Baseline make_baseline(const BaselineSource& source, const Environment& tested,
                       const std::filesystem::path& scratch);

// Finds the changed lines, and gives `tested` an overlay that has markers before them.
Change mark_change(const Baseline& baseline, Environment& tested,
                   const std::filesystem::path& scratch);

// "torch 2.10.0" or "torch 2.14.1 without fix.patch". Its environment must be a worker's.
std::string baseline_name(const Baseline& baseline);

// Both are as workers found them. Throws UserError if they are on different devices, and returns a
// warning if they are the same torch.
std::string check_comparable(const Baseline& baseline, const Environment& tested);

}  // namespace viewfuzz

// The torch under test, and how it compiles.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "ir/change.h"
#include "ir/compiler.h"
#include "ir/program.h"

namespace viewfuzz {

struct Environment {
  // Asked for by the user. An empty device means CUDA if there is one.
  std::string python;
  std::string device;
  Backend backend;

  // Found by the worker.
  std::string backend_path;  // where MODULE is imported from
  std::string python_version;
  std::string torch;
  std::string triton;
  std::string device_name;
  std::string vector_isa;  // of Inductor's C++, where that is what runs
  bool conda = false;

  std::string subclass;  // asked for: "torchao-int4" and its kin, or "MODULE:FUNCTION"

  // Found: the environment variables that change what torch compiles, without paths or secrets.
  // They are shown and compared, and never set.
  std::map<std::string, std::string> settings;

  std::string sources;  // found: a hash of torch's Python, which tells whether it was patched

  // The rest is not stored.
  bool sanitize = false;        // asked for: every program also runs under compute-sanitizer
  std::set<std::string> lacks;  // found: capabilities and settings, see target_support.h
  bool built_for_gpus = false;  // found: this torch could use a GPU, if there were one
  Markers markers_at_start;     // found: those that importing and warming up pass

  std::string launcher;  // the Python as the user named it, which may be a wrapper around `python`
  std::string overlay;   // a folder of files that the worker lays over torch's own
  bool is_baseline = false;

  std::string with;  // asked for: "MODULE" or "MODULE:NAME", which lists the user's own ops
  std::shared_ptr<const std::vector<Op>> examples;  // found: their calls, on x0, x1 and so on
  std::vector<std::string> warnings;                // found: about those
};

inline bool is_cuda(const Environment& environment) {
  return environment.device.starts_with("cuda");
}

inline const std::string& launcher_of(const Environment& environment) {
  return environment.launcher.empty() ? environment.python : environment.launcher;
}

// "A=1 B=0", or empty without settings.
std::string settings_line(const Environment& environment);

// {2, 14, 1} for "2.14.1+cu130", without trailing zeros, so that releases compare. Empty for text
// that starts with no number.
std::vector<std::int64_t> release_of(const std::string& version);

}  // namespace viewfuzz

// Runs users' scripts, each in a fresh fork of a warm Python process.
#pragma once

#include <functional>

#include "target/python_process.h"
#include "target/script_call.h"

namespace viewfuzz {

struct Script {
  std::string path;
  std::string source;
};

class ScriptHost {
 public:
  // Gives the spreads over the samples from `first` up to `end`.
  using Sampler = std::function<Spreads(int first, int end)>;

  // Returns whether the script should go on.
  using OnCall = std::function<bool(const ScriptCall&, const Sampler&)>;

  // With `overrules`, the wanted backend replaces the one that a script names.
  ScriptHost(const Environment& wanted, bool overrules, Seconds timeout,
             const std::filesystem::path& scratch)
      : python_("script_server", wanted, scratch),
        backend_(overrules ? wanted.backend : ""),
        timeout_(timeout) {}

  const Environment& environment() { return python_.environment(); }

  // Hands each compiled call to `on_call`. Returns what went wrong apart from those, if anything
  // did. A `backend` replaces the script's own.
  std::string run(const Script& script, const OnCall& on_call, const std::string& backend = "");

  // The script in plain form, and then with less in it. Only on `lines` may expressions change.
  std::vector<std::string> shorter_versions(const Script& script,
                                            const std::vector<std::int64_t>& lines);

 private:
  class Session;

  PythonProcess python_;
  std::string backend_;
  Seconds timeout_;
};

}  // namespace viewfuzz

// Runs users' scripts, each in a fresh fork of a warm Python process.
#pragma once

#include <functional>
#include <set>

#include "target/python_process.h"
#include "target/script_call.h"

namespace viewfuzz {

struct Script {
  std::string path;
  std::string source;
  bool is_notebook = false;
};

// What its author might do to a script to avoid a bug.
struct ScriptChange {
  std::string options;   // more of those for torch.compile, as a Python dict
  std::string disabled;  // MODULE:NAME of a function that gets torch.compiler.disable
  std::string cloned;    // "inputs" or "results" of each compiled call
};

struct ScriptOptions {
  std::optional<Backend> backend;  // in place of the script's own
  int threads = 0;                 // of torch on the CPU; 0 for as many as it would use

  // The calls on these lines get their backward pass inside autocast.
  std::set<std::int64_t> autocast_lines;

  // If set, the script runs in a mirror of the current folder, in which it can write to the files
  // that are newer than this many seconds since the epoch.
  std::optional<double> mirror_since;

  ScriptChange change;

  // Told of each call before it runs compiled.
  std::function<void(const ScriptCall&)> on_compiling;
};

// What happened in a script's run, apart from the calls that were handed over.
struct ScriptRun {
  std::string problem;              // what kept the script from its end
  std::vector<std::string> raised;  // a line for each call that fails in eager
  std::vector<std::string> unseen;  // whatever else was compiled, or would be, and is not judged
  std::int64_t skipped = 0;         // calls that were only counted
  std::string first_skipped;        // "line 7"
  bool is_finished = false;         // the script came to an end, with a problem or without
  bool is_moved = false;            // it is written for CUDA alone, and ran on the CPU
  std::set<std::string> touched;    // in a mirror: the files and commands that it aimed at

  // The run was given up, because the script runs this line's backward pass inside autocast.
  std::optional<std::int64_t> autocast_line;
};

class ScriptHost {
 public:
  // `count` lets the script run on eagerly for the time limit of one call.
  enum class Next : std::uint8_t { judge, count, stop };
  struct Answer {
    Next next = Next::judge;
    bool agrees = false;
  };
  using OnCall = std::function<Answer(const ScriptCall&, CallProbe&)>;

  // With `overrules`, the wanted backend replaces the one that a script names.
  ScriptHost(const Environment& wanted, bool overrules, Seconds timeout,
             const std::filesystem::path& scratch)
      : python_("scripts.server", wanted, scratch),
        backend_(overrules ? wanted.backend.name() : ""),
        is_cpu_wanted_(wanted.device == "cpu"),
        timeout_(timeout) {}

  const Environment& environment() { return python_.environment(); }

  // Whether the user asked for the CPU, and did not just get it for want of a GPU.
  bool is_cpu_wanted() const { return is_cpu_wanted_; }

  // Hands each compiled call to `on_call`.
  ScriptRun run(const Script& script, const ScriptOptions& options, const OnCall& on_call);

  // The script in plain form, and then with less in it. Only on `lines` may expressions change.
  std::vector<std::string> shorter_versions(const Script& script,
                                            const std::vector<std::int64_t>& lines);

  // The exit code of a file that is run in a Python of its own, or -1.
  int exit_code_of(const std::string& source);

 private:
  class Session;

  PythonProcess python_;
  std::string backend_;
  bool is_cpu_wanted_;
  Seconds timeout_;
};

}  // namespace viewfuzz

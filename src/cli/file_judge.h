// What the commands that judge a user's files work with: the file, and workers on all cores.
#pragma once

#include <atomic>

#include "base/files.h"
#include "base/scratch.h"
#include "cli/command.h"
#include "script/compare_scripts.h"
#include "target/worker_pool.h"

namespace viewfuzz {

// A script, a program file or a finding.
struct InputFile {
  std::optional<Script> script;
  Program program;  // unless it is a script
  std::optional<Finding> finding;
  Environment environment;  // a finding's
};

// All throw UserError. A number is a finding's, unless a file has that name.
InputFile load_file(const std::string& path);
InputFile load_named_file(const std::string& path);  // with the path in any message
InputFile load_file_or_finding(const Arguments& arguments);

// The help of a command that runs scripts.
inline constexpr const char* kScriptsAreExecuted =
    "\nFILE is a Python script or a notebook that calls torch.compile, a torch.export .pt2 file, "
    "or\n"
    "a program in viewfuzz's JSON. A script is EXECUTED, with your rights and more than once, and\n"
    "loading a .pt2 file can run code too, so read what you did not write. With --device cpu, a\n"
    "script that is written for CUDA is moved to the CPU where it can be.\n";

class FileJudge {
 public:
  // It has a worker for each task, as far as --jobs and the GPU's memory allow.
  FileJudge(const Arguments& arguments, const Environment& wanted, std::size_t tasks);

  // For a program too. Throws UserError if the environment is unusable.
  JudgedScript judge(std::size_t slot, const InputFile& source, const ScriptJudging& how = {});
  const Environment& environment(std::size_t slot, const InputFile& source);

  // The slot's worker, once it has proved that it compiles.
  Target& proven(std::size_t slot);

  // Gives it a `baseline`, if the flags name one. Throws UserError.
  void add_baseline(const Arguments& arguments);

  // Judges the file there as it was judged `here`.
  FileComparison compare_on_baseline(std::size_t slot, const InputFile& source,
                                     const JudgedScript& here, ScriptJudging how = {});

  ScratchFolder scratch;
  ThreadPool threads;
  WorkerPool pool;
  std::deque<ScriptHost> hosts;
  Environment wanted;
  std::unique_ptr<FileJudge> baseline;  // with as many slots
  std::string baseline_name;            // once a file has been compared

 private:
  FileJudge(const Arguments& arguments, std::size_t slots, Environment environment);

  Baseline baseline_source_;
  std::once_flag baseline_checked_;
  std::atomic_flag has_warned_;
  std::deque<bool> is_proven_;
};

}  // namespace viewfuzz

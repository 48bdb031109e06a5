// What the commands that judge a user's files work with: the file, and workers on all cores.
#pragma once

#include "base/files.h"
#include "base/scratch.h"
#include "cli/command.h"
#include "script/judge_script.h"
#include "target/worker_pool.h"

namespace viewfuzz {

// A script, a program file or a finding.
struct InputFile {
  std::optional<Script> script;
  Program program;  // unless it is a script
  std::optional<Finding> finding;
  Environment environment;  // a finding's
};

// Both throw UserError. A number is a finding's, unless a file has that name.
InputFile load_file(const std::string& path);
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
  // It has a seat for each task, as far as --jobs and the GPU's memory allow.
  FileJudge(const Arguments& arguments, const Environment& wanted, std::size_t tasks);

  // For a program too. Throws UserError if the environment is unusable.
  JudgedScript judge(std::size_t slot, const InputFile& source);
  const Environment& environment(std::size_t slot, const InputFile& source);

  // The seat's worker, once it has proved that it compiles.
  Target& proven(std::size_t slot);

  ScratchFolder scratch;
  ThreadPool threads;
  WorkerPool pool;
  std::deque<ScriptHost> hosts;

 private:
  std::deque<bool> is_proven_;
};

}  // namespace viewfuzz

#include "target/python_process.h"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <regex>
#include <span>

#include "base/error.h"
#include "base/files.h"

namespace viewfuzz {
namespace {

constexpr Seconds kExitLimit{5};
constexpr std::size_t kLogLines = 24;
constexpr std::size_t kLinesOfCause = 4;

// `-c` puts the current folder first on the path, where a file could shadow one of torch's imports.
constexpr const char* kBootstrap =
    "import importlib, sys; sys.path = [p for p in sys.path if p] + [sys.argv[1]]; "
    "importlib.import_module('viewfuzz_runtime.' + sys.argv[2]).main()";

const std::map<std::string, std::string> kOneThread{{"TORCHINDUCTOR_COMPILE_THREADS", "1"},
                                                    {"OMP_NUM_THREADS", "1"}};

// sympy's cache is too small for Inductor, and Triton's compiler grows and trims the heap all the
// time.
std::map<std::string, std::string> worker_variables() {
  std::map<std::string, std::string> variables{{"SYMPY_CACHE_SIZE", "10000"},
                                               {"MALLOC_TOP_PAD_", "33554432"}};
  variables.insert(kOneThread.begin(), kOneThread.end());
  return variables;
}

std::atomic<int> processes_made = 0;

}  // namespace

PythonProcess::PythonProcess(std::string module, Environment wanted,
                             const std::filesystem::path& scratch)
    : module_(std::move(module)),
      environment_(std::move(wanted)),
      // A baseline must not be served what the torch under test has compiled.
      folder_((environment_.is_baseline ? scratch / "baseline" : scratch) /
              cat("worker-", getpid(), '-', processes_made++)) {}

const Environment& PythonProcess::environment() {
  if (!described_) process();
  return environment_;
}

Process& PythonProcess::process() {
  if (process_) return *process_;
  make_folder(folder_);
  cache_.emplace(folder_.parent_path(), Clock::now());
  start(greeting(environment_, cache_->path()), [&](const std::string& line) {
    const Environment found = parse_environment(line, environment_);
    // Others may be reading the first description.
    if (!described_) environment_ = found;
    script_variables_ = parse_script_variables(line);
  });
  described_ = true;
  return *process_;
}

void PythonProcess::start(const std::string& request, const OnAnswer& on_answer) {
  try {
    process_ = started(request, on_answer);
  } catch (const UserError& error) {
    if (!environment_.is_baseline) throw;
    throw UserError("the baseline cannot be used: " +
                    std::regex_replace(error.what(), std::regex("--python"), "--baseline"));
  }
}

std::unique_ptr<Process> PythonProcess::started(const std::string& request,
                                                const OnAnswer& on_answer) const {
  make_folder(folder_);
  require_room();
  for (const auto& [name, source] : runtime_sources()) {
    const std::filesystem::path file = folder_ / "viewfuzz_runtime" / name;
    make_folder(file.parent_path());
    write_file(file, source);
  }

  const std::string& python = launcher_of(environment_);
  std::unique_ptr<Process> process;
  try {
    process = std::make_unique<Process>(
        Command{{python, "-c", kBootstrap, folder_, module_}, worker_variables(), folder_ / "log"});
  } catch (const UserError& error) {
    throw UserError(cat(error.what(), ". Pass --python with a Python that has torch."));
  }
  process->send_line(request);
  const std::optional<std::string> line = process->read_line(after(kStartLimit));
  if (!line) {
    const std::optional<Exit> exit = process->wait(after(kExitLimit));
    if (exit && exit->signal == SIGKILL)
      throw UserError(
          "a worker was killed while starting, perhaps for lack of memory. Lower --jobs.");
    throw UserError(cat(
        "the worker in `", python, "` ", exit ? cat("ended with ", describe(*exit)) : "hung",
        " while starting. Pass --python with a Python that has a working torch.\n", log_tail()));
  }
  on_answer(*line);
  return process;
}

void PythonProcess::require_room() const { viewfuzz::require_room(folder_.parent_path()); }

void PythonProcess::clear_log() const { std::filesystem::resize_file(folder_ / "log", 0); }

std::string PythonProcess::log_tail() const {
  std::vector<std::string> lines = split_lines(read_file(folder_ / "log"));
  // Python's fault handler prints the innermost frame first, and the cause comes just before it.
  const auto fatal = std::find_if(lines.begin(), lines.end(), [](const std::string& line) {
    return line.starts_with("Fatal Python error");
  });
  const std::size_t anchor = fatal - lines.begin();
  const std::size_t first =
      anchor - std::min(anchor, fatal != lines.end() ? kLinesOfCause : kLogLines);
  lines.resize(std::min(lines.size(), first + kLogLines));
  return join(std::span(lines).subspan(first), "\n",
              [](const std::string& line) { return one_line(line); });
}

SideResult PythonProcess::side_after(const Exit& exit) const {
  const bool from_outside = exit.signal == SIGKILL || exit.signal == SIGTERM ||
                            exit.signal == SIGINT || exit.signal == SIGHUP;
  return {from_outside ? RunStatus::killed : RunStatus::died,
          {},
          {.type = describe(exit), .traceback = log_tail()}};
}

SideResult PythonProcess::side_after_silence() {
  SideResult side = process_->closed()
                        ? side_after(process_->wait(after(kExitLimit)).value_or(Exit{0, SIGKILL}))
                        : SideResult{RunStatus::hung};
  stop();
  return side;
}

Command PythonProcess::command_for(const std::string& name, const std::string& script) {
  const std::filesystem::path file = folder_ / name;
  Command command{{launcher_of(environment()), file}, kOneThread, folder_ / (name + ".log")};
  // The torch under test has only markers in its overlay, and a script is to run without them.
  if (environment_.is_baseline && !environment_.overlay.empty()) {
    command.arguments.insert(command.arguments.begin() + 1,
                             {"-c", kBootstrap, folder_, "changes.script", environment_.overlay});
  }
  command.environment.insert(script_variables_.begin(), script_variables_.end());
  write_file(file, script);
  return command;
}

Command PythonProcess::forking(Command command) const {
  command.arguments.insert(command.arguments.begin() + 1,
                           {"-c", kBootstrap, folder_, "forks", environment_.device});
  return command;
}

}  // namespace viewfuzz

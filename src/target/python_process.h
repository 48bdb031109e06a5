// A Python process that runs our embedded sources, and what it means when one stops answering.
#pragma once

#include <functional>
#include <map>
#include <memory>

#include "base/process.h"
#include "base/scratch.h"
#include "target/protocol.h"

namespace viewfuzz {

// The Python files under src/runtime/, by their paths there. They are compiled into the binary.
std::map<std::string, std::string> runtime_sources();

// A cold start compiles headers and probes the processor, perhaps on a busy machine.
inline constexpr Seconds kStartLimit{600};

class PythonProcess {
 public:
  // `module` has the main loop. Processes may share a `scratch` folder, and then share compiled
  // kernels. Nothing starts yet.
  PythonProcess(std::string module, Environment wanted, const std::filesystem::path& scratch);

  // Both start the process if they have to, and throw UserError if the environment is unusable.
  const Environment& environment();
  Process& process();

  // For a module that answers one request, and needs no greeting. Throws UserError.
  using OnAnswer = std::function<void(const std::string& line)>;
  void start(const std::string& request, const OnAnswer& on_answer);

  bool is_running() const { return process_ != nullptr; }
  void stop() { process_.reset(); }
  void clear_log() const;

  // Throws UserError if the disk is full, in which case a failure is no news about the compiler.
  void require_room() const;

  // What became of a side whose process ended like this.
  SideResult side_after(const Exit& exit) const;

  // The same, once a read has come back empty.
  SideResult side_after_silence();

  // A command that runs a file with this Python.
  Command command_for(const std::string& name, const std::string& script);

  // Turns such a command into one that runs the file in a fork each time that it is sent a line,
  // and answers with the exit code, or minus the signal.
  Command forking(Command command) const;

 private:
  std::unique_ptr<Process> started(const std::string& request, const OnAnswer& on_answer) const;
  std::string log_tail() const;

  std::string module_;
  Environment environment_;
  std::filesystem::path folder_;
  std::optional<CacheFolder> cache_;
  std::unique_ptr<Process> process_;
  std::map<std::string, std::string> script_variables_;
  bool described_ = false;
};

}  // namespace viewfuzz

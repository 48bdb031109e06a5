// Something that runs programs eagerly and compiled.
#pragma once

#include <functional>
#include <span>

#include "ir/environment.h"
#include "ir/program.h"
#include "ir/run_options.h"
#include "target/observation.h"

namespace viewfuzz {

struct ScriptResult {
  int exit_code = 0;  // -1 if the script was killed or ran out of time
  std::string output;
};

class Target {
 public:
  Target() = default;
  Target(const Target&) = delete;
  Target& operator=(const Target&) = delete;
  virtual ~Target() = default;

  // Throws UserError if the environment is unusable.
  virtual const Environment& environment() = 0;

  // How long either side of a run may take, in seconds.
  virtual double timeout() const = 0;

  virtual Observation run(const Program& program, const RunOptions& run_options) = 0;

  // The same for several programs, which may be cheaper with shortcuts.
  virtual std::vector<Observation> run_all(std::span<const Program> programs,
                                           const RunOptions& run_options) {
    std::vector<Observation> observations;
    for (const Program& program : programs) observations.push_back(run(program, run_options));
    return observations;
  }

  // Runs a Python script in a fresh process, as a user would.
  virtual ScriptResult run_script(const std::string& script) = 0;

  // How many programs it can run at once.
  virtual std::size_t width() const { return 1; }

  // Calls `task` for each index below `count`, several at once, each with a target to itself.
  using Task = std::function<void(Target&, std::size_t index)>;
  virtual void for_each(std::size_t count, const Task& task) {
    for (std::size_t index = 0; index < count; ++index) task(*this, index);
  }
};

}  // namespace viewfuzz

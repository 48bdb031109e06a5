// Something that runs programs eagerly and compiled.
#pragma once

#include "ir/environment.h"
#include "ir/program.h"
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

  virtual Observation run(const Program& program, const std::string& backend) = 0;

  // Runs a Python script in a fresh process, as a user would.
  virtual ScriptResult run_script(const std::string& script) = 0;
};

}  // namespace viewfuzz

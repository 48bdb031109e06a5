// A warm Python worker, replaced whenever it dies, hangs, poisons its CUDA context or grows old.
#pragma once

#include "target/python_process.h"
#include "target/target.h"

namespace viewfuzz {

class Worker final : public Target {
 public:
  // Workers may share a `scratch` folder, and then share compiled kernels. Nothing starts yet.
  Worker(Environment wanted, Seconds timeout, const std::filesystem::path& scratch)
      : python_("programs.server", std::move(wanted), scratch), timeout_(timeout) {}

  const Environment& environment() override { return python_.environment(); }
  double timeout() const override { return timeout_.count(); }
  Observation run(const Program& program, const RunOptions& run_options) override;
  std::vector<Observation> run_all(std::span<const Program> programs,
                                   const RunOptions& run_options) override;
  ScriptResult run_script(const std::string& script) override;

  // From now on a script starts as a fork of a process that has only imported torch, which takes
  // half of its time. Such forks share their hash seed, so they are no independent trials.
  void fork_scripts() { forks_scripts_ = true; }

 private:
  // Empty for a program that was not finished because another ended the process.
  std::vector<std::optional<Observation>> request(std::span<const Program* const> programs,
                                                  const RunOptions& run_options);

  // Empty if the script has to be run by itself.
  std::optional<int> run_in_a_fork(const Command& command);

  PythonProcess python_;
  Seconds timeout_;
  std::size_t runs_ = 0;
  bool forks_scripts_ = false;
  std::unique_ptr<Process> forks_;
};

}  // namespace viewfuzz

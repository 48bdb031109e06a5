// A target that needs no Python: LibTorch stands in for eager, and a test scripts the compiler.
#pragma once

#include <functional>

#include "target/target.h"

namespace viewfuzz {

// What LibTorch gives for a program, on both sides.
Observation faithful_observation(const Program& program);

class FakeTarget final : public Target {
 public:
  using Fault = std::function<void(const Program&, const Backend& backend, SideResult& compiled)>;

  explicit FakeTarget(Fault fault, const Backend& backend = Backend::inductor,
                      const std::string& torch = "2.99");

  const Environment& environment() override { return environment_; }
  double timeout() const override { return 1; }
  // The fault does not see ops that run in eager, nor strike while `culprit` is disabled.
  Observation run(const Program& program, const RunOptions& run_options) override;
  ScriptResult run_script(const std::string& /*script*/) override {
    return {script_exit_code, script_output};
  }

  int script_exit_code = 1;
  std::string script_output;
  int runs = 0;
  int hurried_runs = 0;
  std::vector<CompilerStep> steps;
  CompilerStep culprit;
  CompilerStep other_cure;  // it stops the fault too
  bool enters_aot_autograd = false;
  std::function<Markers(const Program&)> markers_of;

 private:
  Fault fault_;
  Environment environment_;
};

bool uses_op(const Program& program, std::string_view name);

// Flips a bit in the first element of each output of the first call.
void spoil_outputs(SideResult& compiled);

// The compiled side raises instead of returning.
void raise_in(SideResult& compiled, const std::string& type, const std::string& message);

}  // namespace viewfuzz

// How a worker is to run a program. Triage varies these to find out what a failure depends on.
#pragma once

#include <set>
#include <vector>

#include "ir/compiler.h"

namespace viewfuzz {

struct RunOptions {
  RunOptions(Backend chosen) : backend(std::move(chosen)) {}
  RunOptions(Backend::Kind chosen) : backend(chosen) {}

  Backend backend;

  // These ops run in eager, under torch._dynamo.disable. That keeps eager's values, layout and
  // aliasing, so it is an equivalent form of any op.
  std::set<std::size_t> eager_ops;

  // Steps that torch's CompilerBisector is to leave out.
  std::set<CompilerStep> disabled;

  // The worker may leave out work that is not under test, and build the kernels of several programs
  // together. A failure that is seen this way has to be confirmed without shortcuts.
  bool shortcuts = false;

  // It may also hand most programs that need no guards straight to AOTAutograd and Inductor.
  bool may_skip_dynamo = false;

  // With shortcuts, C++ kernels are neither built nor run, so only an error means anything.
  bool is_dry = false;

  // A side counts as hung after a tenth of its time. That too has to be confirmed.
  bool is_hurried = false;

  // For each program of a request, if for any: its calls after so many take the code that is there
  // if its guards hold, and otherwise run in eager.
  std::vector<std::size_t> compiling_calls;

  bool digests_tracing = false;  // the code's digest covers Dynamo's bytecode and guards too
  bool feedback = false;         // report features
  bool explains = false;         // report the generated code and the compiler's steps
  bool plant_fault = false;      // float outputs are made one unit in the last place too high
};

}  // namespace viewfuzz

// A failure as a Python script that needs only torch, and the backend under test.
#pragma once

#include <map>
#include <string>

#include "ir/environment.h"
#include "oracles/oracles.h"

namespace viewfuzz {

// The script exits 1 while the bug is there, 0 once it is fixed and 2 for anything else. With
// --eager it puts eager through the same check. `timeout` is in seconds, and matters for a hang.
// It holds no home path and no token.
std::string render_repro(Program program, const Failure& failure, const Environment& environment,
                         double timeout);

// The same for any Python that defines `program` and `compiled(program)`.
struct ReproSubject {
  std::string module;
  std::string title;
  std::string run;  // gives (buffers, inputs, outputs, gradients) for `function`, one of those two
  std::string run_eager;  // the same for `program`
  TensorNames names;
  bool quantized = false;
  std::string setup = "pin_settings()";  // a statement that runs first
  std::string check;                 // the body of `differences`, if not the failure's usual one
  std::vector<std::int64_t> places;  // the elements that the failure's bounds are for, if not all
};
std::string render_repro(const ReproSubject& subjects, const Failure& failure,
                         const Environment& environment, double timeout);

}  // namespace viewfuzz

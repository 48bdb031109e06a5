// A failure as a Python script that needs only torch, and the backend under test.
#pragma once

#include <string>

#include "ir/environment.h"
#include "oracles/oracles.h"
#include "repro/parts.h"

namespace viewfuzz {

// The script exits 1 while the bug is there, 0 once it is fixed and 2 for anything else. With
// --eager it puts eager through the same check. `timeout` is in seconds, and matters for a hang.
// The script holds no path into a home folder and no access token.
std::string render_repro(Program program, const Failure& failure, const Environment& environment,
                         double timeout);

// What the repro recognises the error by: the longest stretch of its headline without a number, a
// path or an address, since those differ between machines.
std::string stable_words(const Raised& error);

// Statements that set the environment variables. They come before `import torch`, which reads some
// of them. A variable whose value was not stored is only named.
Snippet spell_variables(const Environment& environment);

// Lets a script import from `backend_path`, if there is one.
Snippet spell_search_path(const Environment& environment);

// The code under test, for a repro of something other than a Program.
struct ReproSubject {
  Snippet module;  // defines `program` and `compiled(program)`
  std::string title;
  // An expression that runs `function`, which is either of those two, and gives the tuple
  // (buffers, inputs, outputs, gradients).
  Snippet run;
  Snippet run_eager;  // the same for `program`
  TensorNames names;
  bool quantized = false;
  Snippet setup;          // a statement that runs first
  Snippet check;          // the body of `differences`; empty for the failure's usual one
  bool may_race = false;  // so it is run many times, and the wrong runs are counted
};
std::string render_repro(const ReproSubject& subject, const Failure& failure,
                         const Environment& environment, double timeout);

}  // namespace viewfuzz

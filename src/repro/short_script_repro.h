// Short repros of users' scripts.
#pragma once

#include "ir/environment.h"
#include "repro/script_subjects.h"

namespace viewfuzz {

// A reduced script, and the compiled call in it that fails.
struct FailingScript {
  std::string source;
  std::int64_t call = 1;
  Failure failure;
  TensorNames names;
  std::optional<Mismatch> mismatch;
  int threads = 1;
  Backward backward = Backward::outside_autocast;
  std::optional<Backend> backend;  // in place of the script's own
};

// Each runs the script up to that call, with and without torch.compile, and compares the one thing
// that is wrong. The plainest comes first, and none has been run.
std::vector<std::string> short_script_repros(const FailingScript& script,
                                             const Environment& environment);

}  // namespace viewfuzz

// A failure as the script that a maintainer would write by hand, and as a test for PyTorch's suite.
#pragma once

#include <string>
#include <vector>

#include "ir/environment.h"
#include "oracles/failure.h"

namespace viewfuzz {

struct ShortRepro {
  std::string script;  // with the exit codes of render_repro(), and --eager
  std::string test;
};

// The plainest comes first, and none has been run. Each compares with eager by torch's default
// tolerances or exactly, so there are none unless every correct compiler would pass that.
std::vector<ShortRepro> short_repros(Program program, const Failure& failure, Stage stage,
                                     const Environment& environment);

// Whether what a failing script printed last has an object's address or the name of an autograd
// node. Texts with those may differ however right the compiler is, and may be equal by luck.
bool compares_incidental_text(const std::string& output);

// The script as it runs with --eager.
inline std::string in_eager(const std::string& script) {
  return "import sys; sys.argv.append(\"--eager\")\n" + script;
}

}  // namespace viewfuzz

// The way by which one run takes a program through the compiler. Triage varies it to ask questions.
#pragma once

#include <set>
#include <string>

namespace viewfuzz {

struct Route {
  Route(std::string name) : backend(std::move(name)) {}
  Route(const char* name) : backend(name) {}

  std::string backend;

  // These ops are spelled as calls that the compiler does not look into. That is an equivalent
  // spelling for any op: it has eager's values, layout and aliasing.
  std::set<std::size_t> eager_ops;

  // Steps that torch's compiler bisector is to leave out, as Observation::steps names them.
  std::set<std::string> disabled;

  // The worker may leave out work that is not under test, and build the kernels of several programs
  // together. What is seen that way only screens.
  bool shortcuts = false;

  // So may it hand most programs that need no guards straight to AOTAutograd and Inductor.
  bool may_skip_dynamo = false;

  // With shortcuts, C++ kernels are neither built nor run, so only an error means anything.
  bool is_dry = false;

  bool feedback = false;     // report features
  bool explains = false;     // report the generated code and the compiler's steps
  bool plant_fault = false;  // float outputs are made one unit in the last place too high
};

}  // namespace viewfuzz

// The errors that are not viewfuzz's own fault.
#pragma once

#include <stdexcept>
#include <string>

namespace viewfuzz {

// Bad usage, input or environment. The message names the cause and the next step; the exit code
// is 2.
struct UserError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A program that is malformed, fails in eager or has undefined behaviour.
struct InvalidProgram : UserError {
  using UserError::UserError;
};

// A program that runs, but whose results torch does not define.
struct UndefinedBehaviour : InvalidProgram {
  explicit UndefinedBehaviour(const std::string& what)
      : InvalidProgram("undefined behaviour: " + what) {}
};

}  // namespace viewfuzz

// The two errors that are not viewfuzz's own fault.
#pragma once

#include <stdexcept>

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

}  // namespace viewfuzz

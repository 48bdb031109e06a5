// A program's calls as a person would type them, for short repros.
#pragma once

#include <string>

#include "ir/program.h"

namespace viewfuzz {

struct PlainCalls {
  std::string device;
  // After each call. The backward pass weighs each output's elements unevenly, as a worker does, or
  // else it starts from their sum.
  bool weighs_gradients = false;
};

// The statements that make each call's inputs and call `function`, with the last one's result in
// `out`. Inputs and buffers have their usual names.
std::string render_plain_calls(const Program& program, const PlainCalls& how);

// "out" or "out[1]".
std::string plain_output(const Program& program, std::size_t index);

}  // namespace viewfuzz

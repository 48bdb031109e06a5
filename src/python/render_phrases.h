// A program's phrases as Python, around the lines of its ops.
#pragma once

#include <string>
#include <vector>

#include "ir/program.h"

namespace viewfuzz {

// The lines of one op, with the names of the values that they read and define.
struct OpLines {
  std::string text;
  std::vector<std::string> reads;
  std::string defines;
};

// The function with this first line, after the helpers that its blocks need. It returns `outputs`.
std::string render_with_phrases(const Program& program, const std::string& first_line,
                                std::vector<OpLines> ops, const std::vector<std::string>& outputs);

// What the program's forms name: imports, classes and functions.
std::string render_definitions(const Program& program);

std::vector<std::string> python_globals(const Program& program);

// The function's parameters after its inputs.
std::vector<std::string> python_parameters(const Program& program);

// "c2" for the constant that op 2 is passed.
std::string passed_name(std::size_t op);

// "n = 2" for each variable and passed constant that the call sets.
std::vector<std::string> python_assignments(const Program& program, std::size_t call);

}  // namespace viewfuzz

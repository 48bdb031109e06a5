// The program file format; docs/formats.md describes it.
#pragma once

#include <string>
#include <string_view>

#include "ir/program.h"

namespace viewfuzz {

// The newest. A program is written in the oldest format that can hold it.
inline constexpr int kProgramFormat = 4;

// One line of JSON. Equal programs give equal text.
std::string to_json(const Program& program);

// Checks only the syntax, and throws InvalidProgram with the place. program_from_json() in
// ops/validate.h also checks the ops and references.
Program parse_program(std::string_view text);

// One of a program's ops. Throws InvalidProgram.
Op op_from_json(std::string_view text);

// A list of arguments in the same form. Throws InvalidProgram.
Args args_from_json(std::string_view text);

}  // namespace viewfuzz

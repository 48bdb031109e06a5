// The calls of a program with Python. Each changes one thing that the program reads.
#pragma once

#include <functional>
#include <optional>

#include "generators/options.h"
#include "generators/random.h"
#include "ir/program.h"

namespace viewfuzz {

// Keeps the change if the program's Python is still valid.
void try_change(Program& program, const std::function<void(Program&)>& change);

// With new calls. Nothing if it has no Python, or the reference could not check it.
std::optional<Program> with_calls(Random& random, const GeneratorOptions& generator,
                                  Program program);

// Up to `count` further calls, which are to run without compiling: if the guards hold, the compiled
// code must be right for such a call too, and if they fail, it runs in eager. With enough of them,
// they have every value of every variable.
std::vector<Call> probing_calls(Random& random, const Program& program, std::size_t count);

}  // namespace viewfuzz

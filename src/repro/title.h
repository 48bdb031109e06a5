// A finding's title.
#pragma once

#include <string>

#include "ir/program.h"
#include "oracles/failure.h"

namespace viewfuzz {

// One line that says what goes wrong, for a list.
std::string title_of(const Program& program, const Failure& failure);

}  // namespace viewfuzz

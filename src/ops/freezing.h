// With the switch `freezing`, some of a program's inputs are the parameters of a module, which
// Inductor takes for constants: it folds them into one another, and packs them for oneDNN.
#pragma once

#include "ir/program.h"
#include "numeric/number.h"

namespace viewfuzz {

// The inputs that are equal in all calls and are read only as weights. None are frozen unless all
// of the program's numbers are moderate, since folding moves an overflow or an infinity about.
std::vector<std::size_t> frozen_inputs(const Program& program);

// Folding rounds a weight again, and puts a bias into the sum. That comes to an error in each
// frozen input of this many units in the last place.
Real ulps_of_folding(const Program& program, DType dtype);

}  // namespace viewfuzz

// Programs that try chosen ops side by side, to learn what each makes the compiler do.
#pragma once

#include "generators/builder.h"

namespace viewfuzz {

// Graph passes look for pairs of one op: two casts, two permutations, a slice of a slice.
void repeat_last_op(Random& random, Builder& builder);

// A copy of the last op in which one operand is a new input: of another dtype, or without dims.
// Rules of type promotion are where decompositions most often go wrong.
bool copy_last_op_on_mixed_operands(Random& random, Builder& builder);

// On a new input of two to four dims. The smallest programs, which the corpus keeps, tend to work
// on scalars and vectors, where most wrong indexing is right.
bool append_on_a_roomy_input(Random& random, Builder& builder, const OpInfo& entry, DType usual);

// Appends a few ops, drawn by these weights over the table, each once or as a pair. Most start a
// chain of their own.
void append_survey(Random& random, Builder& builder, std::vector<double> weights);

}  // namespace viewfuzz

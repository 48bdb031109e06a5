// Changes to a finished program. Each returns nothing if it finds no valid, checkable way to apply.
#pragma once

#include <optional>

#include "generators/options.h"
#include "generators/random.h"
#include "ir/program.h"
#include "reference/expectation.h"

namespace viewfuzz {

bool has_model_op(const Program& program);

bool is_mostly_checked(const Expectation& expectation);

// Some inputs require grad.
std::optional<Program> with_backward(Random& random, const Program& program);

// One more call, before or after the others, whose inputs have other aliasing, strides, offsets,
// sizes, dtypes or requires_grad.
std::optional<Program> with_changed_input_call(Random& random, const GeneratorOptions& generator,
                                               const Program& program);

// Adds a twin: a copy that differs in one constant and is compiled first, so that a disk cache
// whose key misses the constant returns the wrong code.
std::optional<Program> with_twin(Random& random, const Program& program);

}  // namespace viewfuzz

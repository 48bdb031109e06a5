// Arguments that are drawn from an op's declared parameters alone, without its own `propose`.
#pragma once

#include "generators/random.h"
#include "ops/op_table.h"

namespace viewfuzz {

// A value of the parameter's type, for an op whose first tensor is `x`. The op may still refuse it.
// Throws NoFit for a string, whose values only the op knows.
Arg draw_argument(Draw& draw, const Parameter& parameter, const Operand& x);

bool has_optional_argument(const Op& op);

// Picks one optional argument. If it is at its default it gets a drawn value, and otherwise the
// default. Throws NoFit if the op has none, or has no tensor.
void toggle_an_optional_argument(Draw& draw, Op& op);

// Draws an op's arguments as its entry does, and now and then goes beyond that: a dim is counted
// from the end, an optional argument is set, or a constant is nudged.
Op propose_varied(Draw& draw, Random& random, const OpInfo& entry);

// A number, flag or dtype that is like this one. Any other argument comes back as it is.
Arg nearby_constant(Random& random, const Arg& arg);

// Moves one constant or list of the op, if it has any, to a neighbouring value. A condition in the
// compiler that is slightly too wide shows just beside the arguments that it was written for.
void nudge_an_argument(Random& random, Op& op);

}  // namespace viewfuzz

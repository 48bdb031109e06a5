// Maps ATen ops from a script's trace to equivalent ops of the op table.
#pragma once

#include "target/script_call.h"

namespace viewfuzz {

// Ops of the table that do what the traced one does, for one of its results. A reference to a local
// value is to an earlier one of them. Empty if there are none.
std::vector<Op> table_spelling(const TracedOp& op, std::size_t result,
                               const std::map<Ref, Layout>& layouts);

}  // namespace viewfuzz

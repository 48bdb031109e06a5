// What to look at after a call in a user's script, to see that it has gone wrong.
#pragma once

#include "oracles/oracles.h"
#include "repro/short_parts.h"
#include "target/script_call.h"

namespace viewfuzz {

// Its expressions may name `output`, `self`, the call's parameters, the script's globals and
// `weighted_gradients(leaves, outputs)`.
struct ScriptSubject {
  Comparison comparison;
  std::string before;  // what the subject calls `before`, to be looked at ahead of the call
  bool is_of_earlier_call = false;  // and names that one's output `earlier`
};

// The plainest comes first. There is none that would need a name which is no plain Python.
std::vector<ScriptSubject> script_subjects(const Failure& failure, const TensorNames& names,
                                           const std::optional<Mismatch>& mismatch);

}  // namespace viewfuzz

// Applies an op's numeric rule: from the envelopes of its operands to the envelope of its result.
#pragma once

#include <map>

#include "reference/elements.h"

namespace viewfuzz {

// An op that LibTorch has just run.
struct Application {
  const Op& op;
  const aten::Lookup& tensors;
  const std::map<Ref, Elements>& operands;  // as they were before the op
  Elements& result;
  Strictness strictness;
};

struct RuleOutcome {
  bool overflowed = false;  // a signed integer wrapped
  bool float_arithmetic = false;
};

RuleOutcome apply_rule(const Application& application);

}  // namespace viewfuzz

// What the short repros of programs and of scripts have in common.
#pragma once

#include "ir/environment.h"
#include "oracles/failure.h"

namespace viewfuzz {

// What `run` returns, and how the two sides' values of that are compared.
struct Comparison {
  std::string subject;  // empty if it is enough that `run` raises
  bool is_tensor = false;
  std::string keywords;  // for assert_close
};

// Those that may show the failure, and that every correct compiler passes. The plainest is first.
std::vector<Comparison> comparisons_for(const Failure& failure,
                                        const std::function<std::string(TensorRef)>& spell);

// A script's first lines, after which any error but the bug's ends it with 2.
std::string spell_exit_codes(const Failure& failure, const Environment& environment);

// Its last lines, which compare `actual` with `expected`.
std::string spell_check(const Comparison& comparison);

}  // namespace viewfuzz

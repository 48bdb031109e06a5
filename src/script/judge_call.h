// Judges one compiled call of a user's script.
#pragma once

#include "oracles/verdict.h"
#include "target/script_call.h"

namespace viewfuzz {

struct JudgedCall {
  std::int64_t number = 1;
  std::string place;
  std::string device;
  Backend backend;
  int threads = 1;
  Backward backward = Backward::outside_autocast;
  bool is_narrow = false;
  std::int64_t ops = 0;
  std::vector<std::int64_t> lines;
  TensorNames names;

  Verdict verdict;
  std::optional<Mismatch> mismatch;  // what the failure is, if it is in no tensor's data
  // Where a failure's bounds are for some of a tensor's elements: which, by the failure's subject.
  std::map<std::pair<TensorRef::Role, std::size_t>, std::vector<std::int64_t>> places;

  std::optional<Program> program;  // the call as eager ran it
  std::string uncaptured;          // or why there is none
  bool measured = false;           // some envelope was measured, and not derived by rule
  double widest = 0;               // of those, as a share of its tensor's largest element
  bool by_chance = false;          // the compiled call has random numbers of its own
};

// It agrees only if a compiled graph ran, and every difference from eager is explained.
JudgedCall judge_call(const ScriptCall& seen, CallProbe& probe);

}  // namespace viewfuzz

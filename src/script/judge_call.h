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
  bool is_narrow = false;  // some floats have under 32 bits
  std::int64_t ops = 0;
  std::vector<std::int64_t> lines;  // of the script, that ran those ops
  TensorNames names;

  Verdict verdict;
  std::optional<Mismatch> mismatch;  // the failure, if it is not about a tensor's elements

  std::optional<Program> program;  // the call as eager ran it
  std::string uncaptured;          // why there is no program
  bool measured = false;           // noise runs were taken
  double widest = 0;               // see CallEnvelopes::widest()
  bool has_own_rng = false;        // it draws other random numbers than eager
  std::int64_t line = 0;
  std::optional<Inside> inside;  // see look_inside.h
  std::optional<Float64Errors> float64_errors;
};

// It agrees only if a compiled graph ran, and every difference from eager is explained.
JudgedCall judge_call(const ScriptCall& seen, CallProbe& probe);

}  // namespace viewfuzz

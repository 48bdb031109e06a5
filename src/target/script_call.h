// What was seen of one compiled call in a user's script, as plain data.
#pragma once

#include <map>

#include "ir/program.h"
#include "target/observation.h"

namespace viewfuzz {

// An op that ran in eager. Its references are to the trace's own numbering of values.
struct TracedOp {
  struct Result {
    Ref name;
    Layout layout;
  };

  std::string schema;
  Args args;                          // all that the schema has
  std::size_t needed = 0;             // those after this many are at their defaults
  std::vector<std::string> keywords;  // the names of the last ones, which need them
  bool several = false;
  std::vector<std::optional<Result>> results;
  bool collides = false;  // an indexed write that aims twice at one place
};

// One call into torch, as the ops that the dispatcher saw and, if there is one, as a single op.
struct TracedStep {
  std::vector<TracedOp> parts;
  std::optional<TracedOp> whole;
  std::vector<Ref> through;  // what the parts call the whole's results
  bool graph_break = false;
};

struct Trace {
  std::vector<TracedStep> steps;
  std::vector<Ref> outputs;
  std::string problem;    // why there are no steps
  bool baked = false;     // they hold numbers that rounding may change, or hide its rounding
  bool collides = false;  // some op does
};

struct ScriptCall {
  std::int64_t line = 0;
  std::string device;
  std::string backend;  // empty if it is a function
  Compile compile;      // its settings are as the script has them, and need not be valid

  // Every tensor that the call can reach, and after those the constants that it makes. The buffers
  // hold data only if there is a trace.
  Call call;
  std::vector<std::int64_t> buffer_elements;
  std::vector<std::string> input_names;  // of the former
  std::vector<std::string> output_names;
  bool tracked = false;  // a backward pass follows, if an input requires grad

  Trace trace;
  std::int64_t ops = 0;             // calls into torch
  std::vector<std::int64_t> lines;  // of the script, that made them

  // A buffer that neither side changed is empty, and so is all data if some is too large.
  Observation observation;
  bool with_data = true;
  std::string eager_form;  // all of the result that is no tensor's data
  std::string compiled_form;
};

// How far eager's tensors move when its roundings are pushed.
struct Spreads {
  std::vector<double> distances;  // outputs, gradients, then buffers; infinite for "anywhere"
  std::string unstable;           // why there are none
};

}  // namespace viewfuzz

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

// Where the backward pass of a call runs, if it can have one.
enum class Backward : std::uint8_t { outside_autocast, inside_autocast, nowhere };

// A difference between the two sides that is in no tensor's data.
struct Mismatch {
  // returned, effect, tangent and gradient are parts of what the call left, and history is whether
  // one requires grad. earlier is a result of the call before, and chance a figure over many seeds.
  std::string role;
  std::string name;
  std::string eager;  // empty if there is no such thing on that side
  std::string compiled;
};

// The elements of one tensor in which the two sides differ.
struct Unequal {
  std::int64_t count = 0;
  std::vector<std::int64_t> places;  // row-major, of those that are furthest apart
};

// A call's tensors are numbered: its outputs, its gradients, and then its buffers.
using TensorNumber = std::size_t;

struct ScriptCall {
  std::int64_t number = 1;  // among all of the script's compiled calls
  std::string place;        // "line 7"
  std::string device;
  Backend backend;
  Compile compile;  // its settings are as the script has them, and need not be valid
  int threads = 1;

  // Every tensor that the call can reach, and after those the constants that it makes. The buffers
  // hold data only if there is a trace.
  Call call;
  std::vector<std::int64_t> buffer_elements;
  std::vector<std::string> input_names;  // of the former
  std::vector<std::string> output_names;
  std::vector<std::string> gradient_names;
  Backward backward = Backward::outside_autocast;

  // Without a trace of its own, the figures are those of the last call like it.
  bool is_traced = true;
  Trace trace;
  std::int64_t ops = 0;             // calls into torch
  std::int64_t elements = 0;        // of all their tensors
  std::vector<std::int64_t> lines;  // of the script, that made them
  bool is_narrow = false;           // some floats have under 32 bits

  // If it is whole, it has the data of all outputs and gradients, and of the unequal buffers.
  // Otherwise it has just the elements at the places in `unequal`.
  Observation observation;
  bool is_whole = false;
  std::map<TensorNumber, Unequal> unequal;
  std::optional<Mismatch> mismatch;
  bool repeats = false;     // both sides gave just what they did in a call that agreed
  bool draws_anew = false;  // the compiled side has other random numbers, so no data is compared

  bool dynamo_ran = true;  // at some time in the script
  bool hit_limit = false;  // Dynamo has stopped compiling the function
  std::int64_t line = 0;   // of `place`, in the script's source
};

// How far one of eager's tensors moves when its roundings are pushed.
struct Spread {
  double distance = 0;     // of the element that moves most; infinite for "anywhere"
  double largest = 0;      // of the tensor's finite magnitudes
  bool overflows = false;  // its infinities and NaNs may be a matter of rounding
  // An element that differs by much more than it moves itself, and what to make of that.
  std::optional<std::int64_t> unexplained;
  std::string why;
};

struct Spreads {
  std::map<TensorNumber, Spread> tensors;  // the unequal ones
  std::string unstable;                    // why a difference in anything but data proves nothing
};

// How the two sides compare over many seeds.
struct Statistics {
  std::optional<Mismatch> mismatch;
  bool is_steady = false;  // on either side, only data depends on the seed
  std::string problem;     // why there are none
};

// Where one op of a call comes from.
struct SourcePlace {
  // The piece of the call that ends in the op, by itself.
  struct PieceScript {
    std::string source;
    bool stands_alone = false;  // it draws its data, and reads none from a scratch file
  };

  std::string module;  // "encoder.layer.0.output"; empty for the outermost, or for none
  std::string file;
  std::int64_t line = 0;
  std::string code;      // that line
  std::string function;  // around it, as MODULE:NAME, if it has such a name
  std::string op;
  bool is_gradient = false;  // it is the op's backward pass that matters
  std::vector<PieceScript> scripts;
};

// A call that was compiled once more in pieces, each of which was judged from its own operands.
struct Inside {
  struct Element {
    std::string subscript;
    std::string eager;
    std::string compiled;
  };

  std::string problem;  // why it was not
  std::int64_t pieces = 0;
  double least_visible = 0;        // an error of this share would show, in nine pieces of ten
  std::optional<Element> wrong;    // in the first piece that is
  bool shows_in_the_call = false;  // which has not been taken apart

  // Those that may be to blame for it, the likeliest first. If no piece is wrong, the one that
  // makes the tensor that was asked about.
  std::vector<SourcePlace> places;
};

// The largest errors of a call's outputs, as shares of their largest elements.
struct Float64Errors {
  double eager = 0;
  double compiled = 0;
};

// The ways to learn more of a call while the script waits in it. Each gives nothing if the script's
// process dies or falls silent.
class CallProbe {
 public:
  virtual ~CallProbe() = default;

  // Over the first `samples` runs with pushed roundings.
  virtual std::optional<Spreads> spreads(int samples) = 0;

  // The same results, with a trace.
  virtual std::optional<ScriptCall> with_trace() = 0;

  // The call compiled again with fallback_random. The other two are then about this one.
  virtual std::optional<ScriptCall> with_eagers_draws() = 0;

  virtual std::optional<Statistics> statistics() = 0;

  // With `is_wrong`, the tensor's data is known to be, and only the place is sought.
  virtual std::optional<Inside> inside(std::optional<TensorNumber> tensor, bool is_wrong) = 0;

  // Nothing, too, if the call cannot run in float64.
  virtual std::optional<Float64Errors> float64_errors() = 0;
};

}  // namespace viewfuzz

// What a worker saw when it ran a program, as plain data.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/text.h"
#include "ir/change.h"
#include "ir/compiler.h"
#include "ir/feature.h"
#include "ir/layout.h"

namespace viewfuzz {

struct ObservedTensor {
  std::string dtype;  // torch's name for it, which may be none of ours
  Layout layout;      // from the first element; its dtype is meaningless if the name is unknown
  std::int64_t address = 0;     // of the first element
  Bytes data;                   // outputs only: row-major, with the lazy bits resolved
  std::optional<Layout> inner;  // a subclass: its largest inner tensor, which the address is of
};

struct ObservedCall {
  std::vector<ObservedTensor> inputs;
  std::vector<ObservedTensor> outputs;
  std::vector<Bytes> buffers;  // after the call
  std::vector<ObservedTensor> gradients;
  std::vector<Bytes> initial;        // under a subclass: the buffers before the call, dequantized
  std::vector<std::size_t> damaged;  // the buffers whose guard bytes changed
  std::vector<std::pair<std::string, std::string>> state;  // Python's variables, by name, as text
};

// The innermost exception of a chain.
struct Raised {
  std::string outer_type;
  std::string type;
  std::string message;
  std::vector<std::string> frames;  // "file:function", outermost first
  std::string traceback;
};

enum class RunStatus : std::uint8_t {
  returned,
  raised,
  died,  // or poisoned its CUDA context
  hung,
  killed,  // from outside, as for lack of memory: no fault of the program
};

// The eager or the compiled half of a run.
struct SideResult {
  RunStatus status = RunStatus::returned;
  std::vector<ObservedCall> calls;  // those that returned
  Raised error;  // for a death, the signal or exit code, and the worker's last output
};

// Of one tensor of a run at real sizes, the elements in which the two sides differ most.
struct Excerpt {
  std::size_t tensor = 0;  // counted through the outputs, the gradients and then the buffers
  std::int64_t elements = 0;
  std::int64_t unequal = 0;
  std::vector<std::int64_t> places;  // row-major
  Bytes eager;
  Bytes compiled;
  double distance = 0;  // by which rounding moves its elements at most; infinite for "anywhere"
};

struct Observation {
  SideResult eager;
  SideResult compiled;      // not run unless eager returned
  bool backend_ran = true;  // a graph was compiled, and none came from a cache

  // With RunOptions::explains: what Inductor generated, the steps that the bisector could leave
  // out, in order and with a pass's patterns after it, and whether AOTAutograd ran.
  std::string code;
  std::vector<CompilerStep> steps;
  bool entered_aot_autograd = false;

  // With RunOptions::feedback: all decisions, and the code that the worker had not reached before.
  Features features;

  Markers markers;
  std::uint32_t code_digest = 0;  // of what the compiler generated; 0 if it generated nothing

  std::vector<Excerpt> excerpts;  // at real sizes, where the sides hold no data
};

}  // namespace viewfuzz

// The oracles: pure functions from what was seen to what is wrong. docs/oracles.md has the rules.
#pragma once

#include <functional>

#include "ir/compiler.h"
#include "oracles/failure.h"

namespace viewfuzz {

using Failures = std::vector<Failure>;

// What a reader calls the tensors of a call.
struct TensorNames {
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::vector<std::string> buffers;
  std::vector<std::string> gradients;
  std::vector<std::optional<Shape>> buffer_shapes;  // of the input that fills each, if one does
};

// "x", "base", "output" or "output 1", as in the program's Python.
TensorNames tensor_names(const Call& call, std::size_t outputs);

// One call that returned on both sides, with eager inside the reference's envelope.
struct CallResults {
  const TensorNames& names;
  const ExpectedCall& strict;
  const std::function<const ExpectedCall&()>& lenient;  // costs a second run of the reference
  const ObservedCall& eager;
  const ObservedCall& compiled;
  const Backend& backend;
};

Failures shape_oracle(const CallResults& results);
Failures dtype_oracle(const CallResults& results);
Failures layout_oracle(const CallResults& results);
Failures value_oracle(const CallResults& results);
Failures mutation_oracle(const CallResults& results);
Failures alias_oracle(const CallResults& results);
Failures grad_oracle(const CallResults& results);
Failures state_oracle(const CallResults& results);
Failures memory_oracle(const CallResults& results);

// What all of those find.
Failures run_oracles(const CallResults& results);

// compile_error, crash or timeout, for a compiled side that did not return.
Failure error_oracle(const SideResult& compiled, const Backend& backend = Backend::inductor);

// What was asked of the compiler, as far as that excuses an error.
struct Workload {
  Compile compile;
  // Of all of eager's inputs and results, if each were dense. Empty if they are not known.
  std::optional<std::int64_t> tensor_bytes;
};

// Whether an exception is torch declining a program on purpose.
bool is_refusal(const Raised& error, const Compile& compile);

// Whether src/runtime/audit.py has raised it, about one of the user's ops.
bool is_op_fault(const Raised& error);

// What is wrong with the op, without the advice and the figures.
std::string op_fault_of(const Raised& error);

// Whether an exception is a tensor subclass saying that it does not support an op.
bool is_unsupported(const Raised& error, const Backend& backend);

// Whether an exception says that the machine ran out of memory, disk or descriptors.
bool is_shortage(const Raised& error);
bool is_lost_gpu(const Raised& error);

// Whether an exception is about one allocation that is far beyond what the program can need. That
// is a size that the compiler got wrong, and no shortage.
bool is_absurd_allocation(const Raised& error, const Workload& workload);

// The one line of an exception that says what went wrong.
std::string headline(const Raised& error);

// Why eager cannot serve as a witness for this call, or nothing if it can.
std::optional<std::string> why_eager_is_unusable(const ExpectedCall& expected,
                                                 const ObservedCall& eager);

// Shared by the oracles.

// "eager 5.0, compiled 0.0", or "plain 5.0, subclass 0.0" where nothing was compiled.
std::string contrast(const Backend& backend, std::string_view right, std::string_view wrong);

const std::string& subject_name(const TensorNames& names, TensorRef subject);
const Bytes& data_of(const ObservedCall& call, TensorRef subject);

// A buffer is flat, but a person knows it by the shape of the input that fills it.
Shape shape_of(const TensorNames& names, TensorRef subject, const ExpectedTensor& expected);

// The outputs that have eager's dtype and shape, so that their elements can be compared.
std::vector<std::size_t> comparable_outputs(const CallResults& results);

// The index of the first bound that the data breaks.
std::optional<std::size_t> first_violation(const ExpectedTensor& expected, const Bytes& data);

// Compares an output, a buffer or a gradient with its envelope.
std::optional<Failure> compare_elements(const CallResults& results, TensorRef subject);

}  // namespace viewfuzz

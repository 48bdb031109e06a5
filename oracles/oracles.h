// The oracles: pure functions from what was seen to what is wrong. docs/oracles.md has the rules.
#pragma once

#include <functional>

#include "oracles/failure.h"

namespace viewfuzz {

using Failures = std::vector<Failure>;

// What a reader calls the tensors of a call.
struct Naming {
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::vector<std::string> buffers;
  std::vector<std::string> gradients;
  std::vector<std::optional<Shape>> buffer_shapes;  // of the input that fills each, if one does
};

// "x", "base", "output" or "output 1", as in the program's Python.
Naming naming_of(const Call& call, std::size_t outputs);

// One call that returned on both sides, with eager inside the reference's envelope.
struct Evidence {
  const Naming& naming;
  const ExpectedCall& strict;
  const std::function<const ExpectedCall&()>& lenient;  // costs a second run of the reference
  const SeenCall& eager;
  const SeenCall& compiled;
  const std::string& backend;
};

Failures shape_oracle(const Evidence& evidence);
Failures dtype_oracle(const Evidence& evidence);
Failures layout_oracle(const Evidence& evidence);
Failures value_oracle(const Evidence& evidence);
Failures mutation_oracle(const Evidence& evidence);
Failures alias_oracle(const Evidence& evidence);
Failures grad_oracle(const Evidence& evidence);
Failures memory_oracle(const Evidence& evidence);

// What all of those find.
Failures consult_oracles(const Evidence& evidence);

// compile_error, crash or timeout, for a compiled side that did not return.
Failure fate_oracle(const Side& compiled, const std::string& backend = "inductor");

// What was asked of the compiler, as far as that excuses an error.
struct Workload {
  Compile compile;
  // Of all of eager's inputs and results, if each were dense. Empty if they are not known.
  std::optional<std::int64_t> tensor_bytes;
};

// Whether an exception is torch declining a program on purpose.
bool is_refusal(const Raised& error, const Compile& compile);

// Whether an exception is a tensor subclass saying that it does not support an op.
bool is_unsupported(const Raised& error, const std::string& backend);

// Whether an exception says that the machine ran out of memory, disk or descriptors.
bool is_shortage(const Raised& error);
bool is_lost_gpu(const Raised& error);

// Whether an exception is about one allocation that is far beyond what the program can need. That
// is a size that the compiler got wrong, and no shortage.
bool is_absurd_allocation(const Raised& error, const Workload& workload);

// The one line of an exception that says what went wrong.
std::string headline(const Raised& error);

// Why eager cannot serve as a witness for this call, or nothing if it can.
std::optional<std::string> eager_objection(const ExpectedCall& expected, const SeenCall& eager);

// Shared by the oracles.

// "eager 5.0, compiled 0.0", or "plain 5.0, subclass 0.0" where nothing was compiled.
std::string contrast(const std::string& backend, std::string_view right, std::string_view wrong);

const std::string& subject_name(const Naming& naming, Subject subject);
const Bytes& data_of(const SeenCall& call, Subject subject);

// A buffer is flat, but a person knows it by the shape of the input that fills it.
Shape shape_of(const Naming& naming, Subject subject, const ExpectedTensor& expected);

// The outputs that have eager's dtype and shape, so that their elements can be compared.
std::vector<std::size_t> comparable_outputs(const Evidence& evidence);

// The index of the first bound that the data breaks.
std::optional<std::size_t> first_violation(const ExpectedTensor& expected, const Bytes& data);

// Compares an output, a buffer or a gradient with its envelope.
std::optional<Failure> compare_elements(const Evidence& evidence, Subject subject);

}  // namespace viewfuzz

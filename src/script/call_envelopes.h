// The expectation for one call of a script. Each tensor takes its envelope from the captured
// program if the reference can run that and checks enough of it, and otherwise from noise runs.
#pragma once

#include "oracles/oracles.h"
#include "reference/expect.h"
#include "target/script_call.h"

namespace viewfuzz {

// Of an output, a gradient or a buffer.
TensorNumber number_in(const ObservedCall& call, TensorRef subject);

class CallEnvelopes {
 public:
  // Captures the call as a program, and does not run it yet.
  explicit CallEnvelopes(const ScriptCall& seen);

  // Both add evidence, which costs time. Without any, only eager's own results are allowed.
  void run_reference();
  void set_noise_runs(Spreads spreads) { spreads_ = std::move(spreads); }

  // If only some elements of a tensor were sent, its bounds are for those.
  ExpectedCall expected(Strictness strictness) const;

  TensorNumber number_of(TensorRef subject) const { return number_in(eager(), subject); }
  TensorRef subject_of(TensorNumber number) const;

  // Whether rounding cannot change which ops run, and so cannot change shapes, dtypes or aliasing.
  bool has_fixed_ops() const { return program && !seen_.trace.baked; }

  // The first tensor that differs from eager's and passes only because its envelope is wide.
  std::optional<TensorNumber> first_in_doubt() const;

  Coverage coverage() const;
  const Spreads& spreads() const { return spreads_; }

  // The widest error that noise runs allow an output, as a share of its largest magnitude.
  double widest() const;

  std::optional<Program> program;  // the call as eager ran it
  std::string uncaptured;          // why there is no program
  std::string undefined;           // the call's undefined behaviour, if it has any
  bool best_effort = false;

 private:
  const ObservedCall& eager() const { return seen_.observation.eager.calls.at(0); }
  std::size_t tensor_count() const;
  std::int64_t elements_in(TensorNumber number) const;
  bool needs_noise_runs(TensorNumber number) const;
  MeasuredTensor measurement_of(TensorNumber number) const;
  ExpectedCall from_reference(Strictness strictness) const;
  bool reference_leaves_doubt(TensorNumber number) const;
  void drop_program_if_invalid(const std::function<void()>& action);

  const ScriptCall& seen_;
  ExpectedCall reference_;               // strict
  std::vector<EnvelopeSource> sources_;  // of each tensor; empty unless reference_ can be used
  Spreads spreads_;
};

}  // namespace viewfuzz

// The envelopes of one call of a script. They come from the reference, which runs the call's
// capture. Where it cannot, they are measured.
#pragma once

#include "oracles/oracles.h"
#include "reference/elements.h"
#include "target/script_call.h"

namespace viewfuzz {

class CallEnvelopes {
 public:
  // Captures the call. The reference runs only if `derive` is called.
  explicit CallEnvelopes(const ScriptCall& seen);

  void derive();
  void take(Spreads spreads) { spreads_ = std::move(spreads); }

  // Of a tensor that was not sent whole, they are of the elements that were.
  ExpectedCall expected(Strictness strictness) const;

  TensorNumber number_of(TensorRef subject) const;
  TensorRef subject_of(TensorNumber number) const;
  bool is_by_rule(TensorNumber number) const;

  // Whether rounding has no say in which ops run, and so none in shapes, dtypes and aliasing.
  bool has_fixed_ops() const { return program && !seen_.trace.baked; }

  // The first unequal tensor that its envelope lets pass without showing that it is right.
  std::optional<TensorNumber> first_in_doubt() const;

  Coverage coverage() const;
  double widest() const;  // of the measured ones, as relative_width() has it
  const Spreads& spreads() const { return spreads_; }

  std::optional<Program> program;  // the call as eager ran it
  std::string uncaptured;          // or why there is none
  std::string undefined;           // why its results may be anything
  bool best_effort = false;

 private:
  const ObservedCall& eager() const { return seen_.observation.eager.calls.at(0); }
  std::size_t tensor_count() const;
  std::int64_t elements_in(TensorNumber number) const;
  ExpectedCall from_reference(Strictness strictness) const;
  bool rule_leaves_doubt(TensorNumber number) const;
  void catching_rejections(const std::function<void()>& action);

  const ScriptCall& seen_;
  ExpectedCall derived_;
  std::vector<bool> by_rule_;
  Spreads spreads_;
};

}  // namespace viewfuzz

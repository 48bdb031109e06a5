// Judges one call of a script. Envelopes come from the reference, which runs the call's capture.
// Where it cannot, they are measured.
#include <algorithm>

#include "ir/error.h"
#include "ir/op_table.h"
#include "reference/interpreter.h"
#include "script/capture.h"
#include "script/judge_script.h"
#include "script/measured.h"

namespace viewfuzz {
namespace {

// Intervals grow with each layer of a model, and past this many ops they may say little.
constexpr std::size_t kLongProgram = 40;
constexpr double kWellChecked = 0.9;

constexpr std::int64_t kFewOps = 8;

// A difference that the first samples do not explain is held against more.
constexpr std::array<int, 3> kSampleCounts{0, 6, 32};

Naming naming_of(const ScriptCall& seen) {
  Naming naming{seen.input_names, seen.output_names};
  for (std::size_t i = 0; i < seen.input_names.size(); ++i) {
    const Input& input = seen.call.inputs[i];
    if (input.requires_grad) naming.gradients.push_back(seen.input_names[i] + ".grad");
    if (input.buffer < naming.buffers.size()) continue;
    const bool fills_it = is_contiguous(input.layout) &&
                          input.layout.dtype == seen.call.buffers[input.buffer].dtype &&
                          numel(input.layout.shape) == seen.buffer_elements[input.buffer];
    naming.buffers.push_back(cat(fills_it ? "" : "the storage of ", seen.input_names[i]));
    naming.buffer_shapes.push_back(fills_it ? std::optional(input.layout.shape) : std::nullopt);
  }
  return naming;
}

bool has_op_without_derivative(const Program& program) {
  return std::any_of(program.ops.begin(), program.ops.end(), [](const Op& op) {
    const Rule& rule = op_info(op).rule;
    return op.pass_through ||
           (rule.kind == Rule::Kind::pointwise && rule.slope == nullptr && rule.formula != nullptr);
  });
}

class CallJudge {
 public:
  CallJudge(const ScriptCall& seen, const ScriptHost::Sampler& sample)
      : seen_(seen), sample_(sample), judged_{seen.line, seen.device, seen.backend,   seen.tracked,
                                              seen.ops,  seen.lines,  naming_of(seen)} {}

  JudgedCall run() {
    consult_reference();
    judged_.verdict = verdict();
    for (Failure& failure : judged_.verdict.failures) {
      if (best_effort_) rank_as_best_effort(failure);
    }
    keep_the_worst(judged_.verdict.failures);
    return std::move(judged_);
  }

 private:
  const SeenCall& eager() const { return seen_.observation.eager.calls.at(0); }
  const SeenCall& compiled() const { return seen_.observation.compiled.calls.at(0); }

  // The program's answer, for the tensors that were sent.
  ExpectedCall derive(Strictness strictness) const {
    ExpectedCall expected = expect(judged_.program.value(), strictness).front();
    if (seen_.observation.eager.calls.empty()) return expected;
    expected.buffers.resize(eager().buffers.size());
    for (std::size_t i = 0; i < expected.buffers.size(); ++i) {
      if (eager().buffers[i].empty()) expected.buffers[i] = {.shape = {0}};
    }
    return expected;
  }

  void consult_reference() {
    try {
      judged_.program = capture(seen_);
      ExpectedCall expected = derive(Strictness::strict);
      best_effort_ = expected.best_effort;
      if (!seen_.trace.baked && seen_.with_data && !seen_.observation.eager.calls.empty() &&
          !eager_objection(expected, eager()))
        derived_ = std::move(expected);
      return;
    } catch (const UndefinedBehaviour& error) {
      judged_.uncaptured = undefined_ = error.what();
    } catch (const InvalidProgram& error) {
      judged_.uncaptured = error.what();
      if (seen_.trace.collides)
        undefined_ = "undefined behaviour: an indexed write sends several values to one place";
    }
    judged_.program.reset();
  }

  bool is_derived(const ExpectedTensor& tensor, bool is_gradient) const {
    const Program& program = judged_.program.value();
    Coverage coverage;
    coverage.add(tensor);
    return coverage.fraction() >= kWellChecked ||
           (program.ops.size() <= kLongProgram &&
            !(is_gradient && has_op_without_derivative(program)));
  }

  // Tensors are numbered as Spreads has them.
  ExpectedCall envelopes(Strictness strictness) {
    ExpectedCall call = !derived_                          ? ExpectedCall{}
                        : strictness == Strictness::strict ? *derived_
                                                           : derive(strictness);
    std::size_t number = 0;
    const auto fill = [&](std::vector<ExpectedTensor> ExpectedCall::*list, std::size_t i,
                          const std::string& dtype, const Shape& shape, const Bytes& data) {
      const double spread = number < spreads_.size() ? spreads_[number] : 0;
      ++number;
      if (derived_ && is_derived((*derived_.*list).at(i), list == &ExpectedCall::gradients)) return;
      judged_.measured = true;
      (call.*list).resize(std::max((call.*list).size(), i + 1));
      if (const std::optional<DType> known = dtype_named(dtype))
        (call.*list)[i] = measured_envelope(*known, shape, data, spread, strictness);
      if (list == &ExpectedCall::outputs)
        judged_.widest = std::max(judged_.widest, relative_width(call.outputs[i]));
    };
    for (const auto& [list, tensors] : {std::pair{&ExpectedCall::outputs, &eager().outputs},
                                        std::pair{&ExpectedCall::gradients, &eager().gradients}}) {
      for (std::size_t i = 0; i < tensors->size(); ++i)
        fill(list, i, (*tensors)[i].dtype, (*tensors)[i].layout.shape, (*tensors)[i].data);
    }
    for (std::size_t i = 0; i < eager().buffers.size(); ++i) {
      const DType dtype = seen_.call.buffers.at(i).dtype;
      const bool is_opaque =
          std::ssize(eager().buffers[i]) != seen_.buffer_elements[i] * size_of(dtype);
      fill(&ExpectedCall::buffers, i, is_opaque ? "" : std::string(name_of(dtype)),
           {seen_.buffer_elements[i]}, eager().buffers[i]);
    }
    return call;
  }

  Verdict compare() {
    const ExpectedCall strict = envelopes(Strictness::strict);
    Verdict verdict{.outputs = output_coverage({strict})};
    if (seen_.eager_form != seen_.compiled_form) {
      verdict.failures = {
          {.kind = Kind::shape,
           .detail = cat("what is returned: ",
                         contrast("", one_line(seen_.eager_form), one_line(seen_.compiled_form)))}};
    } else {
      std::optional<ExpectedCall> lenient;
      const std::function<const ExpectedCall&()> lenient_call = [&]() -> const ExpectedCall& {
        if (!lenient) lenient = envelopes(Strictness::lenient);
        return *lenient;
      };
      verdict.failures = consult_oracles(
          {judged_.naming, strict, lenient_call, eager(), compiled(), seen_.backend});
    }
    if (!verdict.failures.empty()) verdict.outcome = Outcome::diverge;
    return verdict;
  }

  Verdict verdict() {
    const Side& side = seen_.observation.compiled;
    if (std::optional<Verdict> verdict =
            reason_not_to_judge({}, seen_.observation, false, seen_.backend))
      return *verdict;
    // The time limit is meant for a few ops, and a model may rightly take longer.
    if (side.fate == Fate::hung && seen_.ops > kFewOps)
      return {
          Outcome::inconclusive, {}, "the compiled call does not finish in time. Raise --timeout"};
    // Whatever the results may be, eager got through, and so must the compiler.
    if (side.fate == Fate::died || (side.fate != Fate::returned && undefined_.empty()))
      return {Outcome::diverge, {fate_oracle(side)}};
    if (side.fate != Fate::returned) return {Outcome::inconclusive, {}, undefined_};

    Verdict verdict = compare();
    if (!undefined_.empty() && !verdict.failures.empty())
      return {Outcome::inconclusive, {}, undefined_};
    for (std::size_t round = 1;
         round < kSampleCounts.size() && judged_.measured && !verdict.failures.empty(); ++round) {
      const Spreads more = sample_(kSampleCounts.at(round - 1), kSampleCounts.at(round));
      if (!more.unstable.empty())
        return {Outcome::inconclusive,
                {},
                "eager and compiled differ, but that may be rounding: " + one_line(more.unstable)};
      spreads_.resize(more.distances.size());
      std::transform(spreads_.begin(), spreads_.end(), more.distances.begin(), spreads_.begin(),
                     [](double a, double b) { return std::max(a, b); });
      verdict = compare();
    }
    const auto same_data = [](const SeenTensor& a, const SeenTensor& b) {
      return a.data == b.data;
    };
    if (verdict.failures.empty() && verdict.outputs.bounded == 0 &&
        !std::ranges::equal(eager().outputs, compiled().outputs, same_data))
      return {Outcome::inconclusive,
              {},
              "eager and compiled differ, but rounding or chance could make the results anything"};
    if (verdict.failures.empty() && !seen_.with_data)
      return {Outcome::inconclusive,
              {},
              cat("it compiles and runs, but a result has more than ", kMaxElements, " elements")};
    return verdict;
  }

  const ScriptCall& seen_;
  const ScriptHost::Sampler& sample_;
  JudgedCall judged_;
  std::optional<ExpectedCall> derived_;
  std::string undefined_;
  bool best_effort_ = false;
  std::vector<double> spreads_;
};

}  // namespace

JudgedCall judge_call(const ScriptCall& seen, const ScriptHost::Sampler& sample) {
  return CallJudge(seen, sample).run();
}

}  // namespace viewfuzz

#include "script/judge_call.h"

#include <algorithm>

#include "script/call_envelopes.h"

namespace viewfuzz {
namespace {

constexpr std::int64_t kFewOps = 8;

// The reference takes milliseconds for a call of this size, so each such call is traced for it.
constexpr std::int64_t kQuickOps = 40;
constexpr std::int64_t kQuickElements = 1 << 16;

// Noise runs. If the first few do not explain a difference, more are taken.
constexpr std::array<int, 3> kSampleCounts{2, 6, 32};

// Statistics over many seeds say nothing where rounding moves the results by more than this share.
constexpr double kMostWidthForStatistics = 0.25;

Verdict inconclusive(std::string reason) { return {Outcome::inconclusive, {}, std::move(reason)}; }

TensorNames tensor_names(const ScriptCall& seen) {
  TensorNames names{seen.input_names, seen.output_names, {}, seen.gradient_names};
  for (std::size_t i = 0; i < seen.input_names.size(); ++i) {
    const Input& input = seen.call.inputs[i];
    if (input.buffer < names.buffers.size()) continue;
    const bool fills_it = is_contiguous(input.layout) &&
                          input.layout.dtype == seen.call.buffers[input.buffer].dtype &&
                          numel(input.layout.shape) == seen.buffer_elements[input.buffer];
    names.buffers.push_back(cat(fills_it ? "" : "the storage of ", seen.input_names[i]));
    names.buffer_shapes.push_back(fills_it ? std::optional(input.layout.shape) : std::nullopt);
  }
  return names;
}

Failure failure_of(const Mismatch& mismatch) {
  const auto is_structure = [](const std::string& text) {
    return text.empty() || text.starts_with("a ");
  };
  const bool is_effect = mismatch.role == "effect";
  const auto spell = [&](const std::string& text) {
    return !text.empty() ? one_line(text, 100) : is_effect ? "as before" : "none";
  };
  Kind kind = Kind::value;
  if (mismatch.role == "returned" &&
      (is_structure(mismatch.eager) || is_structure(mismatch.compiled)))
    kind = Kind::shape;
  if (is_effect) kind = Kind::mutation;
  if (mismatch.role == "tangent" || mismatch.role == "gradient" || mismatch.role == "history")
    kind = Kind::grad;
  if (mismatch.role == "earlier") kind = Kind::alias;
  return {
      .kind = kind,
      .detail = cat(one_line(mismatch.name, 100), is_effect ? " after the call: " : ": ",
                    contrast(Backend::inductor, spell(mismatch.eager), spell(mismatch.compiled)))};
}

bool is_about_elements(const Failure& failure) { return !failure.allowed.bounds.empty(); }

// Judges a call in which both sides have the same random numbers.
class CallJudge {
 public:
  CallJudge(const ScriptCall& seen, CallProbe& probe)
      : seen_(seen), probe_(probe), envelopes_(seen), judged_{seen.number,    seen.place,
                                                              seen.device,    seen.backend,
                                                              seen.threads,   seen.backward,
                                                              seen.is_narrow, seen.ops,
                                                              seen.lines,     tensor_names(seen)} {}

  JudgedCall run() {
    judged_.verdict =
        seen_.observation.compiled.status == RunStatus::returned ? judge_results() : judge_error();
    for (Failure& failure : judged_.verdict.failures) {
      if (envelopes_.best_effort) rank_as_best_effort(failure);
    }
    judged_.verdict.others = keep_the_worst(judged_.verdict.failures);
    judged_.mismatch = mismatch_;
    judged_.widest = seen_.observation.eager.calls.empty() ? 0 : envelopes_.widest();
    judged_.program = std::move(envelopes_.program);
    if (seen_.is_traced) judged_.uncaptured = envelopes_.uncaptured;
    return std::move(judged_);
  }

 private:
  const ObservedCall& eager() const { return seen_.observation.eager.calls.at(0); }
  const ObservedCall& compiled() const { return seen_.observation.compiled.calls.at(0); }

  // The compiled side raised, crashed or hung.
  Verdict judge_error() {
    const SideResult& side = seen_.observation.compiled;
    Workload workload{seen_.compile};
    if (seen_.trace.problem.empty())
      workload.tensor_bytes = seen_.elements * size_of(DType::complex128);
    if (std::optional<Verdict> verdict =
            reason_not_to_judge({}, seen_.observation, false, seen_.backend, workload))
      return *verdict;
    // The time limit is meant for a few ops, and a model may rightly take longer.
    if (side.status == RunStatus::hung && seen_.ops > kFewOps)
      return inconclusive("the compiled call does not finish in time. Raise --timeout");
    envelopes_.run_reference();
    // Whatever the results may be, eager got through, and so must the compiler.
    if (side.status == RunStatus::died || envelopes_.undefined.empty())
      return {Outcome::diverge, {error_oracle(side)}};
    return inconclusive(envelopes_.undefined);
  }

  // "output[3, 1]"
  std::string element_name(TensorRef subject, std::int64_t place) const {
    const std::string& name = subject_name(judged_.names, subject);
    const Shape shape =
        subject.role == TensorRef::Role::buffer
            ? judged_.names.buffer_shapes.at(subject.index)
                  .value_or(Shape{seen_.buffer_elements.at(subject.index)})
            : (subject.role == TensorRef::Role::output ? eager().outputs : eager().gradients)
                  .at(subject.index)
                  .layout.shape;
    const bool is_phrase = name.find_first_of(" [") != std::string::npos && !shape.empty();
    return cat(name, is_phrase ? " at " : "", subscript(shape, place));
  }

  // A wrong gradient says more than that a result does not require one.
  Failures compare() {
    mismatch_ = seen_.mismatch;
    if (!mismatch_) return compare_tensors();
    Failures gradients = mismatch_->role == "history" ? compare_tensors() : Failures{};
    std::erase_if(gradients, [&](const Failure& failure) {
      return failure.kind != Kind::grad || !is_about_elements(failure) ||
             failure.allowed.source == EnvelopeSource::noise_runs || !envelopes_.undefined.empty();
    });
    if (gradients.empty()) return {failure_of(*mismatch_)};
    mismatch_.reset();
    return gradients;
  }

  Failures compare_tensors() {
    const ExpectedCall strict = envelopes_.expected(Strictness::strict);
    std::optional<ExpectedCall> lenient;
    const std::function<const ExpectedCall&()> lenient_call = [&]() -> const ExpectedCall& {
      if (!lenient) lenient = envelopes_.expected(Strictness::lenient);
      return *lenient;
    };
    Failures failures =
        run_oracles({judged_.names, strict, lenient_call, eager(), compiled(), seen_.backend});
    if (seen_.repeats) std::erase_if(failures, is_about_elements);
    return failures;
  }

  // Whether a failure stands however far rounding may move things.
  bool is_independent_of_rounding(const Failure& failure) const {
    if (mismatch_) return mismatch_->role == "earlier";
    return is_about_elements(failure) ? failure.allowed.source != EnvelopeSource::noise_runs
                                      : envelopes_.has_fixed_ops();
  }

  std::optional<TensorNumber> doubt() const {
    return seen_.repeats ? std::nullopt : envelopes_.first_in_doubt();
  }

  // Drops the failures that rounding explains or may explain. If that leaves a doubt, it returns
  // the reason for an inconclusive verdict.
  std::string rule_out_rounding(Failures& failures) {
    const auto may_be_rounding = [&](const Failure& failure) {
      return !is_independent_of_rounding(failure);
    };
    for (const int samples : kSampleCounts) {
      if (std::ranges::none_of(failures, may_be_rounding) && !(failures.empty() && doubt())) break;
      std::optional<Spreads> spreads = probe_.spreads(samples);
      if (!spreads) {
        std::erase_if(failures, may_be_rounding);
        return "eager and compiled differ, and the runs that measure rounding did not finish";
      }
      judged_.measured = true;
      envelopes_.set_noise_runs(std::move(*spreads));
      failures = compare();
    }
    const std::string& unstable = envelopes_.spreads().unstable;
    const auto proves_nothing = [&](const Failure& failure) {
      return !unstable.empty() && !is_independent_of_rounding(failure) &&
             !is_about_elements(failure);
    };
    std::string reason;
    if (const auto first = std::ranges::find_if(failures, proves_nothing); first != failures.end())
      reason = cat("eager and compiled differ, but ", unstable, ": ", first->detail);
    std::erase_if(failures, proves_nothing);
    if (const std::optional<TensorNumber> number = doubt(); number && failures.empty()) {
      const Spread& spread = envelopes_.spreads().tensors.at(*number);
      return cat("eager and compiled differ in ",
                 element_name(envelopes_.subject_of(*number), spread.unexplained.value()), ", and ",
                 spread.why);
    }
    return reason;
  }

  std::string why_nothing_was_tested() const {
    if (seen_.hit_limit) return "Dynamo hit its recompile limit, and fell back to eager";
    if (!seen_.dynamo_ran) return "Dynamo did not compile the call, so it ran eagerly";
    if (!seen_.observation.backend_ran && seen_.ops > 0)
      return "no compiled graph ran: the call fell back to eager";
    return "";
  }

  Verdict judge_results() {
    Failures failures = compare();
    std::string reason;
    if (!failures.empty() || doubt()) {
      envelopes_.run_reference();
      failures = compare();
      if (!failures.empty() && !envelopes_.undefined.empty() && !seen_.mismatch)
        return inconclusive(envelopes_.undefined);
      reason = rule_out_rounding(failures);
    }
    if (!failures.empty()) return {Outcome::diverge, failures, "", envelopes_.coverage()};
    if (reason.empty()) reason = why_nothing_was_tested();
    return reason.empty() ? Verdict{.outputs = envelopes_.coverage()} : inconclusive(reason);
  }

  const ScriptCall& seen_;
  CallProbe& probe_;
  CallEnvelopes envelopes_;
  JudgedCall judged_;
  std::optional<Mismatch> mismatch_;  // if the last comparison's failure is that
};

// Only the first few calls come with a trace. A later one is traced if that is cheap, and always
// before it gets any verdict but `agree`.
JudgedCall judge_with_eagers_rng(const ScriptCall& seen, CallProbe& probe) {
  const bool is_quick = seen.ops <= kQuickOps && seen.elements <= kQuickElements;
  const bool can_trace =
      !seen.is_traced && (seen.observation.compiled.status == RunStatus::returned ||
                          seen.observation.compiled.status == RunStatus::raised);
  if (!can_trace || !is_quick || seen.unequal.empty() || seen.repeats) {
    JudgedCall judged = CallJudge(seen, probe).run();
    if (!can_trace || judged.verdict.outcome == Outcome::agree) return judged;
  }
  return CallJudge(probe.with_trace().value_or(seen), probe).run();
}

// The compiled call draws other random numbers than eager, so no element can be compared. It is
// judged by its statistics over many seeds, and by compiling it again with fallback_random=True.
JudgedCall judge_with_own_rng(const ScriptCall& seen, CallProbe& probe) {
  ScriptCall unmatched = seen;
  unmatched.trace.problem = "it draws random numbers";
  JudgedCall judged = CallJudge(unmatched, probe).run();
  judged.has_own_rng = true;
  const std::optional<Statistics> statistics = probe.statistics();
  if (!statistics || !statistics->problem.empty()) {
    judged.verdict =
        inconclusive(cat("it draws random numbers, and the runs with other seeds ",
                         statistics ? "raise " + one_line(statistics->problem) : "did not finish"));
    return judged;
  }
  // Shapes, dtypes and aliasing must be eager's, unless they too depend on the seed.
  if (judged.verdict.outcome != Outcome::agree && statistics->is_steady) return judged;

  const std::optional<ScriptCall> fallback =
      seen.backend == Backend::inductor ? probe.with_eagers_draws() : std::nullopt;
  const bool has_fallback = fallback && !fallback->draws_anew;
  const JudgedCall with_fallback_random =
      has_fallback ? judge_with_eagers_rng(*fallback, probe) : JudgedCall{};
  judged.measured = with_fallback_random.measured;
  judged.uncaptured = "it draws random numbers";
  judged.widest = with_fallback_random.widest;
  judged.mismatch = statistics->mismatch;
  if (statistics->mismatch && with_fallback_random.widest < kMostWidthForStatistics) {
    judged.verdict = {Outcome::diverge, {failure_of(*statistics->mismatch)}};
  } else if (statistics->mismatch) {
    judged.verdict = inconclusive(cat("eager and compiled differ, but that may be rounding: ",
                                      failure_of(*statistics->mismatch).detail));
  } else if (!has_fallback) {
    judged.verdict = inconclusive(
        "the compiled call draws other random numbers than eager, so its values cannot be "
        "compared");
  } else if (with_fallback_random.verdict.outcome == Outcome::agree) {
    judged.verdict = with_fallback_random.verdict;
  } else {
    judged.verdict = inconclusive(
        cat("it draws random numbers, and does not match eager with fallback_random=True either, "
            "which is a bug or another order of drawing: ",
            explain(with_fallback_random.verdict)));
  }
  return judged;
}

}  // namespace

JudgedCall judge_call(const ScriptCall& seen, CallProbe& probe) {
  return seen.draws_anew ? judge_with_own_rng(seen, probe) : judge_with_eagers_rng(seen, probe);
}

}  // namespace viewfuzz

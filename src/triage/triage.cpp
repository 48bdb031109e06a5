#include "triage/triage.h"

#include "judge/sanitizer.h"
#include "ops/op_table.h"
#include "ops/target_support.h"
#include "oracles/symptom.h"
#include "reduce/edit.h"
#include "reduce/reducer.h"
#include "repro/repro.h"
#include "repro/short_repro.h"
#include "triage/blame.h"
#include "triage/confirm.h"
#include "triage/cures.h"
#include "triage/details.h"
#include "triage/origin.h"
#include "triage/traits.h"

namespace viewfuzz {
namespace {

constexpr Seconds kSanitizingTime{30};

// The bits of every element are this small number, which overflows in no dtype that views them.
Program with_small_bits(Program program, std::uint8_t bits) {
  for (Call& call : program.calls) {
    for (Buffer& buffer : call.buffers) {
      const auto size = static_cast<std::size_t>(size_of(buffer.dtype));
      for (std::size_t i = 0; i < buffer.data.size(); ++i)
        buffer.data[i] = i % size == 0 ? bits : 0;
    }
  }
  return program;
}

class HitTriage {
 public:
  HitTriage(Judge& judge, std::string symptom, const TriageOptions& options)
      : judge_(judge),
        target_(judge.target()),
        symptom_(std::move(symptom)),
        options_(options),
        original_(target_.environment().backend),
        deadline_(after(options.budget)) {}

  Triage run(const std::vector<Program>& programs) {
    const auto start = std::find_if(programs.begin(), programs.end(), [&](const Program& program) {
      return fails(program, original_);
    });
    if (start == programs.end()) return state_;
    const Triage at_start = state_;

    const Backend cheapest = assign_blame(original_);
    const Stage stage = state_.stage;
    if (!reduce(cheapest)) return state_;
    // What is left may rely on something that only the cheaper backend does.
    if (cheapest != original_ && !fails(Program(state_.program), original_)) {
      state_ = at_start;
      state_.stage = stage;
      symptom_ = symptom_of(state_.failure);
      cause_.reset();
      worst_ = Severity::high;
      if (!reduce(original_)) return state_;
    }

    const bool has_time = options_.reduce && Clock::now() < options_.polish_until;
    state_.details =
        collect_details(judge_, state_.program, state_.failure, state_.stage, has_time);
    add_witnesses(has_time && options_.identifies);
    if (const std::string frame = raising_frame(state_.failure.error);
        !state_.details.culprit && frame.find(".py:") != std::string::npos)
      state_.details.culprit = {CompilerStep::Kind::function, frame};
    if (options_.is_known(state_)) {
      state_.result = Triage::Result::duplicate;
      return state_;
    }
    if (state_.is_known_bug) add_short_repro();
    if (state_.details.short_repro.empty() &&
        !is_confirmed(judge_, state_.program, state_.failure, state_.stage))
      return state_;
    state_.result = Triage::Result::confirmed;
    state_.repro =
        render_repro(state_.program, state_.failure, target_.environment(), target_.timeout());
    if (state_.is_known_bug) return state_;
    if (Clock::now() < options_.polish_until) add_short_repro();
    if (is_worth_sanitizing()) add_sanitizers_report();
    return state_;
  }

 private:
  void add_witnesses(bool measures) {
    const auto add = [&](const Program& program, const Failure& failure) -> Fingerprint& {
      Witness witness{program, unmeasured_fingerprint(program, failure, state_.stage)};
      witness.fingerprint.step = state_.details.culprit;
      if (measures) measure_fingerprint(judge_, witness);
      return state_.witnesses.emplace_back(std::move(witness)).fingerprint;
    };
    add(state_.program, state_.failure);
    const bool is_rewritten = is_blamed_on(state_.details, CompilerStep::Kind::pass) ||
                              is_blamed_on(state_.details, CompilerStep::Kind::pattern);
    if (measures && !cause_ && is_rewritten) cause_ = alias_behind_a_write();
    // With the severity of what follows, a cause of low severity cannot pass for that bug itself.
    if (cause_) add(cause_->program, cause_->failure).severity = state_.failure.severity;
  }

  // A result that wrongly shares memory gets wrong values as soon as that memory is written to.
  std::optional<Origin> alias_behind_a_write() {
    const Program& program = state_.program;
    const auto last = std::find_if(program.ops.rbegin(), program.ops.rend(), writes);
    if (!is_wrong_data(state_.failure) || last == program.ops.rend()) return std::nullopt;
    Program unwritten = program;
    // If an input is spoiled, the alias is the tensor that was written, which need be no output.
    if (state_.failure.kind == Kind::mutation) unwritten.outputs.push_back(operands(*last).front());
    unwritten = without_write(std::move(unwritten), program.ops.rend() - last - 1);
    for (const Failure& failure : judge_.verdict(unwritten, original_).failures) {
      if (failure.kind == Kind::alias && failure.shared) return Origin{unwritten, failure};
    }
    return std::nullopt;
  }

  void add_short_repro() {
    for (ShortRepro& repro :
         short_repros(state_.program, state_.failure, state_.stage, target_.environment())) {
      const ScriptResult result = target_.run_script(repro.script);
      if (result.exit_code != 1) continue;
      // It compares whole tensors, of which an old bug may spoil other elements.
      if (const auto [baseline, with_more_severe] = judge_.against(); baseline != nullptr) {
        const int there = baseline->run_script(repro.script).exit_code;
        if (with_more_severe ? there == 1 : there != 0) return;
      }
      if (state_.failure.kind == Kind::state &&
          (compares_incidental_text(result.output) ||
           target_.run_script(in_eager(repro.script)).exit_code != 0))
        return;
      state_.details.short_repro = std::move(repro.script);
      state_.details.test_repro = std::move(repro.test);
      return;
    }
  }

  // Only kernels that Inductor wrote can be at fault for a stray access.
  bool is_worth_sanitizing() const {
    const Environment& environment = target_.environment();
    const Kind kind = state_.failure.kind;
    // Kernels of pointwise ops alone have no addresses to get wrong.
    const std::vector<Op>& ops = state_.program.ops;
    const bool moves_data = std::any_of(ops.begin(), ops.end(), [](const Op& op) {
      return op_info(op).rule.kind != Rule::Kind::pointwise;
    });
    const bool may_stray = kind == Kind::crash || kind == Kind::memory ||
                           (moves_data && (is_wrong_data(state_.failure) || kind == Kind::grad));
    return may_stray && is_inductor(state_.stage) && is_cuda(environment) &&
           can_do(environment, "sanitizer") && !environment.sanitize &&
           after(kSanitizingTime) < options_.sanitize_until;
  }

  void add_sanitizers_report() {
    const Sanitized result = sanitize(target_, state_.program);
    std::string& notes = state_.failure.error.traceback;
    if (!notes.empty()) notes += '\n';
    notes += result.objection ? "compute-sanitizer objects:\n" + result.objection->error.traceback
             : result.problem.empty() ? "compute-sanitizer sees no invalid access."
                                      : result.problem;
  }

  // Keeps the program and its failure if it shows the symptom.
  bool fails(const Program& program, const RunOptions& run_options) {
    std::optional<Failure> failure = judge_.shows(program, run_options, symptom_);
    // A failure that torch must not have may not be reduced to one that is only best effort.
    const bool is_owed = !state_.program.ops.empty() && !state_.failure.best_effort;
    if (!failure || (is_owed && failure->best_effort)) return false;
    // A more severe failure that comes in on the way is another bug, which now causes the symptom.
    const Severity worst = judge_.verdict(program, run_options).failures.front().severity;
    if (worst > std::max(failure->severity, worst_)) return false;
    worst_ = worst;
    state_.program = program;
    state_.failure = std::move(*failure);
    options_.on_progress(state_.program, state_.failure, run_options.backend);
    return true;
  }

  // Before Inductor, a compile that ends at all takes a fraction of a second.
  RunOptions hurried_if_it_hangs(const Backend& backend) const {
    RunOptions run_options = backend;
    run_options.is_hurried =
        state_.failure.kind == Kind::timeout && !is_inductor(backend) && !is_custom(backend);
    return run_options;
  }

  // Returns the cheapest backend that shows the failure.
  Backend assign_blame(const Backend& failing) {
    const auto shows = [&](const Backend& backend) {
      return judge_.shows(state_.program, hurried_if_it_hangs(backend), symptom_).has_value();
    };
    Backend cheapest =
        state_.failure.uncompiled ? *state_.failure.uncompiled : cheapest_failing(failing, shows);
    state_.stage = stage_of(cheapest);
    return cheapest;
  }

  // One faulty op has many consequences, and they should make one finding.
  void trace_origin(const Backend& backend) {
    const Program& program = state_.program;
    const bool needs_new_worker =
        state_.failure.kind == Kind::crash || state_.failure.kind == Kind::timeout;
    if (!options_.identifies || needs_new_worker || backend == Backend::aoti ||
        any_input(program, &Input::quantized) || state_.failure.uncompiled ||
        !fails_op_by_op(judge_, program, symptom_, backend))
      return;
    std::optional<Origin> origin = origin_of(judge_, program, symptom_, backend);
    if (!origin) return;
    // What torch does not promise may still break what it does, and that must not pass for low.
    if (origin->failure.severity == Severity::low && state_.failure.severity != Severity::low) {
      cause_ = std::move(origin);
      return;
    }
    state_.program = std::move(origin->program);
    state_.failure = std::move(origin->failure);
    symptom_ = symptom_of(state_.failure);
  }

  // A wrong result is low after an overflow or a signed zero, which may be only the data's doing.
  void try_harmless_data(const Backend& backend) {
    Failure more_severe = state_.failure;
    if (!is_wrong_data(more_severe) || more_severe.severity != Severity::low ||
        more_severe.best_effort)
      return;
    more_severe.severity = Severity::high;
    for (const std::uint8_t bits : {0, 1}) {
      Program program = with_small_bits(state_.program, bits);
      std::optional<Failure> failure = judge_.shows(program, backend, symptom_of(more_severe));
      if (!failure || failure->best_effort) continue;
      state_.program = std::move(program);
      state_.failure = std::move(*failure);
      symptom_ = symptom_of(state_.failure);
      worst_ = Severity::high;
      return;
    }
  }

  // In a user's backend, the op that stands in for another may have a fault of its own. It may take
  // over only if the fault is not about any one op: it needs ops together, or strikes all sorts.
  bool may_stand_in(const Program& candidate, const Backend& backend) {
    const Program& program = state_.program;
    if (state_.stage != Stage::backend || !brings_in_an_op(candidate, program) ||
        !judge_.shows(candidate, backend, symptom_))
      return true;
    if (program.ops.size() > 1) return !fails_op_by_op(judge_, candidate, symptom_, backend);
    std::set<std::string> struck;
    for (const Program& other : simplify_ops(program)) {
      if (!brings_in_an_op(other, program)) continue;
      const std::optional<Failure> failure = judge_.shows(other, backend, symptom_);
      if (failure && failure->kind == state_.failure.kind) struck.insert(other.ops.front().schema);
    }
    return struck.size() > 1;
  }

  // An op often has other code for integers than for floats, and another bug in each.
  bool keeps_its_dtypes(const Program& candidate) const {
    return !options_.identifies || candidate.ops != state_.program.ops ||
           main_category(candidate) == main_category(state_.program);
  }

  // Most errors come before any kernel runs, and then no candidate need wait for one to be built.
  RunOptions cheapest_options(const Backend& backend) {
    RunOptions dry = backend;
    dry.is_dry = backend == Backend::inductor && state_.failure.kind == Kind::compile_error;
    return dry.is_dry && judge_.shows(state_.program, dry, symptom_) ? dry
                                                                     : hurried_if_it_hangs(backend);
  }

  // Returns false for a duplicate.
  bool reduce(const Backend& backend) {
    if (!options_.reduce) return true;
    const auto run = [&](std::span<const Pass> passes, Clock::time_point deadline) {
      const RunOptions run_options = cheapest_options(backend);
      Reducer(
          state_.program,
          [&](const Program& candidate) {
            return keeps_its_dtypes(candidate) && may_stand_in(candidate, backend) &&
                   fails(candidate, run_options);
          },
          target_.width(),
          [&](std::span<const Program> next) { judge_.prepare(next, run_options); })
          .run(passes, deadline);
    };
    run(narrowing_passes(), deadline_);
    run(shortening_passes(), deadline_);
    if (options_.identifies) try_harmless_data(backend);
    trace_origin(backend);
    run(canonicalizing_passes(), deadline_);
    if (options_.is_duplicate(state_.program, state_.failure)) {
      state_.result = Triage::Result::duplicate;
      return false;
    }
    run(polishing_passes(), std::min(deadline_, options_.polish_until));
    // With the rest of the program gone, an earlier stage may turn out to be at fault.
    assign_blame(backend);
    return true;
  }

  Judge& judge_;
  Target& target_;
  std::string symptom_;
  const TriageOptions& options_;
  Backend original_;
  Clock::time_point deadline_;
  Triage state_;
  Severity worst_ = Severity::high;  // of all the failures of state_.program
  std::optional<Origin> cause_;      // what the failure follows from, if that is a lesser one
};

}  // namespace

Triage triage(Judge& judge, const std::vector<Program>& programs, const std::string& symptom,
              const TriageOptions& options) {
  return HitTriage(judge, symptom, options).run(programs);
}

}  // namespace viewfuzz

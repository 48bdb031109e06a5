#include "triage/triage.h"

#include "ir/abilities.h"
#include "triage/blame.h"
#include "triage/judge.h"
#include "triage/reducer.h"
#include "triage/repro.h"
#include "triage/sanitizer.h"
#include "triage/signature.h"

namespace viewfuzz {
namespace {

constexpr Seconds kSanitizingTime{30};

class Investigation {
 public:
  Investigation(Target& target, const std::string& symptom, const TriageOptions& options)
      : target_(target),
        symptom_(symptom),
        options_(options),
        original_(target.environment().backend),
        deadline_(after(options.budget)) {}

  Triage run(const std::vector<Program>& programs) {
    const auto start = std::find_if(programs.begin(), programs.end(), [&](const Program& program) {
      return fails(program, original_);
    });
    if (start == programs.end()) return state_;
    // An error message is telling enough to file later hits by, without reducing them.
    if (state_.failure.kind == Kind::compile_error && !state_.failure.best_effort)
      state_.signatures.push_back(symptom_);
    const std::size_t sure_signatures = state_.signatures.size();

    const std::string cheapest = assign_blame(original_);
    if (!reduce(cheapest)) return state_;
    // What is left may rely on something that only the cheaper backend does.
    if (cheapest != original_ && !fails(Program(state_.program), original_)) {
      state_.signatures.resize(sure_signatures);
      state_.program = {};
      if (!fails(*start, original_) || !reduce(original_)) return state_;
    }

    state_.repro =
        render_repro(state_.program, state_.failure, target_.environment(), target_.timeout());
    if (target_.run_script(state_.repro).exit_code != 1) return state_;
    state_.result = Triage::Result::confirmed;
    if (is_worth_sanitizing()) add_sanitizers_report();
    return state_;
  }

 private:
  // Only kernels that Inductor wrote can be at fault for a stray access.
  bool is_worth_sanitizing() const {
    const Environment& environment = target_.environment();
    const Kind kind = state_.failure.kind;
    const bool may_stray = kind == Kind::value || kind == Kind::mutation || kind == Kind::grad ||
                           kind == Kind::crash || kind == Kind::memory;
    return may_stray && is_inductor(state_.stage) && is_cuda(environment) &&
           can_do(environment, "sanitizer") && !environment.sanitize &&
           after(kSanitizingTime) < options_.polish_until;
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
  bool fails(const Program& program, const std::string& backend) {
    std::optional<Failure> failure = find_symptom(judge(target_, program, backend), symptom_);
    // What torch owes must not slide into what it does not.
    const bool is_owed = !state_.program.ops.empty() && !state_.failure.best_effort;
    if (!failure || (is_owed && failure->best_effort)) return false;
    state_.program = program;
    state_.failure = std::move(*failure);
    return true;
  }

  std::string assign_blame(const std::string& failing) {
    Blame found = state_.failure.uncompiled ? Blame{"subclass", kUncompiled}
                                            : blame(target_, state_.program, symptom_, failing);
    state_.stage = std::move(found.stage);
    return found.backend;
  }

  bool is_new() {
    state_.signatures.push_back(signature_of(state_.program, state_.failure, state_.stage));
    if (!options_.is_known(state_.signatures.back())) return true;
    state_.result = Triage::Result::duplicate;
    return false;
  }

  // Returns false for a duplicate.
  bool reduce(const std::string& backend) {
    if (!options_.reduce) return is_new();
    Reducer reducer(state_.program, [&](const Program& candidate) {
      if (!fails(candidate, backend)) return false;
      if (backend == original_) options_.on_progress(candidate);
      return true;
    });
    reducer.run(shortening_passes(), deadline_);
    // With the rest of the program gone, an earlier stage may turn out to be at fault.
    assign_blame(backend);
    if (!is_new()) return false;
    reducer.run(canonicalizing_passes(), deadline_);
    if (!is_new()) return false;
    reducer.run(polishing_passes(), std::min(deadline_, options_.polish_until));
    return is_new();
  }

  Target& target_;
  const std::string& symptom_;
  const TriageOptions& options_;
  std::string original_;
  Clock::time_point deadline_;
  Triage state_;
};

}  // namespace

Triage triage(Target& target, const std::vector<Program>& programs, const std::string& symptom,
              const TriageOptions& options) {
  return Investigation(target, symptom, options).run(programs);
}

}  // namespace viewfuzz

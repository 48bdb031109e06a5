#include "judge/judge.h"

#include <algorithm>
#include "base/error.h"
#include "ir/json.h"
#include "judge/custom_backend.h"
#include "judge/sanitizer.h"
#include "ops/target_support.h"
#include "oracles/added_calls.h"
#include "oracles/regression.h"
#include "oracles/symptom.h"
#include "reference/interpreter.h"
#include "target/protocol.h"

namespace viewfuzz {
namespace {

// Only the worker can tell what a weight is once it has been quantized.
void take_dequantized(Program& program, const SideResult& plain) {
  for (std::size_t c = 0; c < plain.calls.size(); ++c) {
    std::vector<Buffer>& buffers = program.calls.at(c).buffers;
    for (std::size_t b = 0; b < buffers.size(); ++b) {
      if (plain.calls[c].initial.at(b).size() != buffers[b].data.size())
        throw ProtocolError("a weight dequantizes to another size");
      buffers[b].data = plain.calls[c].initial[b];
    }
  }
}

// One verdict for each program, from one request to the target.
std::vector<Verdict> judge_together(Target& target, std::span<Program> programs,
                                    const RunOptions& run_options,
                                    std::span<const std::vector<Call>> added = {}) {
  RunOptions together = run_options;
  std::vector<Verdict> verdicts(programs.size());
  std::vector<std::size_t> places;
  std::vector<Program> runnable;
  std::vector<Expectation> strict;
  for (std::size_t i = 0; i < programs.size(); ++i) {
    Program program = as_compiled(programs[i], target.environment(), run_options.backend);
    if (!added.empty()) program.calls.insert(program.calls.end(), added[i].begin(), added[i].end());
    Expectation expected = expect(program);
    if (const auto reason = why_cannot_run(target.environment(), run_options.backend, program)) {
      verdicts[i] = {Outcome::inconclusive, {}, *reason};
      continue;
    }
    const bool probes = takes_probing_calls(program) || program.compile.shapes != Shapes::fixed;
    together.compiling_calls.push_back((probes ? programs[i] : program).calls.size());
    places.push_back(i);
    runnable.push_back(std::move(program));
    strict.push_back(std::move(expected));
  }
  std::vector<Observation> seen = target.run_all(runnable, together);
  for (std::size_t i = 0; i < runnable.size(); ++i) {
    if (any_input(runnable[i], &Input::quantized)) {
      take_dequantized(runnable[i], seen[i].eager);
      strict[i] = expect(runnable[i]);
    }
    Program& program = programs[places[i]];
    Verdict& verdict = verdicts[places[i]];
    if (runnable[i].calls.size() == program.calls.size()) {
      verdict = make_verdict(runnable[i], strict[i], seen[i], run_options.backend);
    } else if (seen[i].eager.status == RunStatus::raised) {
      verdict = judge(target, program, run_options);
      continue;
    } else {
      verdict = judge_with_added_calls(runnable[i], program.calls.size(), std::move(strict[i]),
                                       seen[i], run_options.backend);
      program.calls = std::move(runnable[i].calls);
    }
    verdict.features = std::move(seen[i].features);
    verdict.markers = std::move(seen[i].markers);
    verdict.code_digest = seen[i].code_digest;
  }
  return verdicts;
}

Verdict judge_once(Target& target, Program program, const RunOptions& run_options) {
  return std::move(judge_together(target, {&program, 1}, run_options).front());
}

void add_sanitizers_view(Target& target, const Program& program, Verdict& verdict) {
  Sanitized result = sanitize(target, program);
  if (result.objection) {
    verdict.outcome = Outcome::diverge;
    verdict.failures.insert(verdict.failures.begin(), std::move(*result.objection));
  } else if (verdict.outcome == Outcome::agree && !result.problem.empty()) {
    verdict = {Outcome::inconclusive, {}, result.problem};
  }
}

bool is_machines_fault(const Verdict& verdict) {
  return verdict.is_transient && !verdict.eager_crashed;
}

}  // namespace

Verdict judge(Target& target, const Program& program, const RunOptions& run_options) {
  const Backend& backend = run_options.backend;
  try {
    // What a subclass gets wrong in eager is not the compiler's fault.
    if (any_input(program, &Input::quantized)) {
      RunOptions uncompiled = run_options;
      uncompiled.backend = Backend::uncompiled;
      Verdict verdict = judge_once(target, program, uncompiled);
      if (verdict.outcome != Outcome::agree || backend == Backend::uncompiled) return verdict;
    }
    // Nor is what an op of the user's tells it.
    if (has_user_op(program)) {
      Verdict verdict = judge_once(target, program, Backend::audited);
      if (!verdict.failures.empty() && is_op_fault(verdict.failures.front().error)) return verdict;
      if (backend == Backend::audited)
        return is_judged(verdict) ? Verdict{Outcome::agree} : verdict;
    }
    Verdict verdict = judge_once(target, program, run_options);
    const Environment& environment = target.environment();
    if (environment.sanitize && backend == environment.backend && verdict.reason.empty() &&
        run_options.eager_ops.empty() && run_options.disabled.empty())
      add_sanitizers_view(target, program, verdict);
    return verdict;
  } catch (const InvalidProgram& error) {
    return {Outcome::invalid, {}, error.what()};
  } catch (const ProtocolError& error) {
    return {Outcome::inconclusive, {}, error.what()};
  }
}

Verdict judge_firmly(Target& target, const Program& program, const RunOptions& run_options) {
  const Verdict verdict = judge(target, program, run_options);
  return verdict.is_transient ? judge(target, program, run_options) : verdict;
}

std::vector<Verdict> judge_all(Target& target, std::vector<Program>& programs,
                               const RunOptions& run_options,
                               std::span<const std::vector<Call>> added) {
  const Environment& environment = target.environment();
  if (!programs.empty() && !environment.sanitize && environment.subclass.empty() &&
      environment.with.empty()) {
    try {
      return judge_together(target, programs, run_options, added);
    } catch (const InvalidProgram&) {
      // Each is judged alone below, which tells whose fault it was.
    } catch (const ProtocolError&) {
      // Likewise.
    }
  }
  std::vector<Verdict> verdicts;
  verdicts.reserve(programs.size());
  for (const Program& program : programs) verdicts.push_back(judge(target, program, run_options));
  return verdicts;
}

const Verdict& Judge::verdict(Target& slot, const Program& program, const RunOptions& run_options) {
  const std::uint64_t key = stable_hash(cat(
      to_json(program), run_options.backend, shortcuts_ && run_options.is_dry,
      run_options.is_hurried, '|', join(run_options.eager_ops, ","), '|',
      join(run_options.disabled, ",", [](const CompilerStep& step) { return describe(step); })));
  std::unique_lock lock(mutex_);
  if (const auto found = verdicts_.find(key); found != verdicts_.end()) return found->second;
  lock.unlock();
  RunOptions taken = run_options;
  taken.shortcuts = shortcuts_;
  // Triage would take a worker that was killed for a program that passes.
  Verdict fresh = judge_firmly(slot, program, taken);
  if (is_machines_fault(fresh)) was_disturbed_ = true;
  const bool asks_baseline = against_.baseline != nullptr && fresh.outcome == Outcome::diverge;
  if (asks_baseline) keep_regressions(program, taken, fresh);
  // They are large, and only a comparison with a baseline looks at which elements they name.
  for (Failure& failure : fresh.others) failure.allowed.bounds = {};
  lock.lock();
  if (fresh.outcome != Outcome::invalid) compiles_ += asks_baseline ? 2 : 1;
  return verdicts_.emplace(key, std::move(fresh)).first->second;
}

void Judge::keep_regressions(const Program& program, RunOptions run_options, Verdict& verdict) {
  run_options.is_dry = false;  // it has to be seen to pass
  const std::lock_guard lock(baseline_mutex_);
  const Verdict there = judge_firmly(*against_.baseline, program, run_options);
  if (is_machines_fault(there)) was_disturbed_ = true;
  const bool stops = std::ranges::any_of(
      verdict.failures, [](const Failure& failure) { return stops_the_run(failure.kind); });
  verdict.failures = regressions_in(verdict, there, against_.with_more_severe);
  verdict.others = keep_the_worst(verdict.failures);
  if (!verdict.failures.empty()) return;
  const bool was_compared = !stops && is_judged(there);
  verdict.outcome = was_compared ? Outcome::agree : Outcome::inconclusive;
  if (!was_compared) verdict.reason = "the baseline does not run it either";
}

std::optional<Failure> Judge::shows(const Program& program, const RunOptions& run_options,
                                    const std::string& symptom) {
  std::optional<Failure> failure = find_symptom(verdict(program, run_options), symptom);
  if (!failure || run_options.backend != Backend::aot_eager ||
      !is_custom(target_.environment().backend))
    return failure;
  if (!enters_aot_autograd_) enters_aot_autograd_ = enters_aot_autograd(target_, program);
  return *enters_aot_autograd_ ? failure : std::nullopt;
}

bool Judge::is_cured(const Program& program, const RunOptions& run_options,
                     const std::string& symptom) {
  const Verdict& found = verdict(program, run_options);
  const auto stops_it = [](const Failure& failure) { return stops_the_run(failure.kind); };
  return is_judged(found) && !find_symptom(found, symptom) &&
         std::none_of(found.failures.begin(), found.failures.end(), stops_it);
}

int Judge::run_script(Target& side, const std::string& script) {
  const ScriptResult result = side.run_script(script);
  const Raised error{.message = result.output};
  if (result.exit_code != 0 && result.exit_code != 1 && (is_shortage(error) || is_lost_gpu(error)))
    was_disturbed_ = true;
  return result.exit_code;
}

void Judge::prepare(std::span<const Program> programs, const RunOptions& run_options) {
  target_.for_each(programs.size(), [&](Target& slot, std::size_t index) {
    verdict(slot, programs[index], run_options);
  });
}

}  // namespace viewfuzz

#include "judge/judge.h"

#include "ops/abilities.h"
#include "base/error.h"
#include "ir/json.h"
#include "reference/interpreter.h"
#include "target/protocol.h"
#include "judge/custom_backend.h"
#include "judge/sanitizer.h"
#include "triage/signature.h"

namespace viewfuzz {
namespace {

// Only the worker can tell what a weight is once it has been quantized.
void take_dequantized(Program& program, const Side& plain) {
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
std::vector<Verdict> judge_together(Target& target, std::span<const Program> programs,
                                    const Route& route) {
  std::vector<Verdict> verdicts(programs.size());
  std::vector<std::size_t> places;
  std::vector<Program> runnable;
  std::vector<Expectation> strict;
  for (std::size_t i = 0; i < programs.size(); ++i) {
    Program program = as_compiled(programs[i], target.environment(), route.backend);
    Expectation expected = expect(program);
    if (const auto reason = obstacle(target.environment(), route.backend, program)) {
      verdicts[i] = {Outcome::inconclusive, {}, *reason};
      continue;
    }
    places.push_back(i);
    runnable.push_back(std::move(program));
    strict.push_back(std::move(expected));
  }
  std::vector<Observation> seen = target.run_all(runnable, route);
  for (std::size_t i = 0; i < runnable.size(); ++i) {
    if (any_input(runnable[i], &Input::quantized)) {
      take_dequantized(runnable[i], seen[i].eager);
      strict[i] = expect(runnable[i]);
    }
    verdicts[places[i]] = reach_verdict(runnable[i], strict[i], seen[i], route.backend);
    verdicts[places[i]].features = std::move(seen[i].features);
  }
  return verdicts;
}

Verdict judge_once(Target& target, const Program& program, const Route& route) {
  return std::move(judge_together(target, {&program, 1}, route).front());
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

}  // namespace

Verdict judge(Target& target, const Program& program, const Route& route) {
  const std::string& backend = route.backend;
  try {
    // What a subclass gets wrong in eager is not the compiler's fault.
    if (any_input(program, &Input::quantized)) {
      Route uncompiled = route;
      uncompiled.backend = kUncompiled;
      Verdict verdict = judge_once(target, program, uncompiled);
      if (verdict.outcome != Outcome::agree || backend == kUncompiled) return verdict;
    }
    Verdict verdict = judge_once(target, program, route);
    const Environment& environment = target.environment();
    if (environment.sanitize && backend == environment.backend && verdict.reason.empty() &&
        route.eager_ops.empty() && route.disabled.empty())
      add_sanitizers_view(target, program, verdict);
    return verdict;
  } catch (const InvalidProgram& error) {
    return {Outcome::invalid, {}, error.what()};
  } catch (const ProtocolError& error) {
    return {Outcome::inconclusive, {}, error.what()};
  }
}

std::vector<Verdict> judge_all(Target& target, const std::vector<Program>& programs,
                               const Route& route) {
  const Environment& environment = target.environment();
  if (programs.size() > 1 && !environment.sanitize && environment.subclass.empty()) {
    try {
      return judge_together(target, programs, route);
    } catch (const InvalidProgram&) {
      // Each is judged alone below, which tells whose fault it was.
    } catch (const ProtocolError&) {
      // Likewise.
    }
  }
  std::vector<Verdict> verdicts;
  verdicts.reserve(programs.size());
  for (const Program& program : programs) verdicts.push_back(judge(target, program, route));
  return verdicts;
}

const Verdict& Judge::verdict(Target& seat, const Program& program, const Route& route) {
  const std::uint64_t key =
      stable_hash(cat(to_json(program), route.backend, shortcuts_ && route.is_dry, '|',
                      join(route.eager_ops, ","), '|', join(route.disabled, ",")));
  std::unique_lock lock(mutex_);
  if (const auto found = verdicts_.find(key); found != verdicts_.end()) return found->second;
  lock.unlock();
  Route taken = route;
  taken.shortcuts = shortcuts_;
  Verdict fresh = judge(seat, program, taken);
  // Triage would take a worker that was killed for a program that passes.
  if (fresh.is_disturbed) fresh = judge(seat, program, taken);
  fresh.others.clear();  // they are large, and triage goes by symptoms
  lock.lock();
  if (fresh.outcome != Outcome::invalid) ++compiles_;
  return verdicts_.emplace(key, std::move(fresh)).first->second;
}

std::optional<Failure> Judge::shows(const Program& program, const Route& route,
                                    const std::string& symptom) {
  std::optional<Failure> failure = find_symptom(verdict(program, route), symptom);
  if (!failure || route.backend != "aot_eager" || !has_own_backend(target_.environment()))
    return failure;
  if (!enters_aot_autograd_) enters_aot_autograd_ = enters_aot_autograd(target_, program);
  return *enters_aot_autograd_ ? failure : std::nullopt;
}

bool Judge::is_cured(const Program& program, const Route& route, const std::string& symptom) {
  const Verdict& found = verdict(program, route);
  const auto stops_it = [](const Failure& failure) { return stops_the_run(failure.kind); };
  return is_judged(found) && !find_symptom(found, symptom) &&
         std::none_of(found.failures.begin(), found.failures.end(), stops_it);
}

void Judge::prepare(std::span<const Program> programs, const Route& route) {
  target_.for_each(programs.size(),
                   [&](Target& seat, std::size_t index) { verdict(seat, programs[index], route); });
}

}  // namespace viewfuzz

#include "triage/judge.h"

#include "ir/abilities.h"
#include "ir/error.h"
#include "reference/interpreter.h"
#include "target/protocol.h"
#include "triage/sanitizer.h"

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

Verdict judge_once(Target& target, Program program, const std::string& backend) {
  program = as_compiled(std::move(program), target.environment(), backend);
  Expectation strict = expect(program);
  if (const auto reason = obstacle(target.environment(), backend, program))
    return {Outcome::inconclusive, {}, *reason};
  const Observation observation = target.run(program, backend);
  if (any_input(program, &Input::quantized)) {
    take_dequantized(program, observation.eager);
    strict = expect(program);
  }
  return reach_verdict(program, strict, observation, backend);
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

Verdict judge(Target& target, const Program& program, const std::string& backend) {
  try {
    // What a subclass gets wrong in eager is not the compiler's fault.
    if (any_input(program, &Input::quantized)) {
      Verdict verdict = judge_once(target, program, kUncompiled);
      if (verdict.outcome != Outcome::agree || backend == kUncompiled) return verdict;
    }
    Verdict verdict = judge_once(target, program, backend);
    const Environment& environment = target.environment();
    if (environment.sanitize && backend == environment.backend && verdict.reason.empty())
      add_sanitizers_view(target, program, verdict);
    return verdict;
  } catch (const InvalidProgram& error) {
    return {Outcome::invalid, {}, error.what()};
  } catch (const ProtocolError& error) {
    return {Outcome::inconclusive, {}, error.what()};
  }
}

}  // namespace viewfuzz

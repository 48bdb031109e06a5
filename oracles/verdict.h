// All the oracles' answers for one run of a program.
#pragma once

#include "oracles/oracles.h"

namespace viewfuzz {

enum class Outcome : std::uint8_t {
  agree,
  diverge,
  inconclusive,  // eager left the envelope, the backend did not run, or our harness failed
  refused,       // torch declined on purpose
  invalid,       // the program fails in the reference or in eager
};

std::string_view name_of(Outcome outcome);

struct Verdict {
  Outcome outcome = Outcome::agree;
  Failures failures;   // the worst first, and one for each kind and severity
  std::string reason;  // why the program could not be judged
  Coverage outputs;
  Coverage float_arithmetic;
};

// `strict` is the reference's answer for the program.
Verdict reach_verdict(const Program& program, const Expectation& strict,
                      const Observation& observation, const std::string& backend = "inductor");

}  // namespace viewfuzz

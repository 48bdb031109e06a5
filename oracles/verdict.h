// All the oracles' answers for one run of a program.
#pragma once

#include "oracles/oracles.h"

namespace viewfuzz {

enum class Outcome : std::uint8_t {
  agree,
  diverge,
  inconclusive,  // eager crashed or left the envelope, the backend did not run, or we failed
  refused,       // torch declined on purpose
  invalid,       // the reference or eager rejects the program
};

std::string_view name_of(Outcome outcome);

struct Verdict {
  Outcome outcome = Outcome::agree;
  Failures failures;   // the worst first, and one for each kind and severity
  std::string reason;  // why the program could not be judged
  Coverage outputs;
  Coverage float_arithmetic;
  Features features;          // as the observation has them
  bool is_transient = false;  // the reason lies with the machine, so another run may do better
  Failures others;  // of the kinds and severities that `failures` has, in other tensors or calls
  bool eager_crashed = false;  // on a valid program: a bug in torch, though not in the compiler
  Markers markers;             // these two as the observation has them
  std::uint32_t code_digest = 0;
  std::int64_t data_sets = 0;  // the calls whose results were compared
};

inline bool is_judged(const Verdict& verdict) {
  return verdict.outcome == Outcome::agree || verdict.outcome == Outcome::diverge;
}

inline Failures all_failures(const Verdict& verdict) {
  Failures all = verdict.failures;
  all.insert(all.end(), verdict.others.begin(), verdict.others.end());
  return all;
}

// The worst failure's detail, or else why there is no verdict.
inline const std::string& explain(const Verdict& verdict) {
  return verdict.failures.empty() ? verdict.reason : verdict.failures.front().detail;
}

// `strict` is the reference's answer for the program.
Verdict make_verdict(const Program& program, const Expectation& strict,
                     const Observation& observation, const Backend& backend = Backend::inductor);

// Its first step: what keeps a run from being judged, if anything does.
std::optional<Verdict> reason_not_to_judge(const Expectation& strict, const Observation& seen,
                                           bool quantized, const Backend& backend,
                                           const Workload& workload = {});

// Its last: puts the worst first, and keeps one failure of each kind and severity. Returns the
// rest.
Failures keep_the_worst(Failures& failures);

}  // namespace viewfuzz

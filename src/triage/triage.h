// From a hit to a finding: blame, reduce, recognise duplicates, and confirm in a fresh process.
#pragma once

#include <functional>

#include "base/process.h"
#include "finding/details.h"
#include "judge/judge.h"

namespace viewfuzz {

struct TriageOptions {
  bool reduce = true;
  bool trace_origin = true;  // a failure may give way to the one op's that causes it
  Seconds budget{300};       // for reducing
  Clock::time_point polish_until = Clock::time_point::max();  // and blame a step
  Clock::time_point sanitize_until = Clock::time_point::max();

  // Asked after each stage of reduction. A known signature ends the triage.
  std::function<bool(const std::string&)> is_known = [](const std::string& /*signature*/) {
    return false;
  };

  // Told of each smaller program that still fails, and of the backend that it fails under.
  std::function<void(const Program&, const Failure&, const Backend& backend)> on_progress =
      [](const Program& /*program*/, const Failure& /*failure*/, const Backend& /*backend*/) {};
};

struct Triage {
  enum class Result : std::uint8_t {
    confirmed,    // the repro script shows the bug in a fresh process
    duplicate,    // the last signature is known
    unconfirmed,  // the failure did not come back
  };
  Result result = Result::unconfirmed;
  std::vector<std::string> signatures;  // all that lead to this bug, the most exact last
  Program program;
  Failure failure;
  Stage stage = Stage::inductor;
  std::string repro;
  FindingDetails details;
  std::optional<Failure> origin;  // of low severity and of one op, if `failure` follows from it
  std::optional<Failure> hidden_alias;  // what is wrong once a write of the program is left out
};

// Starts from the first of `programs` that shows the symptom.
Triage triage(Judge& judge, const std::vector<Program>& programs, const std::string& symptom,
              const TriageOptions& options);

}  // namespace viewfuzz

// From a hit to a finding: blame, reduce, recognise duplicates, and confirm in a fresh process.
#pragma once

#include <functional>

#include "base/process.h"
#include "finding/details.h"
#include "finding/fingerprint.h"
#include "judge/judge.h"

namespace viewfuzz {

struct Triage;

struct TriageOptions {
  bool reduce = true;
  // The result is to be told from other bugs. Its fingerprint is measured, its inputs keep their
  // kind of dtype, and a failure may give way to that of the one op which causes it.
  bool identifies = true;
  Seconds budget{300};                                        // for reducing
  Clock::time_point polish_until = Clock::time_point::max();  // and blame a step
  Clock::time_point sanitize_until = Clock::time_point::max();

  // Either ends the triage. The first is asked of a program that is short but not yet polished, and
  // the second before a reduced one is confirmed.
  std::function<bool(const Program&, const Failure&)> is_duplicate =
      [](const Program& /*program*/, const Failure& /*failure*/) { return false; };
  std::function<bool(Triage&)> is_known = [](Triage& /*reduced*/) { return false; };

  // Told of each smaller program that still fails, and of the backend that it fails under.
  std::function<void(const Program&, const Failure&, const Backend& backend)> on_progress =
      [](const Program& /*program*/, const Failure& /*failure*/, const Backend& /*backend*/) {};
};

struct Triage {
  enum class Result : std::uint8_t {
    confirmed,    // the repro script shows the bug in a fresh process
    duplicate,    // as the caller has said
    unconfirmed,  // the failure did not come back
  };
  Result result = Result::unconfirmed;
  Program program;
  Failure failure;
  Stage stage = Stage::inductor;
  std::string repro;
  FindingDetails details;
  // The program's own, and then that of a wrong layout or alias which its failure follows from.
  std::vector<Witness> witnesses;
  // If `is_known` sets this, the short repro is confirmation enough, and nothing is sanitized.
  bool is_known_bug = false;
};

// Starts from the first of `programs` that shows the symptom. If the judge has a baseline, it holds
// on to the regression.
Triage triage(Judge& judge, const std::vector<Program>& programs, const std::string& symptom,
              const TriageOptions& options);

}  // namespace viewfuzz

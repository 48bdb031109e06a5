// Names for failures, which stay the same while a program is reduced.
#pragma once

#include <optional>
#include <string>

#include "oracles/verdict.h"

namespace viewfuzz {

constexpr std::size_t kLongestMessage = 90;

// The innermost frame, unless it only dispatches or checks on behalf of another.
std::string raising_frame(const Raised& error);

// A message without its numbers, addresses, paths and generated names.
std::string scrub_numbers(std::string_view message);

// The same, without its dtypes too.
std::string scrub(std::string_view message);

// What is held fixed while a program is reduced: the kind, the severity and any error. Wrong
// values, mutations, dtypes and shapes count as one kind, since one is often another's consequence.
// An as_strided that makes a failure low is left out, since it may have nothing to do with it.
std::string symptom_of(const Failure& failure);

// A symptom without its message and place, which releases change: "compile_error medium |
// KeyError".
inline std::string gist_of(const std::string& symptom) {
  return symptom.substr(0, symptom.find(':'));
}

// The verdict's failure with this symptom, if it has one.
std::optional<Failure> find_symptom(const Verdict& verdict, const std::string& symptom);

// Whether an error's message and place are enough to tell its bug by. Those of an op that the
// compiler ran are not: they say what was wrong with the operands, and not who made them so.
bool message_identifies_bug(const Failure& failure);

inline bool needs_sanitizer(const std::string& symptom) {
  return symptom.find("compute-sanitizer") != std::string::npos;
}

// What a verdict says of a bug with this symptom, perhaps in another release. A difference of low
// severity does not keep a more severe bug from passing.
TrialOutcome outcome_for(const std::string& symptom, const Verdict& verdict);

}  // namespace viewfuzz

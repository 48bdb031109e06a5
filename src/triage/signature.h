// Names for failures and for bugs, free of whatever varies between hits of one bug.
#pragma once

#include <set>
#include <string>

#include "ir/program.h"
#include "oracles/verdict.h"

namespace viewfuzz {

// A message without its numbers, addresses, paths, dtypes and generated names.
std::string scrub(std::string_view message);

// What is held fixed while a program is reduced: the kind, the severity and any error. Wrong
// values, mutations, dtypes and shapes count as one kind, since one is often another's consequence.
// An as_strided that makes a failure low is left out, since it may have nothing to do with it.
std::string symptom_of(const Failure& failure);

// The verdict's failure with this symptom, if it has one.
std::optional<Failure> find_symptom(const Verdict& verdict, const std::string& symptom);

// Whether an error's message and place are enough to tell its bug by. Those of an op that the
// compiler ran are not: they say what was wrong with the operands, and not who made them so.
bool is_telling(const Failure& failure);

inline bool needs_sanitizer(const std::string& symptom) {
  return symptom.find("compute-sanitizer") != std::string::npos;
}

// What a verdict says of a bug with this symptom, perhaps in another release: "fails", "fails
// differently", "passes" or "not judged". A difference of low severity is left over from no other
// bug.
std::string outcome_for(const std::string& symptom, const Verdict& verdict);

using Traits = std::set<std::string>;

// How the program is compiled and called, where that is not the plainest way.
Traits ways_of(const Program& program);

// Additions and plain views are what other ops are reduced to, so they say nothing about a bug.
bool is_plain(const Op& op);

// Every trait that reducing the program could leave.
Traits features_of(const Program& program);

// What sets a program apart, for this kind of failure: the roles of its ops and the oddities of its
// inputs, without those that any program might have.
Traits traits_of(const Program& program, const Failure& failure);

// Identifies a bug, given a reduced program.
std::string signature_of(const Program& program, const Failure& failure, std::string_view stage);

// The parts of a signature.
struct Pattern {
  std::string what;
  std::string stage;
  Traits traits;
};

// Empty for a signature that names no traits, such as an error's message.
std::optional<Pattern> pattern_of(const std::string& signature);

// Whether a hit with this symptom and these features could reduce to the pattern.
bool could_be(const Pattern& pattern, const std::string& symptom, const Traits& features);

// One line that says what goes wrong, for a list.
std::string title_of(const Program& program, const Failure& failure);

}  // namespace viewfuzz

// Names for failures and for bugs, free of whatever varies between hits of one bug.
#pragma once

#include <set>
#include <string>

#include "ir/program.h"
#include "oracles/verdict.h"

namespace viewfuzz {

// A message without its numbers, addresses, paths, dtypes and generated names.
std::string scrub(std::string_view message);

// What is held fixed while a program is reduced: the kind, the severity and any error. Wrong values
// and wrong mutations count as one kind, since each is often the other's consequence.
std::string symptom_of(const Failure& failure);

// Whether the symptom alone identifies the bug, so that a hit can be filed without reducing it.
inline bool symptom_is_signature(const Failure& failure) {
  return failure.kind == Kind::compile_error;
}

// The verdict's failure with this symptom, if it has one.
std::optional<Failure> find_symptom(const Verdict& verdict, const std::string& symptom);

// The roles of a program's ops and the oddities of its inputs, apart from those that any program
// might have: plain views, `+ 1`, and dense inputs.
std::set<std::string> traits_of(const Program& program);

// Identifies a bug, given a reduced program.
std::string signature_of(const Program& program, const Failure& failure, std::string_view stage);

// One line that says what goes wrong, for a list.
std::string title_of(const Program& program, const Failure& failure);

}  // namespace viewfuzz

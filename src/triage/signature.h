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

using Traits = std::set<std::string>;

// What sets a program apart, for this kind of failure: the roles of its ops and the oddities of its
// inputs, without those that any program might have.
Traits traits_of(const Program& program, const Failure& failure);

// Identifies a bug, given a reduced program.
std::string signature_of(const Program& program, const Failure& failure, std::string_view stage);

// One line that says what goes wrong, for a list.
std::string title_of(const Program& program, const Failure& failure);

}  // namespace viewfuzz

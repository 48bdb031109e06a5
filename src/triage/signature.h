// Names for bugs, free of whatever varies between hits of one.
#pragma once

#include <set>
#include <string>

#include "ir/compile_traits.h"
#include "ir/compiler.h"
#include "ir/program.h"
#include "oracles/symptom.h"

namespace viewfuzz {

// The program's switches that only lay a bug of this stage bare: those that turn something off, and
// all of them before Inductor.
Traits irrelevant_switches(const Program& program, Stage stage);

bool has_write(const Program& program);

// In an output, or in an input after the call.
bool is_wrong_data(const Failure& failure);

// Additions and plain views are what other ops are reduced to, so they say nothing about a bug.
bool is_plain(const Op& op);

// Every trait that reducing the program could leave.
Traits features_of(const Program& program);

// What sets a program apart, for this kind of failure: the roles of its ops and the oddities of its
// inputs, without those that any program might have.
Traits traits_of(const Program& program, const Failure& failure);

// The first part of a signature: what goes wrong.
std::string what_of(const Failure& failure);

// Identifies a bug, given a reduced program.
std::string signature_of(const Program& program, const Failure& failure, Stage stage);

// The parts of a signature.
struct Pattern {
  std::string what;
  Stage stage = Stage::inductor;
  Traits traits;
};

// Empty for a signature that names no traits, such as an error's message.
std::optional<Pattern> pattern_of(const std::string& signature);

// Whether a hit with this symptom and these features could reduce to the pattern.
bool could_be(const Pattern& pattern, const std::string& symptom, const Traits& features);

}  // namespace viewfuzz

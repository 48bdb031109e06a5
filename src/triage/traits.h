// What can be told of a program and its failure without running anything.
#pragma once

#include <string>

#include "finding/fingerprint.h"
#include "oracles/symptom.h"

namespace viewfuzz {

// In an output, or in an input after the call.
bool is_wrong_data(const Failure& failure);

// The op's role, with its mode if it has one: "scatter", "div floor".
std::string trait_of(const Op& op);

// The traits of the ops that are not plain, and "write". If all are plain, their names, since
// that is all there is to go by.
Traits ops_of(const Program& program, Stage stage);

// The compile options that bear on this stage, whether inputs share a storage, and what changes
// from call to call.
Traits needs_of(const Program& program, Stage stage);

// Both together.
Traits traits_of(const Program& program, Stage stage);

// Before the name of a module that a program imports.
inline constexpr const char* kNeedsModule = "with ";

// Whether the trait is such. Forms of Python may begin alike, as "with a mode" does.
bool names_a_module(const std::string& trait);

// Every trait that reducing the program could leave, and the modules that it needs.
Traits features_of(const Program& program);

// That of the first float or complex input, or else of the first. Indices and masks come later.
Category main_category(const Program& program);

// What goes wrong: more exact than a symptom for a result, and less so for an error.
std::string effect_of(const Failure& failure);

// The ops of a program that returns nothing but views of a pointwise result, if their strides are
// wrong or their aliasing is lost. Leaving out any such view's lowering has that result stored, and
// so cures it whatever the cause.
inline constexpr const char* kViewsOfATemporary = "views of a temporary";

// Whether the bug needs Python, and no op in particular.
inline bool is_in_python_alone(const Fingerprint& bug) { return bug.ops.empty(); }

// What a program must have to run into the bug of this witness.
Traits traits_of(const Program& witness, const Fingerprint& bug);

// The same by its fingerprint, if one is on record, and otherwise by the stage.
inline Traits traits_of(const Program& witness, const std::optional<Fingerprint>& recorded,
                        Stage stage) {
  return recorded ? traits_of(witness, *recorded) : traits_of(witness, stage);
}

// Without the parts that take experiments.
Fingerprint unmeasured_fingerprint(const Program& program, const Failure& failure, Stage stage);

}  // namespace viewfuzz

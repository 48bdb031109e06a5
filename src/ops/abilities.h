// What a target can run. The worker probes its torch and lists what is missing in
// Environment::lacks: the abilities in runtime/probes.py, and keys of Inductor's config.
#pragma once

#include <optional>

#include "ir/environment.h"
#include "ir/program.h"
#include "ir/switches.h"

namespace viewfuzz {

// An op's table entry may name an ability that it needs.
bool can_do(const Environment& environment, std::string_view ability);

bool can_use(const Environment& environment, DType dtype);

// Whether the switch exists in this torch, and matters on this device and backend.
bool can_use(const Environment& environment, const Switch& entry);

// The program without the switches that mean nothing to this device and backend.
Program as_compiled(Program program, const Environment& environment, const Backend& backend);

// Why this backend of the target cannot be held to the program, if it cannot.
std::optional<std::string> why_cannot_run(const Environment& environment, const Backend& backend,
                                          const Program& program);

// A package has no guards, and export sees neither aliasing nor lazy bits in its inputs.
bool suits_export(const Program& program);

}  // namespace viewfuzz

// Which ops, dtypes, switches and programs the torch under test supports. The worker probes it at
// startup, and lists what is missing in Environment::lacks: capabilities that src/runtime/probes.py
// names, and keys of Inductor's config.
#pragma once

#include <optional>

#include "ir/environment.h"
#include "ir/program.h"
#include "ir/switches.h"

namespace viewfuzz {

// Whether the target has a capability, such as the one in an op's `needs`. True for an empty name.
bool can_do(const Environment& environment, std::string_view capability);

bool can_use(const Environment& environment, DType dtype);

// Whether the switch exists in this torch, and matters on this device and backend.
bool can_use(const Environment& environment, const Switch& entry);

// The program without the switches that mean nothing to this device and backend.
Program as_compiled(Program program, const Environment& environment, const Backend& backend);

// Why the program cannot be tested with this backend, or nothing if it can.
std::optional<std::string> why_cannot_run(const Environment& environment, const Backend& backend,
                                          const Program& program);

// Whether AOTInductor can be tested with the program. An exported package has no guards, and
// torch.export sees neither aliasing nor conj and neg bits in its inputs.
bool suits_export(const Program& program);

}  // namespace viewfuzz

// Keeps code that we have edited from changing the user's files. The kernel enforces it.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

namespace viewfuzz {

// Why this kernel cannot, if it cannot.
std::optional<std::string> why_no_sandbox();

// Runs the task in a thread of its own, and waits. Neither that thread nor any thread or process
// that it starts can change a file outside `scratch`, which is their TMPDIR. No other thread may
// run meanwhile. Throws what the task throws, or UserError.
void run_in_sandbox(const std::filesystem::path& scratch, const std::function<void()>& task);

}  // namespace viewfuzz

// How many lanes the host's memory holds.
#pragma once

#include <cstdint>
#include <filesystem>

namespace viewfuzz {

// The least of what Linux calls available and of the container's limit, by the files under `root`.
// It is the greatest number if neither is known.
std::uint64_t available_host_bytes(const std::filesystem::path& root = "/");

// At most `wanted`, and at least one. With a baseline, a lane has two workers.
int lanes_that_fit(std::uint64_t bytes, int wanted, bool on_gpu, int workers_each);

}  // namespace viewfuzz

#pragma once

#include <filesystem>

namespace viewfuzz {

std::filesystem::path source_root();
std::filesystem::path viewfuzz_binary();

}  // namespace viewfuzz

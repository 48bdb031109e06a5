#include "tests/support/paths.h"

namespace viewfuzz {

std::filesystem::path source_root() { return SOURCE_ROOT; }
std::filesystem::path viewfuzz_binary() { return BINARY; }

}  // namespace viewfuzz

// Allocates memory between guard pages, so that an out-of-bounds access crashes every time. On the
// usual heap it would often go unnoticed. Not thread-safe: it is for the child of isolated.h.
#pragma once

#include <cstddef>

namespace viewfuzz {

// Aligned as LibTorch requires. Null if the system has no more mappings to give.
void* allocate_guarded(std::size_t bytes);

// Aborts if the bytes around the block have changed. Returns false, and frees nothing, for a block
// that did not come from allocate_guarded().
bool free_guarded(void* block);

}  // namespace viewfuzz

// Memory for tensors that makes a stray access crash, where the usual heap would let it pass by
// luck. It is for the child process of isolation.h, which has one thread.
#pragma once

#include <cstddef>

namespace viewfuzz {

// Aligned as LibTorch wants it. Null if the system has no more mappings to give.
void* allocate_fenced(std::size_t bytes);

// Aborts if the bytes around the block have changed. Returns false for a block from elsewhere.
bool free_fenced(void* block);

}  // namespace viewfuzz

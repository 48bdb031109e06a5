// The Inductor settings that a program may be compiled with. Programs name them as we do, so a file
// can set nothing else, and keeps its meaning when torch renames one.
#pragma once

#include <span>
#include <string_view>
#include <utility>
#include <vector>

namespace viewfuzz {

struct Switch {
  std::string_view name;
  // Keys of torch._inductor.config, with Python literals. A torch that lacks a key lacks the
  // switch.
  std::vector<std::pair<std::string_view, std::string_view>> settings;
  std::string_view device;  // the only one that it matters on, if any
  bool is_mode = false;     // too slow to pick at random; profiles ask for it by name
};

inline constexpr std::string_view kMaxAutotune = "max-autotune";
inline constexpr std::string_view kCudaGraphs = "cuda-graphs";
inline constexpr std::string_view kRoundCasts = "emulate-precision-casts";

std::span<const Switch> switches();

// Throws InvalidProgram, naming the choices.
const Switch& switch_named(std::string_view name);

}  // namespace viewfuzz

// The settings that a program may be compiled with. Programs name switches as we do, so a file
// keeps its meaning when torch renames one.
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
  std::string_view device;    // the only one that it matters on, if any
  bool is_mode = false;       // never picked at random; asked for by name
  std::string_view disables;  // the part of Inductor to blame if this switch makes a bug vanish
  std::string_view needs;     // an ability that it takes, besides the keys
  bool has_own_code = false;  // it turns on a small part of Inductor that nothing else runs
  bool is_retired = false;    // stored programs may name it, and new ones never do
};

inline constexpr std::string_view kMaxAutotune = "max-autotune";
inline constexpr std::string_view kCudaGraphs = "cuda-graphs";
inline constexpr std::string_view kFreezing = "freezing";
inline constexpr std::string_view kMemoryPlanning = "memory-planning";
inline constexpr std::string_view kRoundCasts = "emulate-precision-casts";

std::span<const Switch> switches();

// Throws InvalidProgram, naming the choices.
const Switch& switch_named(std::string_view name);

// A key as Python. One that torch has renamed is spelled as the torch that runs it prefers.
std::string spell_key(std::string_view key);

// Any other setting is a key of Inductor's, Dynamo's or functorch's config, and a Python literal
// that can name neither code nor a file: a number, a bool, None, or words in capitals.
bool is_setting(const std::string& key, const std::string& value);
void check_setting(const std::string& key, const std::string& value);  // throws InvalidProgram

}  // namespace viewfuzz

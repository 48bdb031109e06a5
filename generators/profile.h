// A profile focuses a campaign, by the weights of op families, motifs and compile options.
#pragma once

#include <array>
#include <span>
#include <string_view>

#include "ops/op_table.h"

namespace viewfuzz {

// The share of programs that get each feature. The defaults are low for those that compile slowly.
struct Shares {
  double complex = 0.25;      // complex dtypes
  double storage_only = 0.1;  // float8 and the wide unsigned dtypes
  double models = 0.25;       // the families and motifs of models
  double motif = 0.38;
  double large = 0.012;  // tensors that split a reduction or span many GPU blocks
  double backward = 0.13;
  double dynamic = 0.08;
  double changing_inputs = 0.06;  // a call with other aliasing, layouts or requires_grad
  double graph_break = 0.04;
  double switches = 0.1;
  double cuda_graphs = 0.02;
  double max_autotune = 0.02;  // of those with a matrix product
  double disk_cache = 0.005;
  double python = 0;  // few ops, with Python around them
};

// How large the tensors of a profile's programs are when they run.
enum class Scale : std::uint8_t {
  small,
  real,  // up to 2^24 elements
  huge,  // over 2^31, on a GPU
};

struct Profile {
  std::string_view name;
  std::array<double, kFamilies> families;  // in the order of Family
  Shares shares;
  std::vector<std::string_view> motifs;  // empty for all
  Scale scale = Scale::small;
};

// The first is the default.
std::span<const Profile> profiles();

// Throws UserError, naming the choices.
const Profile& profile_named(std::string_view name);

}  // namespace viewfuzz

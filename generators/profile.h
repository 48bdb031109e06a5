// Profiles aim a campaign by weighing the op families.
#pragma once

#include <array>
#include <span>
#include <string_view>

#include "ir/op_table.h"

namespace viewfuzz {

struct Profile {
  std::string_view name;
  std::array<double, kFamilies> families;  // in the order of Family
  double complex_share;                    // of the programs that have complex dtypes
};

// The first is the default.
std::span<const Profile> profiles();

// Throws UserError, naming the choices.
const Profile& profile_named(std::string_view name);

}  // namespace viewfuzz

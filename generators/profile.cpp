#include "generators/profile.h"

#include "ir/error.h"

namespace viewfuzz {
namespace {

// The weights: bitcast, complex, view, write, arithmetic, copy.
constexpr std::array<Profile, 5> kProfiles{{
    {"default", {1.3, 2.0, 2.6, 2.0, 3.4, 0.8}, 0.25},
    {"bitcast", {5.0, 1.0, 2.0, 2.0, 2.5, 0.5}, 0.10},
    {"complex", {0.7, 4.0, 2.0, 1.5, 2.5, 0.5}, 1.00},
    {"alias", {1.0, 1.0, 4.0, 3.5, 1.5, 2.5}, 0.15},
    {"arithmetic", {0.3, 0.5, 1.0, 0.7, 8.0, 0.2}, 0.10},
}};

}  // namespace

std::span<const Profile> profiles() { return kProfiles; }

const Profile& profile_named(std::string_view name) {
  for (const Profile& profile : kProfiles) {
    if (profile.name == name) return profile;
  }
  throw UserError(cat("there is no profile \"", one_line(name), "\". Choose from: ",
                      join(kProfiles, ", ", [](const Profile& profile) { return profile.name; })));
}

}  // namespace viewfuzz

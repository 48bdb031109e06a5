#include "generators/profile.h"

#include "base/error.h"

namespace viewfuzz {
namespace {

// The weights: bitcast, complex, view, write, arithmetic, copy, index, product; and for a program
// with models' ops: activation, softmax, norm, attention, convolution, loss, order.
constexpr std::array<double, kFamilies> kDefaultWeights{1.3, 2.0, 2.6, 2.0, 3.6, 0.8, 0.7, 0.25,
                                                        3.0, 1.2, 2.0, 0.5, 2.0, 1.2, 1.2};

// One family of models' ops, among views, writes and arithmetic.
Profile focused_on(std::string_view name, Family family, std::vector<std::string_view> motifs) {
  Profile profile{name,
                  {0.3, 0, 1.5, 1.0, 1.5, 0.3, 0.2, 0.1},
                  {.complex = 0,
                   .storage_only = 0,
                   .models = 1,
                   .motif = motifs.empty() ? 0 : 0.3,
                   .backward = 0.35},
                  std::move(motifs)};
  profile.families.at(static_cast<std::size_t>(family)) = 5;
  return profile;
}

Profile at_scale(std::string_view name, Scale scale) {
  return {name,
          {0.4, 0, 2.5, 1.2, 4.0, 0.6, 0.1, 0.2, 0.4, 0.6, 0.8, 0, 0, 0.1, 0.1},
          {.complex = 0,
           .storage_only = 0,
           .models = 1,
           .motif = scale == Scale::huge ? 0 : 0.3,
           .large = 0,
           .backward = scale == Scale::huge ? 0 : 0.15,
           .dynamic = 0.15,
           .changing_inputs = 0,
           .cuda_graphs = 0,
           .max_autotune = 0,
           .disk_cache = 0},
          {"statistics", "loss", "optimizer step", "attention by hand", "transformer block",
           "late write"},
          scale};
}

// Static shapes, the default mode and no backward pass.
Shares forward_only(Shares shares) {
  return {shares.complex,
          shares.storage_only,
          shares.models,
          shares.motif,
          shares.large,
          0,
          0,
          0,
          0,
          0,
          0,
          0,
          0};
}

}  // namespace

std::span<const Profile> profiles() {
  static const std::vector<Profile> all{
      {"default", kDefaultWeights, {.python = 0.3}},
      {"forward", kDefaultWeights, forward_only({})},
      {"bitcast",
       {5.0, 1.0, 2.0, 2.0, 2.5, 0.5, 0.3, 0.1},
       {.complex = 0.1, .storage_only = 0.25, .backward = 0},
       {"packed weight", "rowwise"}},
      {"complex", {0.7, 4.0, 2.0, 1.5, 2.5, 0.5, 0.3, 0.1}, {.complex = 1}, {"rotary"}},
      {"alias",
       {1.0, 1.0, 4.0, 3.5, 1.5, 2.5, 1.5, 0.1},
       {.complex = 0.15, .changing_inputs = 0.25},
       {"cache update", "padded buffer", "late write", "self-assignment", "sibling views"}},
      {"arithmetic",
       {0.3, 0.5, 1.0, 0.7, 8.0, 0.2, 0.4, 0.6},
       forward_only({.complex = 0.1, .motif = 0.2}),
       {"corners", "packed weight", "float8 blocks"}},
      {"quant",
       {2.5, 0.0, 2.0, 1.5, 3.0, 0.5, 0.3, 0.3},
       {.complex = 0, .storage_only = 0.3, .motif = 1, .backward = 0.03},
       {"packed weight", "rowwise", "int8 matmul", "dequantizing matmul", "float8 blocks",
        "float8 matmul"}},
      {"matmul",
       {0.5, 0.3, 2.0, 1.0, 3.0, 0.5, 0.3, 4.0},
       {.complex = 0.05, .motif = 0.7, .max_autotune = 0.6},
       {"int8 matmul", "dequantizing matmul", "float8 matmul", "rotary"}},
      {"backward", kDefaultWeights, {.backward = 1}},
      {"dynamic", kDefaultWeights, {.dynamic = 1}},
      {"large", kDefaultWeights, {.motif = 0, .large = 1}},
      {"cache",
       kDefaultWeights,
       {.backward = 0, .changing_inputs = 0.6, .cuda_graphs = 0, .disk_cache = 1}},
      {"models",
       kDefaultWeights,
       {.complex = 0.05, .storage_only = 0.02, .models = 1, .backward = 0.25}},
      focused_on("activations", Family::activation, {}),
      focused_on("softmax", Family::softmax, {"tempered softmax", "expert routing"}),
      focused_on("norms", Family::norm, {"transformer block", "convolution block"}),
      {"attention",
       focused_on("", Family::attention, {}).families,
       {.complex = 0, .storage_only = 0, .models = 1, .motif = 0.75, .backward = 0.2},
       {"attention by hand", "attention in training", "grouped attention", "transformer block"}},
      focused_on("convolution", Family::convolution, {"convolution block", "frozen layers"}),
      focused_on("losses", Family::loss, {}),
      focused_on("sorting", Family::order, {"expert routing"}),
      {"python", kDefaultWeights, {.python = 1}},
      {"opinfo", kDefaultWeights, {.models = 0, .motif = 1, .backward = 0}, {"sampled ops"}},
      at_scale("real-sizes", Scale::real),
      at_scale("huge", Scale::huge),
  };
  return all;
}

const Profile& profile_named(std::string_view name) {
  for (const Profile& profile : profiles()) {
    if (profile.name == name) return profile;
  }
  throw UserError(cat("there is no profile \"", one_line(name), "\". Choose from: ",
                      join(profiles(), ", ", [](const Profile& profile) { return profile.name; })));
}

}  // namespace viewfuzz

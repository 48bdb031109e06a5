#include "generators/generator.h"

#include <algorithm>

#include "generators/motif.h"
#include "generators/no_ops.h"
#include "generators/shards.h"
#include "generators/variations.h"
#include "ir/abilities.h"
#include "ir/error.h"

namespace viewfuzz {
namespace {

constexpr int kAttemptsPerOp = 12;
constexpr int kAttemptsPerWish = 25;
constexpr int kMostAttempts = 1000;
constexpr std::size_t kCallsToReplay = 3;  // a CUDA graph is warmed up, recorded and then replayed

// What a program should have. It is kept over many attempts, so that what is hard to get does not
// become rare.
struct Wish {
  Compile compile;
  const Motif* motif = nullptr;
  bool backward = false;
  bool large = false;
};

const Motif* random_motif(Random& random, const Profile& profile) {
  std::vector<double> weights;
  for (const Motif& motif : motifs()) {
    const bool listed = profile.motifs.empty() ||
                        std::count(profile.motifs.begin(), profile.motifs.end(), motif.name) > 0;
    weights.push_back(listed && (motif.differentiable || profile.shares.backward < 1) ? motif.weight
                                                                                      : 0);
  }
  const std::size_t index = random.weighted(weights);
  return index < weights.size() ? &motifs()[index] : nullptr;
}

Wish random_wish(Random& random, const Aim& aim) {
  const Shares& shares = aim.profile.shares;
  const bool exported = aim.target.backend == "aoti";
  Wish wish;
  if (random.chance(shares.motif)) wish.motif = random_motif(random, aim.profile);
  // Layers that can be trained often are.
  const double trained = wish.motif == nullptr ? 1 : wish.motif->differentiable ? 5 : 0;
  wish.backward = random.chance(shares.backward * trained) && !exported;
  wish.large = random.chance(shares.large) && wish.motif == nullptr;
  if (random.chance(shares.dynamic) && !exported)
    wish.compile.shapes = random.chance(0.7) ? Shapes::dynamic : Shapes::automatic;
  wish.compile.disk_cache = random.chance(shares.disk_cache) && !wish.backward &&
                            aim.target.backend == "inductor" && can_do(aim.target, "disk_cache");
  std::vector<double> weights;
  for (const Switch& entry : switches())
    weights.push_back(!entry.is_mode && can_use(aim.target, entry) ? 1 : 0);
  for (int count = random.chance(shares.switches) ? random.one_of({1, 1, 2}) : 0; count > 0;
       --count) {
    if (const std::size_t index = random.weighted(weights); index < weights.size())
      wish.compile.switches.emplace(switches()[index].name);
  }
  return wish;
}

// Swarm testing: each program gets its own few dtypes and ops. Rare combinations are then far more
// likely than when everything is always on offer.
struct Mix {
  std::vector<double> dtypes;
  std::array<double, kFamilies> families{};
  std::array<std::vector<double>, kFamilies> ops;  // weights over the whole table, by family
};

Mix random_mix(Random& random, const Aim& aim, bool backward) {
  Mix mix;
  const bool with_complex = random.chance(aim.profile.shares.complex);
  const bool with_storage_only = random.chance(aim.profile.shares.storage_only);
  for (const DTypeInfo& entry : all_dtypes()) {
    double weight = random.chance(0.35) ? 1 : 0.03;
    if (is_bool(entry.dtype)) weight /= 2;
    if (entry.dtype == DType::float32) weight += with_complex ? 1 : 0.3;
    if (is_complex(entry.dtype)) weight = with_complex ? weight + 0.7 : 0;
    if (is_storage_only(entry.dtype) && !with_storage_only) weight = 0;
    if (backward && is_integral(entry.dtype)) weight /= 10;
    mix.dtypes.push_back(aim.allows(entry.dtype) ? weight : 0);
  }
  for (std::size_t family = 0; family < kFamilies; ++family) {
    mix.families[family] = aim.profile.families[family] * random.one_of({0.2, 1.0, 1.0, 2.0});
    mix.ops[family].resize(op_table().size());
  }
  if (!with_complex) mix.families[static_cast<std::size_t>(Family::complex)] = 0;
  if (backward) mix.families[static_cast<std::size_t>(Family::bitcast)] /= 5;
  for (std::size_t i = 0; i < op_table().size(); ++i) {
    const OpInfo& entry = op_table()[i];
    const double weight = entry.weight * (random.chance(0.5) ? 1 : 0.05);
    mix.ops[static_cast<std::size_t>(entry.family)][i] = aim.allows(entry) ? weight : 0;
  }
  return mix;
}

Op propose(Draw& draw, Random& random, const Mix& mix, std::size_t family,
           const std::vector<Op>& earlier) {
  if (family == static_cast<std::size_t>(Family::copy)) {
    if (random.chance(0.4)) return propose_no_op(draw);
    // The same expression twice invites the compiler to merge the two.
    if (!earlier.empty() && random.chance(0.35))
      return earlier[random.between(0, std::ssize(earlier) - 1)];
  }
  const std::size_t index = random.weighted(mix.ops[family]);
  if (index == op_table().size()) throw NoFit{};
  return {op_table()[index].schema, op_table()[index].propose(draw)};
}

Program build(Random& random, const Aim& aim, const Wish& wish) {
  const Mix mix = random_mix(random, aim, wish.backward);
  Builder builder(random, aim,
                  {mix.dtypes, wish.compile, wish.large, aim.target.backend == "aoti"});
  const auto append = [&](std::int64_t count) {
    for (; count > 0; --count) {
      // Staying with a family keeps those that are often rejected from becoming rare.
      std::size_t family = 0;
      for (int attempt = 0; attempt < kAttemptsPerOp; ++attempt) {
        if (attempt % 4 == 0) family = random.weighted(mix.families);
        if (builder.try_append(
                [&](Draw& draw) { return propose(draw, random, mix, family, builder.ops()); }))
          break;
      }
    }
  };
  if (wish.motif == nullptr) {
    append(wish.large ? random.between(2, 5) : random.between(4, wish.backward ? 10 : 14));
    return builder.finish();
  }
  append(random.one_of({0, 0, 1, 2}));
  try {
    Fragment fragment(builder, random, [&] { append(1); });
    wish.motif->write(fragment);
  } catch (const NoFit&) {
    // What there is of the motif is a program all the same.
  }
  append(random.one_of({0, 0, 1, 2, 4}));
  return builder.finish();
}

void add_ways_to_compile(Random& random, const Aim& aim, Program& program) {
  const Shares& shares = aim.profile.shares;
  const auto wants = [&](std::string_view mode, double share) {
    return random.chance(share) && can_use(aim.target, switch_named(mode));
  };
  const bool multiplies = std::any_of(program.ops.begin(), program.ops.end(), [](const Op& op) {
    return op_info(op).family == Family::product;
  });
  if (wants(kMaxAutotune, shares.max_autotune) && multiplies)
    program.compile.switches.emplace(kMaxAutotune);
  if (aim.target.backend == "aoti") return;

  if (random.chance(shares.sequence)) program = with_odd_call(random, program).value_or(program);
  if (program.compile.disk_cache) program = with_twin(random, program).value_or(program);
  if (random.chance(shares.graph_break) && program.ops.size() > 1)
    program.ops[random.between(1, std::ssize(program.ops) - 1)].graph_break = true;
  if (wants(kCudaGraphs, shares.cuda_graphs) && !program.compile.disk_cache &&
      !any_input(program, &Input::requires_grad)) {
    program.compile.switches.emplace(kCudaGraphs);
    while (program.calls.size() < kCallsToReplay) program.calls.push_back(program.calls.front());
  }
}

}  // namespace

Program generate_program(std::uint64_t seed, std::uint64_t index, const Aim& aim) {
  Random random(seed, index);
  if (!aim.target.subclass.empty()) return generate_shard_program(random, aim);
  Wish wish;
  for (int attempt = 0; attempt < kMostAttempts; ++attempt) {
    if (attempt % kAttemptsPerWish == 0) wish = random_wish(random, aim);
    std::optional<Program> program = build(random, aim, wish);
    if (program->ops.size() < 2 || program->outputs.empty()) continue;
    if (wish.backward) program = with_backward(random, *program);
    if (!program) continue;
    add_ways_to_compile(random, aim, *program);
    if (!obstacle(aim.target, aim.target.backend, *program)) return *program;
  }
  throw UserError(
      cat("the profile ", aim.profile.name,
          " makes no program from the ops and dtypes that the filters leave. Allow more of them."));
}

}  // namespace viewfuzz

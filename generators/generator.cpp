#include "generators/generator.h"

#include <algorithm>

#include "base/error.h"
#include "generators/compile_options.h"
#include "generators/mix.h"
#include "generators/motif.h"
#include "generators/shards.h"
#include "generators/variations.h"
#include "ops/abilities.h"

namespace viewfuzz {
namespace {

constexpr int kAttemptsPerWish = 25;
constexpr int kMostAttempts = 1000;
constexpr double kLikedSwitchShare = 0.7;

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

Wish random_wish(Random& random, const GeneratorOptions& generator) {
  const Shares& shares = generator.profile.shares;
  const bool exported = generator.target.backend == Backend::aoti;
  Wish wish;
  if (random.chance(shares.motif)) wish.motif = random_motif(random, generator.profile);
  // Layers that can be trained often are.
  const double trained = wish.motif == nullptr ? 1 : wish.motif->differentiable ? 5 : 0;
  wish.backward = random.chance(shares.backward * trained) && !exported;
  wish.large = random.chance(shares.large) && wish.motif == nullptr;
  if (random.chance(shares.dynamic) && !exported)
    wish.compile.shapes = random.chance(0.7) ? Shapes::dynamic : Shapes::automatic;
  wish.compile.disk_cache = draws_disk_cache(random, generator, wish.backward);
  for (int count = random.chance(shares.switches) ? random.one_of({1, 1, 2}) : 0; count > 0;
       --count)
    add_random_switch(random, generator, wish.compile);
  if (wish.motif != nullptr && !wish.motif->likes.empty() && shares.switches > 0 &&
      can_use(generator.target, switch_named(wish.motif->likes)) &&
      random.chance(kLikedSwitchShare))
    wish.compile.switches.emplace(wish.motif->likes);
  if (!generator.featured_switch.empty()) wish.compile.switches.emplace(generator.featured_switch);
  return wish;
}

Program build(Random& random, const GeneratorOptions& generator, const Wish& wish) {
  const Mix mix = random_mix(random, generator, wish.backward);
  Builder builder(
      random, generator,
      {mix.dtypes, wish.compile, wish.large, generator.target.backend == Backend::aoti});
  const auto append = [&](std::int64_t count) { append_random_ops(builder, random, mix, count); };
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

}  // namespace

Program generate_program(std::uint64_t seed, std::uint64_t index,
                         const GeneratorOptions& generator) {
  Random random(seed, index);
  if (!generator.target.subclass.empty()) return generate_shard_program(random, generator);
  Wish wish;
  for (int attempt = 0; attempt < kMostAttempts; ++attempt) {
    if (attempt % kAttemptsPerWish == 0) wish = random_wish(random, generator);
    std::optional<Program> program = build(random, generator, wish);
    if (program->ops.size() < 2 || program->outputs.empty()) continue;
    if (wish.backward) program = with_backward(random, *program);
    if (!program) continue;
    add_compile_options(random, generator, *program);
    if (!why_cannot_run(generator.target, generator.target.backend, *program)) return *program;
  }
  throw UserError(
      cat("the profile ", generator.profile.name,
          " makes no program from the ops and dtypes that the filters leave. Allow more of them."));
}

}  // namespace viewfuzz

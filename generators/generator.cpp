#include "generators/generator.h"

#include <algorithm>

#include "base/error.h"
#include "generators/arguments.h"
#include "generators/compile_options.h"
#include "generators/motif.h"
#include "generators/python.h"
#include "generators/real_sizes.h"
#include "generators/shards.h"
#include "generators/survey.h"
#include "generators/swarm.h"
#include "generators/user_programs.h"
#include "generators/variations.h"
#include "ops/target_support.h"

namespace viewfuzz {
namespace {

constexpr int kAttemptsPerSpec = 25;
constexpr int kMostAttempts = 1000;
constexpr double kPreferredSwitchShare = 0.7;
constexpr double kReducingShare = 0.8;  // of the programs with real sizes

// Of the programs with Python.
constexpr double kBriefPythonShare = 0.6;
constexpr double kPlainOpsShare = 0.6;
constexpr double kBrokenShare = 0.15;

// What the next program must have. It is kept over many attempts, so that a feature whose attempts
// often fail does not become rare.
struct ProgramSpec {
  Compile compile;
  const Motif* motif = nullptr;
  bool backward = false;
  bool large = false;
  bool models = false;
  bool python = false;
  bool is_brief = false;
};

const Motif* random_motif(Random& random, const Profile& profile, bool for_models) {
  std::vector<double> weights;
  for (const Motif& motif : motifs()) {
    const bool listed = profile.motifs.empty() ? motif.is_for_models == for_models
                                               : std::ranges::count(profile.motifs, motif.name) > 0;
    weights.push_back(listed && (motif.differentiable || profile.shares.backward < 1) ? motif.weight
                                                                                      : 0);
  }
  const std::size_t index = random.weighted(weights);
  return index < weights.size() ? &motifs()[index] : nullptr;
}

bool uses_model_ops(Random& random, const GeneratorOptions& generator) {
  if (generator.featured_op != nullptr) return is_for_models(generator.featured_op->family);
  const auto is_asked_for = [&](const OpInfo& op) {
    return is_for_models(op.family) && generator.ops.only.contains(std::string(op_name(op)));
  };
  const double share = !generator.ops.only.empty() && std::ranges::any_of(op_table(), is_asked_for)
                           ? 1
                           : generator.profile.shares.models;
  const auto& weights = generator.profile.families;
  return weights.end() !=
             std::find_if(weights.begin() + static_cast<std::size_t>(Family::activation),
                          weights.end(), [](double weight) { return weight > 0; }) &&
         random.chance(share);
}

// A custom backend sees no Python, and an exported program has none. Filters say that ops are
// wanted.
bool is_about_python(Random& random, const GeneratorOptions& generator) {
  const double share = generator.profile.shares.python;
  const Backend& backend = generator.target.backend;
  if (share == 0 || backend == Backend::aoti) return false;
  return share == 1 || (!is_custom(backend) && generator.featured_op == nullptr &&
                        generator.featured_switch.empty() && generator.ops.only.empty() &&
                        generator.dtypes.allows_all() && random.chance(share));
}

ProgramSpec random_spec(Random& random, const GeneratorOptions& generator) {
  const Shares& shares = generator.profile.shares;
  if (is_about_python(random, generator)) {
    return {.compile = {random.one_of(
                {Shapes::fixed, Shapes::automatic, Shapes::automatic, Shapes::dynamic})},
            .backward = random.chance(shares.backward),
            .python = true,
            .is_brief = generator.ops.allows_all() && generator.dtypes.allows_all() &&
                        random.chance(kBriefPythonShare)};
  }
  const bool exported = generator.target.backend == Backend::aoti;
  ProgramSpec spec;
  spec.models = uses_model_ops(random, generator);
  if (random.chance(shares.motif))
    spec.motif = random_motif(random, generator.profile, spec.models);
  // A differentiable motif gets a backward pass five times as often, and any other motif never.
  const double trained = spec.motif == nullptr ? 1 : spec.motif->differentiable ? 5 : 0;
  spec.backward = random.chance(shares.backward * trained) && !exported;
  spec.large = random.chance(shares.large) && spec.motif == nullptr;
  if (random.chance(shares.dynamic) && !exported)
    spec.compile.shapes = random.chance(0.7) ? Shapes::dynamic : Shapes::automatic;
  spec.compile.disk_cache = draws_disk_cache(random, generator, spec.backward);
  for (int count = random.chance(shares.switches) ? random.one_of({1, 1, 2}) : 0; count > 0;
       --count)
    add_random_switch(random, generator, spec.compile);
  if (spec.motif != nullptr && !spec.motif->preferred_switch.empty() && shares.switches > 0 &&
      can_use(generator.target, switch_named(spec.motif->preferred_switch)) &&
      random.chance(kPreferredSwitchShare))
    spec.compile.switches.emplace(spec.motif->preferred_switch);
  if (!generator.featured_switch.empty()) spec.compile.switches.emplace(generator.featured_switch);
  return spec;
}

// Modes leave such ops alone, and few old bugs of theirs get in the way of Python's.
void keep_plain_arithmetic(SwarmWeights& swarm, const GeneratorOptions& generator) {
  if (!generator.allows(DType::float32)) return;
  std::ranges::fill(swarm.dtypes, 0);
  swarm.dtypes[static_cast<std::size_t>(DType::float32)] = 1;
  std::ranges::fill(swarm.families, 0);
  swarm.families[static_cast<std::size_t>(Family::arithmetic)] = 1;
  swarm.families[static_cast<std::size_t>(Family::view)] = 0.2;
}

Program build(Random& random, const GeneratorOptions& generator, const ProgramSpec& spec) {
  SwarmWeights swarm = random_swarm_weights(random, generator, spec.backward, spec.models);
  if (spec.python && random.chance(kPlainOpsShare)) keep_plain_arithmetic(swarm, generator);
  Builder builder(
      random, generator,
      {swarm.dtypes, spec.compile, spec.large, generator.target.backend == Backend::aoti, false,
       spec.models && spec.motif != nullptr});
  if (!generator.surveyed_ops.empty()) {
    append_survey(random, builder, generator.surveyed_ops);
    return builder.finish();
  }
  const auto append = [&](std::int64_t count) { append_random_ops(builder, random, swarm, count); };
  if (spec.motif == nullptr && generator.profile.scale != Scale::small) {
    append(random.between(0, 2));
    if (const OpInfo* reduction = random_reduction(random, generator);
        reduction != nullptr && random.chance(kReducingShare))
      builder.try_append([&](Draw& draw) { return propose_varied(draw, random, *reduction); });
    append(random.between(1, 3));
    return builder.finish();
  }
  if (spec.motif == nullptr) {
    append(spec.python   ? random.between(2, 4)
           : spec.large  ? random.between(2, 5)
           : spec.models ? random.between(3, spec.backward ? 6 : 9)
                         : random.between(4, spec.backward ? 10 : 14));
    return builder.finish();
  }
  append(random.one_of({0, 0, 1, 2}));
  try {
    MotifWriter writer(builder, random, [&] { append(1); });
    spec.motif->write(writer);
  } catch (const NoFit&) {
    // The ops that the motif has appended so far are kept.
  }
  append(random.one_of({0, 0, 1, 2, 4}));
  return builder.finish();
}

}  // namespace

Program generate_program(std::uint64_t seed, std::uint64_t index, const GeneratorOptions& generator,
                         std::uint32_t variant) {
  Random random(seed, index);
  if (!generator.target.subclass.empty()) return generate_shard_program(random, generator);
  if (generator.target.examples) return generate_user_program(random, generator);
  if (generator.profile.scale == Scale::huge && !is_cuda(generator.target))
    throw UserError("the profile huge needs a GPU. Pass --device cuda, or take real-sizes.");
  ProgramSpec spec;
  for (int attempt = 0; attempt < kMostAttempts; ++attempt) {
    if (attempt % kAttemptsPerSpec == 0) spec = random_spec(random, generator);
    if (attempt == 0 && variant > 0) random = Random(random.bits(), variant);
    if (spec.is_brief) {
      const std::optional<Program> brief = brief_python(random, generator);
      if (brief && !why_cannot_run(generator.target, generator.target.backend, *brief))
        return *brief;
      continue;
    }
    std::optional<Program> program = build(random, generator, spec);
    if (program->ops.size() < 2 || program->outputs.empty()) continue;
    if (spec.backward) program = with_backward(random, *program);
    if (program && generator.profile.scale != Scale::small)
      program = with_real_sizes(random, generator, *program);
    if (program && spec.python) {
      if (random.chance(kBrokenShare)) random.element_of(program->ops).graph_break = true;
      program = with_python(random, generator, *program);
    }
    if (!program) continue;
    if (!spec.python) add_compile_options(random, generator, *program);
    if (!why_cannot_run(generator.target, generator.target.backend, *program)) return *program;
  }
  throw UserError(
      cat("the profile ", generator.profile.name,
          " makes no program from the ops and dtypes that the filters leave. Allow more of them."));
}

}  // namespace viewfuzz

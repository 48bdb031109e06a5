#include "campaign/program_maker.h"

#include <algorithm>

#include "campaign/libfuzzer.h"
#include "generators/generator.h"
#include "generators/mutator.h"
#include "generators/python.h"
#include "ir/phrases.h"
#include "ir/switches.h"
#include "ops/target_support.h"
#include "ops/validate.h"

namespace viewfuzz {
namespace {

// Of the featured programs, these shares get a profile, an op and a switch from a bandit.
constexpr double kProfileShare = 0.5;
constexpr double kOpShare = 0.5;
constexpr double kSwitchShare = 0.15;
constexpr double kMostAutotuned = 0.1;

// Generating a program takes a hundredth of the time of compiling it.
constexpr std::uint32_t kVariants = 6;

template <typename Choices, typename IsOpen>
Bandit bandit_over(const Choices& choices, const IsOpen& is_open) {
  std::vector<bool> open;
  open.reserve(choices.size());
  for (const auto& choice : choices) open.push_back(is_open(choice));
  return Bandit(open);
}

std::size_t promising_op(Random& random, const Bandit& ops, const Program& program) {
  std::vector<double> weights;
  weights.reserve(program.ops.size());
  for (const Op& op : program.ops) weights.push_back(ops.weight_of(place_in_table(op)));
  return std::min(random.weighted(weights), weights.size() - 1);
}

}  // namespace

std::size_t place_in_table(const Op& op) { return &op_info(op) - op_table().data(); }

ProgramMaker::ProgramMaker(std::uint64_t first_seed, GeneratorOptions options,
                           const Environment& target)
    : seed(first_seed),
      generator(std::move(options)),
      profile_bandit(bandit_over(profiles(),
                                 [&](const Profile& profile) {
                                   return profile.scale != Scale::huge && is_unrestricted() &&
                                          target.backend != Backend::aoti;
                                 })),
      op_bandit(bandit_over(
          op_table(),
          [&](const OpInfo& op) {
            return op.weight > 0 && generator.ops.allows(op_name(op)) && can_do(target, op.needs) &&
                   generator.profile.families.at(static_cast<std::size_t>(op.family)) > 0;
          })),
      switch_bandit(bandit_over(switches(), [&](const Switch& entry) {
        return generator.profile.shares.switches > 0 && !entry.is_mode && can_use(target, entry);
      })) {
  generator.target = target;
}

bool ProgramMaker::can_run(const Program& program) const {
  const Environment& target = generator.target;
  return !why_cannot_run(target, target.backend, as_compiled(program, target, target.backend));
}

Program ProgramMaker::generate(std::uint64_t stream, const GeneratorOptions& options) const {
  Program best = generate_program(seed, stream, options);
  // With Python, the variants that promise more are as much slower.
  if (!promise || has_python(best)) return best;
  double most = promise(best);
  for (std::uint32_t variant = 1; variant < kVariants; ++variant) {
    Program other = generate_program(seed, stream, options, variant);
    if (const double promised = promise(other); promised > most)
      std::tie(best, most) = std::pair(std::move(other), promised);
  }
  return best;
}

Program ProgramMaker::plain(std::uint64_t stream) const { return generate(stream, generator); }

Program ProgramMaker::with_python(std::uint64_t stream) const {
  GeneratorOptions changed = generator;
  changed.profile = profile_named("python");
  return generate(stream, changed);
}

Candidate ProgramMaker::featured(Random& random, std::int64_t index, std::uint64_t stream) {
  Candidate fresh{index};
  const auto bet = [&](Bandit& bandit, double share) {
    const auto choice = random.chance(share) ? bandit.choose(random) : std::nullopt;
    if (choice) fresh.bandit_choices.emplace_back(&bandit, *choice);
    return choice;
  };
  GeneratorOptions changed = generator;
  if (const std::optional<std::size_t> profile = bet(profile_bandit, kProfileShare)) {
    changed.profile = profiles()[*profile];
    // Templates take as long as dozens of other programs.
    changed.profile.shares.max_autotune =
        std::min(changed.profile.shares.max_autotune, kMostAutotuned);
  }
  if (const std::optional<std::size_t> op = bet(op_bandit, kOpShare))
    changed.featured_op = &op_table()[*op];
  if (const std::optional<std::size_t> entry = bet(switch_bandit, kSwitchShare))
    changed.featured_switch = switches()[*entry].name;
  fresh.program = generate(stream, changed);
  return fresh;
}

std::optional<Program> ProgramMaker::mutant(Random& random, double swept_share) const {
  std::optional<Program> child;
  libfuzzer::pick([&](std::string_view first, std::string_view second) {
    if (first.empty()) return;
    const Program parent = program_from_json(first);
    const Program mate = second.empty() ? Program{} : program_from_json(second);
    if (has_python(parent)) {
      child = with_other_python(random, generator, parent);
    } else if (has_pass_through(parent)) {
      child = with_other_samples(random, generator, parent);
    } else if (!second.empty() && !has_pass_through(mate)) {
      child = cross_over(random, generator, parent, mate);
    } else if (random.chance(swept_share)) {
      child = sweep(random, generator, parent, promising_op(random, op_bandit, parent));
    } else {
      child = mutate(random, generator, parent);
    }
  });
  return child;
}

}  // namespace viewfuzz

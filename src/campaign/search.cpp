#include "campaign/search.h"

#include <algorithm>

#include "campaign/libfuzzer.h"
#include "generators/generator.h"
#include "generators/mutator.h"
#include "ops/target_support.h"
#include "ops/validate.h"
#include "triage/signature.h"

namespace viewfuzz {

std::map<std::string, std::string> seed_files();

namespace {

// While the corpus is small, fresh programs reach more new code than mutants, and more bugs.
constexpr double kMutatedShare = 0.5;
constexpr double kEntriesForFullShare = 1000;
constexpr std::int64_t kUntriedOneIn = 3;
// Of the fresh programs, these shares get a profile, an op and a switch from a portfolio.
constexpr double kProfileShare = 0.25;
constexpr double kOpShare = 0.5;
constexpr double kSwitchShare = 0.15;
constexpr double kMostAutotuned = 0.1;

// In features. By code alone, the choices with the fewest bugs would win.
constexpr std::int64_t kWorthOfAHit = 50;

// Every other program makes some new decision, so a single one sets nothing apart.
constexpr std::int64_t kDecisionsToEnter = 4;

// A program is passed over in proportion to its risk, but never for certain.
constexpr double kAversion = 2.5;
constexpr double kMostAversion = 0.9;
constexpr int kMostDraws = 4;

// Keeps these streams of random numbers apart from those of generated programs.
constexpr std::uint64_t kStreamBits = 48;

template <typename Choices, typename IsOpen>
Bandit bandit_over(const Choices& choices, const IsOpen& is_open) {
  std::vector<bool> open;
  open.reserve(choices.size());
  for (const auto& choice : choices) open.push_back(is_open(choice));
  return Bandit(open);
}

}  // namespace

void add_shipped_seeds(Store& store) {
  for (const auto& [name, json] : seed_files())
    store.add_to_corpus(GeneratorOptions{}.name(), program_from_json(json));
}

Search::Search(const CampaignSettings& settings, Id campaign, Store& store,
               const Environment& target)
    : campaign_(campaign),
      store_(store),
      seed_(settings.seed),
      shard_(settings.shard),
      generator_(settings.generator),
      // No edit to a program with quantized weights is safe.
      is_guided_(settings.feedback && target.subclass.empty()),
      // A profile or a filter that the user chose stays as it is.
      profiles_(bandit_over(profiles(),
                            [&](const Profile& /*profile*/) {
                              return generator_.name() == GeneratorOptions{}.name() &&
                                     target.backend != Backend::aoti;
                            })),
      ops_(bandit_over(op_table(),
                       [&](const OpInfo& op) {
                         return op.weight > 0 && generator_.ops.allows(op_name(op)) &&
                                can_do(target, op.needs) &&
                                generator_.profile.families.at(
                                    static_cast<std::size_t>(op.family)) > 0;
                       })),
      switches_(bandit_over(switches(), [&](const Switch& entry) {
        return generator_.profile.shares.switches > 0 && !entry.is_mode && can_use(target, entry);
      })) {
  generator_.target = target;
}

void Search::catch_up(std::int64_t index) {
  if (!is_guided_) return;
  // Each lane starts at another index, and so picks other entries.
  libfuzzer::start(seed_ + static_cast<std::uint64_t>(index));
  for (const CorpusEntry& entry :
       store_.corpus_after(campaign_, generator_.name(), caught_up_to_)) {
    ++entries_;
    libfuzzer::add(entry.json, entry.features);
    caught_up_to_ = entry.id;
  }
  steering_.watch(store_.findings());
}

std::optional<Candidate> Search::untried_entry(std::int64_t index) {
  while (has_untried_) {
    const std::optional<CorpusEntry> entry =
        store_.claim_untried_entry(campaign_, generator_.name(), shard_);
    has_untried_ = entry.has_value();
    if (!entry) break;
    Program program = program_from_json(entry->json);
    if (!why_cannot_run(generator_.target, generator_.target.backend,
                        as_compiled(program, generator_.target, generator_.target.backend)))
      return Candidate{index, std::move(program), entry->id};
  }
  return std::nullopt;
}

Candidate Search::draw(Random& random, std::int64_t index, int attempt) {
  std::optional<Program> child;
  if (random.chance(kMutatedShare *
                    std::min(1.0, static_cast<double>(entries_) / kEntriesForFullShare))) {
    libfuzzer::pick([&](std::string_view first, std::string_view second) {
      if (first.empty()) return;
      child = second.empty() ? mutate(random, generator_, program_from_json(first))
                             : cross_over(random, generator_, program_from_json(first),
                                          program_from_json(second));
    });
  }
  if (child) return {index, std::move(*child)};
  Candidate fresh{index};
  const auto bet = [&](Bandit& bandit, double share) {
    const auto choice = random.chance(share) ? bandit.choose(random) : std::nullopt;
    if (choice) fresh.bandit_choices.emplace_back(&bandit, *choice);
    return choice;
  };
  GeneratorOptions generator = generator_;
  if (const std::optional<std::size_t> profile = bet(profiles_, kProfileShare)) {
    generator.profile = profiles()[*profile];
    // Templates take as long as dozens of other programs.
    generator.profile.shares.max_autotune =
        std::min(generator.profile.shares.max_autotune, kMostAutotuned);
  }
  if (const std::optional<std::size_t> op = bet(ops_, kOpShare))
    generator.featured_op = &op_table()[*op];
  if (const std::optional<std::size_t> entry = bet(switches_, kSwitchShare))
    generator.featured_switch = switches()[*entry].name;
  const std::uint64_t stream =
      static_cast<std::uint64_t>(index) + (static_cast<std::uint64_t>(attempt) << kStreamBits);
  fresh.program = generate_program(seed_, stream, generator);
  return fresh;
}

Candidate Search::next(std::int64_t index) {
  if (!is_guided_) return {index, generate_program(seed_, index, generator_)};
  if (index % kUntriedOneIn == kUntriedOneIn - 1) {
    if (std::optional<Candidate> entry = untried_entry(index)) return std::move(*entry);
  }
  Random random(seed_,
                static_cast<std::uint64_t>(index) + (std::uint64_t{kMostDraws} << kStreamBits));
  for (int attempt = 0;; ++attempt) {
    Candidate candidate = draw(random, index, attempt);
    if (attempt + 1 == kMostDraws ||
        !random.chance(
            std::min(kAversion * steering_.risk(features_of(candidate.program)), kMostAversion)))
      return candidate;
  }
}

void Search::learn(const Candidate& candidate, const Verdict& verdict) {
  Features code;
  Features decisions;
  for (const Feature feature : verdict.features) {
    if (seen_.insert(feature).second)
      (kind_of(feature) == kDecisionKind ? decisions : code).push_back(feature);
  }
  const std::int64_t new_code = store_.add_coverage(campaign_, code);
  const std::int64_t new_decisions = store_.add_coverage(campaign_, decisions);
  if (!is_guided_) return;
  const bool is_novel = new_code > 0 || new_decisions >= kDecisionsToEnter;
  const std::string symptom = verdict.failures.empty() ? "" : symptom_of(verdict.failures.front());
  const bool may_be_new = !symptom.empty() && verdict.failures.front().severity != Severity::low &&
                          !store_.finding_with(symptom);
  for (const auto& [bandit, choice] : candidate.bandit_choices)
    bandit->learn(choice, new_code + new_decisions + (may_be_new ? kWorthOfAHit : 0));
  if (is_judged(verdict)) steering_.learn(features_of(candidate.program), symptom);
  // The children of a program that fails would mostly fail in the same way.
  const bool is_fit = verdict.outcome == Outcome::agree;
  if (candidate.entry != 0) {
    // An entry without features is dropped, which the machine's troubles must not bring about.
    if (verdict.is_transient) return;
    store_.save_features(campaign_, candidate.entry, is_fit ? verdict.features : Features{});
  } else if (is_novel && is_fit) {
    store_.add_tried_entry(campaign_, generator_.name(), candidate.program, verdict.features);
  }
}

}  // namespace viewfuzz

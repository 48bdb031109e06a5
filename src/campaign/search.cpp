#include "campaign/search.h"

#include <algorithm>

#include "campaign/libfuzzer.h"
#include "campaign/reach_index.h"
#include "generators/data_sets.h"
#include "generators/generator.h"
#include "generators/mutator.h"
#include "generators/samples.h"
#include "generators/variations.h"
#include "ir/phrases.h"
#include "ops/target_support.h"
#include "ops/validate.h"
#include "oracles/symptom.h"
#include "reduce/edit.h"

namespace viewfuzz {

std::map<std::string, std::string> seed_files();

namespace {

// Shares of the time. Feedback starts with little of it, and gets more only where it pays.
constexpr double kPlainShare = 0.55;
constexpr double kPythonShare = 0.15;
constexpr double kFeaturedShare = 0.15;
constexpr double kMutatedShare = 0.15;
constexpr double kEntriesForFullShare = 1000;

constexpr std::int64_t kUntriedOneIn = 3;

// Of the featured programs, these shares get a profile, an op and a switch from a bandit.
constexpr double kProfileShare = 0.5;
constexpr double kOpShare = 0.5;
constexpr double kSwitchShare = 0.15;
constexpr double kMostAutotuned = 0.1;

// A hit that nothing had foretold is worth 1. By code alone, choices with few bugs would win.
constexpr double kWorthOfALowHit = 0.2;
constexpr double kFeaturesForAHit = 400;
constexpr double kMostWorthOfFeatures = 0.1;
constexpr double kForgettingOfSeconds = 0.05;

// Every other program makes some new decision, so a single one sets nothing apart.
constexpr std::int64_t kDecisionsToEnter = 4;

// A program is passed over by how far its risk is above the usual, but never for certain.
constexpr double kUsualRisk = 0.12;
constexpr double kAversion = 4;
constexpr double kMostAversion = 0.9;
constexpr std::uint64_t kMostDraws = 4;

// With a baseline, programs of these sources take turns with the others while there are any.
constexpr std::int64_t kIndexedOneIn = 2;
constexpr std::int64_t kWitnessOneIn = 6;

// With an aim.
constexpr std::int64_t kWorthOfAStep = 5000;  // in features
constexpr double kLeastMutatedShare = 0.15;
constexpr double kMostMutatedShare = 0.6;
constexpr double kForgettingOfWorth = 0.05;
constexpr double kSweptShare = 0.5;
constexpr double kNamedSampleShare = 0.15;
constexpr double kNamedOpShare = 0.4;
constexpr double kNamedBackwardShare = 0.7;
constexpr double kAimedPythonShare = 0.75;
constexpr double kMoreDataShare = 0.3;
constexpr int kMoreDataSets = 24;
constexpr int kMoreGuardedCalls = 3;
constexpr std::int64_t kMostKindsOfCall = 6;
constexpr std::size_t kMostDeservingData = 16;

// Keeps these streams of random numbers apart from those of generated programs.
constexpr std::uint64_t kStreamBits = 48;

std::size_t place_in_table(const Op& op) { return &op_info(op) - op_table().data(); }

// Dynamo compiles a function only so often, and each of these calls may need a compile.
Program with_guarded_calls(Random& random, const GeneratorOptions& generator, Program program,
                           int count) {
  const auto kinds_of_call = [&] {
    std::int64_t kinds = 0;
    for (auto call = program.calls.begin(); call != program.calls.end(); ++call)
      kinds += std::none_of(program.calls.begin(), call,
                            [&](const Call& one) { return one.inputs == call->inputs; })
                   ? 1
                   : 0;
    return kinds;
  };
  for (; count > 0 && kinds_of_call() < kMostKindsOfCall; --count)
    program = with_changed_input_call(random, generator, program).value_or(program);
  return program;
}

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
      // No edit to a program with quantized weights or the user's ops is safe.
      is_guided_(settings.feedback && target.subclass.empty() && target.with.empty()),
      // A profile or a filter that the user chose stays as it is.
      profiles_(bandit_over(profiles(),
                            [&](const Profile& profile) {
                              return profile.scale != Scale::huge &&
                                     generator_.name() == GeneratorOptions{}.name() &&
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
  if (is_guided_) steering_.emplace(store, target, settings.known_bugs);
  if (settings.baseline_name.empty() || !is_guided_) return;
  // A filter or a profile that the user chose would not hold for programs that are shipped.
  const bool takes_shipped =
      settings.shipped_seeds && generator_.name() == GeneratorOptions{}.name();
  for (const KnownBug& bug : settings.known_bugs) {
    for (const auto& [program, fingerprint] : bug.witnesses) {
      const bool crashes = fingerprint && fingerprint->symptom.starts_with(name_of(Kind::crash));
      if (takes_shipped && !crashes && can_run(program))
        witnesses_.push_back({0, program, Candidate::Source::stored, 0, &bug});
    }
  }
  if (!Aim::is_worth_it(settings.change)) return;
  if (takes_shipped) indexed_ = programs_reaching(shipped_reach_index(), settings.change.nearby);
  std::erase_if(indexed_, [&](const Program& program) { return !can_run(program); });
  take_aim(settings, target);
}

bool Search::can_run(const Program& program) const {
  const Environment& target = generator_.target;
  return !why_cannot_run(target, target.backend, as_compiled(program, target, target.backend));
}

void Search::take_aim(const CampaignSettings& settings, const Environment& target) {
  aim_.emplace(settings.change, target.markers_at_start);
  for (const auto& [name, some] : samples()) {
    if (aim_->mentions(name) && generator_.name() == GeneratorOptions{}.name() &&
        std::ranges::count(op_table(), name, op_name) == 0)
      named_samples_.emplace_back(name);
  }
  for (std::size_t i = 0; i < op_table().size(); ++i) {
    const OpInfo& op = op_table()[i];
    if (aim_->mentions(op_name(op))) ops_.favour(i);
    if (ops_.weight_of(i) > 0 && aim_->is_named_by_a_function(op_name(op)))
      named_ops_.push_back(&op);
  }
  // "layer_norm" says more than "norm".
  std::erase_if(named_ops_, [all = named_ops_](const OpInfo* op) {
    return std::ranges::any_of(all, [&](const OpInfo* other) {
      return op_name(*other).size() > op_name(*op).size() + 1 &&
             op_name(*other).find(op_name(*op)) != std::string::npos;
    });
  });
  if (generator_.name() == GeneratorOptions{}.name()) {
    Shares& shares = generator_.profile.shares;
    if (aim_->mentions("backward")) shares.backward = kNamedBackwardShare;
    if (!aim_->is_in_tracing()) shares.python = 0;
    if (aim_->touches_dynamo()) generator_.featured_words = settings.change.words;
    generator_.features_guards = aim_->touches_dynamo() && aim_->is_about_guards();
  }
  for (std::size_t i = 0; i < profiles().size(); ++i) {
    // "default" is the name of nearly every op's overload, and "forward" of many a function.
    const std::string_view name = profiles()[i].name;
    if (name != "default" && name != "forward" && name != "python" && aim_->mentions(name))
      profiles_.favour(i);
  }
  for (std::size_t i = 0; i < switches().size(); ++i) {
    const auto is_mentioned = [&](const auto& setting) {
      return aim_->mentions(setting.first.substr(setting.first.rfind('.') + 1));
    };
    if (std::ranges::any_of(switches()[i].settings, is_mentioned)) switches_.favour(i);
  }
}

void Search::catch_up(std::int64_t index) {
  if (!is_guided_) return;
  // Each lane starts at another index, and so picks other entries.
  libfuzzer::start(seed_ + static_cast<std::uint64_t>(index));
  for (const CorpusEntry& entry : store_.corpus_after(
           campaign_, aim_ ? Store::aimed_part(campaign_) : generator_.name(), caught_up_to_)) {
    ++entries_;
    if (aim_) aimed_features_.insert(entry.features.begin(), entry.features.end());
    libfuzzer::add(entry.json, entry.features);
    caught_up_to_ = entry.id;
  }
}

std::optional<Candidate> Search::untried_entry(std::int64_t index) {
  while (has_untried_) {
    const std::optional<CorpusEntry> entry =
        store_.claim_untried_entry(campaign_, generator_.name(), shard_);
    has_untried_ = entry.has_value();
    if (!entry) break;
    Program program = program_from_json(entry->json);
    if (can_run(program))
      return Candidate{index, std::move(program), Candidate::Source::stored, entry->id};
  }
  return std::nullopt;
}

std::optional<Candidate> Search::prepared(Random& random, std::int64_t index) {
  // Lanes share the indices, so each of these runs once.
  if (index % kIndexedOneIn == 0 && index / kIndexedOneIn < std::ssize(indexed_))
    return Candidate{index, indexed_[index / kIndexedOneIn], Candidate::Source::stored};
  // Between releases, the witnesses also tell what has been fixed.
  const std::int64_t one_in = aim_ ? kWitnessOneIn : 2;
  if (index % one_in == 1 && index / one_in < std::ssize(witnesses_)) {
    Candidate witness = witnesses_[index / one_in];
    witness.index = index;
    return witness;
  }
  if (deserving_data_.empty() || !random.chance(kMoreDataShare)) return std::nullopt;
  Program program = std::move(deserving_data_.back());
  deserving_data_.pop_back();
  if (!aim_->is_after_tracing())
    program = with_guarded_calls(random, generator_, std::move(program), kMoreGuardedCalls);
  // With the disk cache, every call compiles.
  const int data_sets = program.compile.disk_cache ? 1 : kMoreDataSets;
  program = with_more_data(random, std::move(program), data_sets);
  if (!can_run(program)) return std::nullopt;
  return Candidate{index, std::move(program), Candidate::Source::more_data};
}

double Search::mutated_share() const {
  if (entries_ == 0) return 0;
  return std::clamp(mutants_worth_ / (mutants_worth_ + fresh_worth_ + kForgettingOfWorth),
                    kLeastMutatedShare, kMostMutatedShare);
}

std::size_t Search::promising_op(Random& random, const Program& program) const {
  std::vector<double> weights;
  weights.reserve(program.ops.size());
  for (const Op& op : program.ops)
    weights.push_back(op.pass_through ? 0 : ops_.weight_of(place_in_table(op)));
  return std::min(random.weighted(weights), weights.size() - 1);
}

// Copies of an op that a changed function is named after, each with other arguments.
std::optional<Program> Search::on_a_named_op(Random& random, std::uint64_t stream) const {
  GeneratorOptions generator = generator_;
  generator.featured_op = random.element_of(named_ops_);
  generator.profile.shares.motif = 0;
  const Program parent = generate_program(seed_, stream, generator);
  const auto op = std::ranges::find(parent.ops, generator.featured_op->schema, &Op::schema);
  return op == parent.ops.end() ? std::nullopt
                                : sweep(random, generator, parent, op - parent.ops.begin());
}

std::optional<Program> Search::mutant(Random& random) {
  std::optional<Program> child;
  libfuzzer::pick([&](std::string_view first, std::string_view second) {
    if (first.empty()) return;
    const Program parent = program_from_json(first);
    if (!second.empty()) {
      child = cross_over(random, generator_, parent, program_from_json(second));
    } else if (aim_ && random.chance(kSweptShare)) {
      child = sweep(random, generator_, parent, promising_op(random, parent));
    } else {
      child = mutate(random, generator_, parent);
    }
  });
  return child;
}

Candidate Search::featured(Random& random, std::int64_t index, std::uint64_t stream) {
  Candidate fresh{index};
  const auto bet = [&](Bandit& bandit, double share) {
    const auto choice = random.chance(share) ? bandit.choose(random) : std::nullopt;
    if (choice) fresh.bandit_choices.emplace_back(&bandit, *choice);
    return choice;
  };
  GeneratorOptions generator = generator_;
  if (!aim_ && generator.profile.shares.python < 1) generator.profile.shares.python = 0;
  if (const std::optional<std::size_t> profile = bet(profiles_, kProfileShare)) {
    generator.profile = profiles()[*profile];
    // Templates take as long as dozens of other programs.
    generator.profile.shares.max_autotune =
        std::min(generator.profile.shares.max_autotune, kMostAutotuned);
  }
  if (!named_samples_.empty() && random.chance(kNamedSampleShare)) {
    generator.profile = profile_named("opinfo");
    generator.featured_sample = random.element_of(named_samples_);
  } else if (const std::optional<std::size_t> op = bet(ops_, kOpShare)) {
    generator.featured_op = &op_table()[*op];
  }
  if (const std::optional<std::size_t> entry = bet(switches_, kSwitchShare))
    generator.featured_switch = switches()[*entry].name;
  fresh.program = generate_program(seed_, stream, generator);
  return fresh;
}

// What looks like a finding may be just where the change is, so nothing is passed over.
Candidate Search::draw_aimed(Random& random, std::int64_t index) {
  std::optional<Program> child = random.chance(mutated_share()) ? mutant(random) : std::nullopt;
  if (!child && !named_ops_.empty() && random.chance(kNamedOpShare))
    child = on_a_named_op(random, index);
  if (child) return {index, std::move(*child), Candidate::Source::mutation};
  const bool is_python = !generator_.featured_words.empty() &&
                         generator_.target.backend != Backend::aoti &&
                         random.chance(kAimedPythonShare);
  return draw(random, index, is_python ? Strategy::python : Strategy::featured, index);
}

Candidate Search::draw(Random& random, std::int64_t index, Strategy strategy,
                       std::uint64_t stream) {
  if (strategy == Strategy::featured) return featured(random, index, stream);
  if (auto child = strategy == Strategy::mutation ? mutant(random) : std::nullopt)
    return {index, std::move(*child), Candidate::Source::mutation};
  GeneratorOptions generator = generator_;
  if (strategy == Strategy::python) {
    generator.profile = profile_named("python");
  } else if (generator.profile.shares.python < 1) {
    generator.profile.shares.python = 0;
  }
  return {index, generate_program(seed_, stream, generator)};
}

Strategy Search::choose_strategy(Random& random) const {
  const Backend& backend = generator_.target.backend;
  const bool mixes_in_python = generator_.name() == GeneratorOptions{}.name() &&
                               backend != Backend::aoti && !is_custom(backend);
  const double filled = std::min(1.0, static_cast<double>(entries_) / kEntriesForFullShare);
  return static_cast<Strategy>(strategies_.choose(
      random,
      {kPlainShare, kFeaturedShare, mixes_in_python ? kPythonShare : 0, kMutatedShare * filled}));
}

Candidate Search::next(std::int64_t index, bool own_backend) {
  if (!is_guided_) return {index, generate_program(seed_, index, generator_)};
  Random random(seed_, static_cast<std::uint64_t>(index) + (kMostDraws << kStreamBits));
  if (std::optional<Candidate> candidate = prepared(random, index)) return std::move(*candidate);
  const std::int64_t one_in = aim_ ? 2 * kUntriedOneIn : kUntriedOneIn;
  if (index % one_in == one_in - 1 && own_backend) {
    if (std::optional<Candidate> entry = untried_entry(index)) return std::move(*entry);
  }
  if (aim_) {
    Candidate candidate = draw_aimed(random, index);
    if (aim_->is_about_guards() && !has_python(candidate.program) &&
        generator_.target.backend != Backend::aoti)
      candidate.program =
          with_more_data(random, with_guarded_calls(random, generator_, candidate.program, 2), 4);
    return candidate;
  }
  const Strategy strategy = choose_strategy(random);
  for (std::uint64_t attempt = 0;; ++attempt) {
    Candidate candidate = draw(random, index, strategy, index + (attempt << kStreamBits));
    candidate.strategy = strategy;
    const double excess = steering_.value().risk(candidate.program) - kUsualRisk;
    if (attempt + 1 == kMostDraws || !random.chance(std::min(kAversion * excess, kMostAversion)))
      return candidate;
  }
}

// Returns what the program was worth, in hits.
double Search::learn_risks(const Candidate& candidate, const Verdict& verdict) {
  if (verdict.outcome == Outcome::agree) steering_.value().learn(candidate.program);
  if (verdict.outcome != Outcome::diverge) return 0;
  const Failure& failure = verdict.failures.front();
  const bool is_news = steering_.value().learn(
      candidate.program, focus_on(candidate.program, failure), symptom_of(failure));
  return !is_news ? 0 : failure.severity == Severity::low ? kWorthOfALowHit : 1;
}

// Returns what the program was worth, in features.
std::int64_t Search::learn_aim(const Candidate& candidate, const Verdict& verdict,
                               std::optional<bool> differs) {
  using enum Candidate::Source;
  if (!aim_ || candidate.source == more_data) return 0;
  const Program& program = candidate.program;
  const auto [reaches, worth, features] =
      aim_->learn(program, verdict.markers, differs, candidate.source == generator);
  if (candidate.source != stored) {
    double& average = candidate.source == mutation ? mutants_worth_ : fresh_worth_;
    average += kForgettingOfWorth * (worth - average);
  }
  const auto in_features = static_cast<std::int64_t>(worth * worth * kWorthOfAStep);
  const bool is_fit = verdict.outcome == Outcome::agree;
  // A change to guards or to the wrapper around the compiled code leaves that code as it was.
  if (is_fit && !has_python(program) &&
      (aim_->is_after_tracing() ? worth >= 1 && differs.value_or(true)
                                : worth >= 1 || (reaches && deserving_data_.empty())))
    deserving_data_.push_back(program);
  if (deserving_data_.size() > kMostDeservingData) deserving_data_.pop_front();
  if (worth == 0 || !is_judged(verdict) || has_pass_through(program)) return in_features;
  // Any op of the program may be what got it there.
  for (const Op& op : candidate.source == mutation ? std::vector<Op>{} : program.ops)
    ops_.learn(place_in_table(op), in_features / std::ssize(program.ops));
  const auto is_new = [&](Feature feature) { return !aimed_features_.contains(feature); };
  if ((is_fit || entries_ == 0) && std::ranges::any_of(features, is_new))
    store_.add_tried_entry(campaign_, Store::aimed_part(campaign_), program, features);
  return in_features;
}

void Search::learn(const Candidate& candidate, const Verdict& verdict, std::optional<bool> differs,
                   bool own_backend) {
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
  const std::int64_t novelties = new_code + new_decisions;
  const double hits = aim_ ? 0 : learn_risks(candidate, verdict);
  const std::int64_t worth = aim_ ? learn_aim(candidate, verdict, differs)
                                  : static_cast<std::int64_t>(hits * kFeaturesForAHit);
  usual_seconds_ +=
      (usual_seconds_ == 0 ? 1 : kForgettingOfSeconds) * (candidate.seconds - usual_seconds_);
  const double cost = aim_ || usual_seconds_ == 0 ? 1 : candidate.seconds / usual_seconds_;
  for (const auto& [bandit, choice] : candidate.bandit_choices)
    bandit->learn(choice, novelties + worth, cost);
  if (candidate.strategy) {
    const double in_features = static_cast<double>(novelties) / kFeaturesForAHit;
    strategies_.learn(static_cast<std::size_t>(*candidate.strategy),
                      hits + std::min(in_features, kMostWorthOfFeatures), candidate.seconds);
  }
  // The children of a program that fails would mostly fail in the same way.
  const bool is_fit = verdict.outcome == Outcome::agree;
  if (candidate.entry != 0) {
    // An entry without features is dropped, which the machine's troubles must not bring about.
    if (verdict.is_transient) return;
    store_.save_features(campaign_, candidate.entry, is_fit ? verdict.features : Features{});
  } else if (is_novel && is_fit && own_backend && candidate.witness_of == nullptr &&
             candidate.source != Candidate::Source::more_data &&
             !has_pass_through(candidate.program)) {
    store_.add_tried_entry(campaign_, generator_.name(), candidate.program, verdict.features);
  }
}

}  // namespace viewfuzz

#include "campaign/aimed_search.h"

#include <algorithm>

#include "generators/data_sets.h"
#include "generators/generator.h"
#include "generators/mutator.h"
#include "generators/samples.h"
#include "generators/variations.h"
#include "ir/phrases.h"
#include "ir/switches.h"

namespace viewfuzz {
namespace {

constexpr std::int64_t kWorthOfAStep = 5000;  // in features
constexpr double kLeastMutatedShare = 0.15;
constexpr double kMostMutatedShare = 0.6;
constexpr double kForgettingOfWorth = 0.05;
constexpr double kSurveyShare = 0.3;
constexpr double kSweptShare = 0.5;
constexpr double kNamedOpShare = 0.4;
constexpr double kNamedSampleShare = 0.25;
constexpr double kMentionedSampleShare = 0.1;
constexpr double kNamedProfileShare = 0.5;
constexpr double kNamedBackwardShare = 0.7;
constexpr double kMoreDataShare = 0.3;
constexpr int kMoreDataSets = 24;
constexpr int kMoreGuardedCalls = 3;
constexpr std::int64_t kMostKindsOfCall = 6;
constexpr std::size_t kMostDeservingData = 16;
constexpr Feature kReachedAndFailed = 0;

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

// "layer_norm" says more than "norm".
template <typename Item, typename NameOf>
void keep_longest_names(std::vector<Item>& items, const NameOf& name_of) {
  std::erase_if(items, [&, all = items](const Item& item) {
    return std::ranges::any_of(all, [&](const Item& other) {
      return name_of(other).size() > name_of(item).size() + 1 &&
             name_of(other).find(name_of(item)) != std::string::npos;
    });
  });
}

}  // namespace

AimedSearch::AimedSearch(ProgramMaker& maker, const Change& change, Store& store, Id campaign)
    : maker_(maker),
      store_(store),
      campaign_(campaign),
      aim_(change, maker.generator.target.markers_at_start),
      ops_(std::vector<double>(op_table().size())) {
  find_named_ops();
  favour_named_options(change);
}

void AimedSearch::find_named_ops() {
  for (std::size_t i = 0; i < op_table().size(); ++i) {
    const OpInfo& op = op_table()[i];
    if (aim_.mentions(op_name(op))) maker_.op_bandit.favour(i);
    if (maker_.op_bandit.weight_of(i) > 0 && aim_.is_named_by_a_function(op_name(op)))
      named_ops_.push_back(&op);
  }
  keep_longest_names(named_ops_, [](const OpInfo* op) { return op_name(*op); });
  if (!maker_.is_unrestricted() || aim_.is_in_tracing()) return;
  for (const auto& [name, some] : samples()) {
    if (aim_.is_named_by_a_function(name)) named_samples_.emplace_back(name);
    if (aim_.mentions(name) && std::ranges::count(op_table(), name, op_name) == 0)
      mentioned_samples_.emplace_back(name);
  }
  keep_longest_names(named_samples_, std::identity{});
}

void AimedSearch::favour_named_options(const Change& change) {
  if (GeneratorOptions& generator = maker_.generator; maker_.is_unrestricted()) {
    Shares& shares = generator.profile.shares;
    if (aim_.mentions("backward")) shares.backward = kNamedBackwardShare;
    if (!aim_.is_in_tracing()) shares.python = 0;
    if (aim_.touches_dynamo() && generator.target.backend != Backend::aoti) {
      dynamo_.emplace(maker_, aim_, change.words);
      shares.python = 0;
    }
  }
  for (std::size_t i = 0; i < profiles().size(); ++i) {
    // "default" is the name of nearly every op's overload, and "forward" of many a function.
    const std::string_view name = profiles()[i].name;
    if (name == "default" || name == "forward" || name == "python" || !aim_.mentions(name))
      continue;
    maker_.profile_bandit.favour(i);
    if (maker_.profile_bandit.weight_of(i) > 0 && !profiles()[i].motifs.empty() &&
        aim_.names_a_file(name))
      named_profiles_.push_back(&profiles()[i]);
  }
  for (std::size_t i = 0; i < switches().size(); ++i) {
    const auto is_mentioned = [&](const auto& setting) {
      return aim_.mentions(setting.first.substr(setting.first.rfind('.') + 1));
    };
    if (std::ranges::any_of(switches()[i].settings, is_mentioned)) maker_.switch_bandit.favour(i);
  }
}

void AimedSearch::take_on(const CorpusEntry& entry) {
  features_.insert(entry.features.begin(), entry.features.end());
}

std::optional<Candidate> AimedSearch::with_more_calls(Random& random, std::int64_t index) {
  if (deserving_data_.empty() || !random.chance(kMoreDataShare)) return std::nullopt;
  Program program = std::move(deserving_data_.back());
  deserving_data_.pop_back();
  if (!aim_.is_after_tracing())
    program = with_guarded_calls(random, maker_.generator, std::move(program), kMoreGuardedCalls);
  // With the disk cache, every call compiles.
  const int data_sets = program.compile.disk_cache ? 1 : kMoreDataSets;
  program = with_more_data(random, std::move(program), data_sets);
  if (!maker_.can_run(program)) return std::nullopt;
  return Candidate{index, std::move(program), Candidate::Source::more_data};
}

double AimedSearch::mutated_share() const {
  if (features_.empty()) return 0;
  return std::clamp(mutants_worth_ / (mutants_worth_ + fresh_worth_ + kForgettingOfWorth),
                    kLeastMutatedShare, kMostMutatedShare);
}

// Copies of the op, each with other arguments.
std::optional<Program> AimedSearch::on_a_named_op(Random& random, std::uint64_t stream) const {
  GeneratorOptions generator = maker_.generator;
  generator.featured_op = random.element_of(named_ops_);
  generator.profile.shares.motif = 0;
  const Program parent = generate_program(maker_.seed, stream, generator);
  const auto op = std::ranges::find(parent.ops, generator.featured_op->schema, &Op::schema);
  return op == parent.ops.end() ? std::nullopt
                                : sweep(random, generator, parent, op - parent.ops.begin());
}

// A change seldom names all the ops that come through it, and most ops are rare in other programs.
Program AimedSearch::survey(std::uint64_t stream) const {
  GeneratorOptions generator = maker_.generator;
  Shares& shares = generator.profile.shares;
  shares.motif = shares.python = shares.large = 0;
  const std::vector<Credit::Favour> favours = ops_.favours();
  for (std::size_t i = 0; i < favours.size(); ++i)
    generator.surveyed_ops.push_back(maker_.op_bandit.weight_of(i) > 0 ? favours[i].weight : 0);
  return generate_program(maker_.seed, stream, generator);
}

Candidate AimedSearch::draw(Random& random, std::int64_t index) {
  const GeneratorOptions& generator = maker_.generator;
  if (maker_.is_unrestricted() && random.chance(kSurveyShare))
    return {index, survey(index), Candidate::Source::survey};
  std::optional<Program> child =
      random.chance(mutated_share()) ? maker_.mutant(random, kSweptShare) : std::nullopt;
  if (!child && !named_ops_.empty() && random.chance(kNamedOpShare))
    child = on_a_named_op(random, index);
  if (!child && !named_samples_.empty() && random.chance(kNamedSampleShare))
    child = on_a_sample(random, generator, random.element_of(named_samples_));
  if (!child && !mentioned_samples_.empty() && random.chance(kMentionedSampleShare))
    child = on_a_sample(random, generator, random.element_of(mentioned_samples_));
  if (child) return {index, std::move(*child), Candidate::Source::mutation};
  // The bandit soon tires of a profile, and a pattern may take hundreds of its motifs to match.
  if (!named_profiles_.empty() && !aim_.has_reached_all() && random.chance(kNamedProfileShare)) {
    GeneratorOptions changed = generator;
    changed.profile = *random.element_of(named_profiles_);
    changed.profile.shares.motif = 1;
    return {index, generate_program(maker_.seed, index, changed)};
  }
  return maker_.featured(random, index, index);
}

Candidate AimedSearch::next(Random& random, std::int64_t index) {
  if (std::optional<Candidate> python = dynamo_ ? dynamo_->next(random, index) : std::nullopt)
    return std::move(*python);
  Candidate candidate = draw(random, index);
  if (aim_.is_about_guards() && !has_python(candidate.program) &&
      maker_.generator.target.backend != Backend::aoti) {
    candidate.program = with_more_data(
        random, with_guarded_calls(random, maker_.generator, candidate.program, 2), 4);
  }
  return candidate;
}

void AimedSearch::learn(const Candidate& candidate, const Verdict& verdict,
                        std::optional<bool> differs, std::int64_t novelties) {
  using enum Candidate::Source;
  if (candidate.source == more_data) return;
  const Program& program = candidate.program;
  const Aim::Progress progress =
      aim_.learn(program, verdict.markers, differs, candidate.source == generator);
  if (dynamo_) dynamo_->learn(candidate, progress, differs);
  if (dynamo_ && has_python(program)) return;
  const auto& [reaches, reaches_rare_line, worth, features] = progress;
  if (is_judged(verdict) && !has_pass_through(program)) {
    std::set<Credit::Part> places;
    for (const Op& op : program.ops) places.insert(place_in_table(op));
    ops_.learn(places, candidate.seconds, reaches_rare_line, differs);
  }
  // An old bug hides the change, and would hide it in most of the program's children too.
  const bool is_fit = verdict.outcome == Outcome::agree;
  const double gain = is_fit ? worth : 0;
  if (candidate.source == mutation || candidate.source == generator) {
    double& average = candidate.source == mutation ? mutants_worth_ : fresh_worth_;
    average += kForgettingOfWorth * (gain - average);
  }
  const auto in_features = static_cast<std::int64_t>(worth * worth * kWorthOfAStep);
  for (const auto& [bandit, choice] : candidate.bandit_choices)
    bandit->learn(choice, novelties + in_features);
  // A change to guards or to the wrapper around the compiled code leaves that code as it was.
  if (is_fit && !has_python(program) &&
      (aim_.is_after_tracing() ? worth >= 1 && differs.value_or(true)
                               : worth >= 1 || (reaches && deserving_data_.empty())))
    deserving_data_.push_back(program);
  if (deserving_data_.size() > kMostDeservingData) deserving_data_.pop_front();
  if (worth == 0 || !is_judged(verdict)) return;
  // Any op of the program may be what got it there.
  if (candidate.source != mutation && !has_pass_through(program)) {
    for (const Op& op : program.ops)
      maker_.op_bandit.learn(place_in_table(op), in_features / std::ssize(program.ops));
  }
  // One that fails is a start, but must not keep a feature from a later one that agrees.
  const Features kept = is_fit ? features : Features{kReachedAndFailed};
  const auto is_new = [&](Feature feature) { return !features_.contains(feature); };
  if ((is_fit || features_.empty()) && std::ranges::any_of(kept, is_new))
    store_.add_tried_entry(campaign_, Store::aimed_part(campaign_), program, kept);
}

}  // namespace viewfuzz

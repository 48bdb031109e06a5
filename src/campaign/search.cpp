#include "campaign/search.h"

#include "campaign/libfuzzer.h"
#include "campaign/reach_index.h"
#include "ops/validate.h"

namespace viewfuzz {

std::map<std::string, std::string> seed_files();

namespace {

// Programs of these sources take turns with the others while there are any.
constexpr std::int64_t kUntriedOneIn = 3;
constexpr std::int64_t kUntriedForDynamoOneIn = 48;  // they take several times as long as the rest
constexpr std::int64_t kIndexedOneIn = 2;
constexpr std::int64_t kWitnessOneIn = 6;

// Every other program makes some new decision, so a single one sets nothing apart.
constexpr std::int64_t kDecisionsToEnter = 4;

}  // namespace

void add_shipped_seeds(Store& store) {
  for (const auto& [name, json] : seed_files())
    store.add_to_corpus(GeneratorOptions{}.name(), program_from_json(json));
}

Search::Search(const CampaignSettings& settings, Id campaign, Store& store,
               const Environment& target)
    : campaign_(campaign),
      store_(store),
      shard_(settings.shard),
      maker_(settings.seed, settings.generator, target) {
  // No edit to a program with quantized weights or the user's ops is safe.
  if (!settings.feedback || !target.subclass.empty() || !target.with.empty()) return;
  const bool has_baseline = !settings.baseline_name.empty();
  if (has_baseline && Aim::is_worth_it(settings.change)) {
    aimed_.emplace(maker_, settings.change, store, campaign);
  } else {
    open_.emplace(maker_, store, settings.known_bugs);
  }
  // A filter or a profile that the user chose would not hold for programs that are shipped.
  if (has_baseline && settings.shipped_seeds && maker_.is_unrestricted())
    take_shipped_programs(settings);
}

void Search::take_shipped_programs(const CampaignSettings& settings) {
  for (const KnownBug& bug : settings.known_bugs) {
    for (const auto& [program, fingerprint] : bug.witnesses) {
      const bool crashes = fingerprint && fingerprint->symptom.starts_with(name_of(Kind::crash));
      const bool is_far = is_in_dynamo() && fingerprint && fingerprint->stage != Stage::dynamo;
      if (!crashes && !is_far && maker_.can_run(program))
        witnesses_.push_back({0, program, Candidate::Source::stored, 0, &bug});
    }
  }
  if (aimed_) indexed_ = programs_reaching(shipped_reach_index(), settings.change.nearby);
  std::erase_if(indexed_, [&](const Program& program) { return !maker_.can_run(program); });
}

void Search::catch_up(std::int64_t index) {
  if (!open_ && !aimed_) return;
  // Each lane starts at another index, and so picks other entries.
  libfuzzer::start(maker_.seed + static_cast<std::uint64_t>(index));
  const std::string part = aimed_ ? Store::aimed_part(campaign_) : maker_.generator.name();
  for (const CorpusEntry& entry : store_.corpus_after(campaign_, part, caught_up_to_)) {
    ++entries_;
    if (aimed_) aimed_->take_on(entry);
    libfuzzer::add(entry.json, entry.features);
    caught_up_to_ = entry.id;
  }
}

std::optional<Candidate> Search::untried_entry(std::int64_t index) {
  while (has_untried_) {
    const std::optional<CorpusEntry> entry =
        store_.claim_untried_entry(campaign_, maker_.generator.name(), shard_);
    has_untried_ = entry.has_value();
    if (!entry) break;
    Program program = program_from_json(entry->json);
    if (maker_.can_run(program))
      return Candidate{index, std::move(program), Candidate::Source::stored, entry->id};
  }
  return std::nullopt;
}

// Lanes share the indices, so each of these runs once.
std::optional<Candidate> Search::shipped(std::int64_t index) const {
  if (index % kIndexedOneIn == 0 && index / kIndexedOneIn < std::ssize(indexed_))
    return Candidate{index, indexed_[index / kIndexedOneIn], Candidate::Source::stored};
  // Between releases, the witnesses also tell what has been fixed.
  const std::int64_t one_in = aimed_ ? kWitnessOneIn : 2;
  if (index % one_in != 1 || index / one_in >= std::ssize(witnesses_)) return std::nullopt;
  Candidate witness = witnesses_[index / one_in];
  witness.index = index;
  return witness;
}

Candidate Search::next(std::int64_t index, bool own_backend) {
  Random random(maker_.seed, static_cast<std::uint64_t>(index) + (kMostDraws << kStreamBits));
  std::optional<Candidate> ready = shipped(index);
  if (!ready && aimed_) ready = aimed_->with_more_calls(random, index);
  const std::int64_t one_in = is_in_dynamo() ? kUntriedForDynamoOneIn
                              : aimed_       ? 2 * kUntriedOneIn
                                             : kUntriedOneIn;
  if (!ready && (open_ || aimed_) && index % one_in == one_in - 1 && own_backend)
    ready = untried_entry(index);
  if (ready) return std::move(*ready);
  if (aimed_) return aimed_->next(random, index);
  return open_ ? open_->next(random, index, entries_) : Candidate{index, maker_.plain(index)};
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
  if (!open_ && !aimed_) return;
  if (open_) open_->learn(candidate, verdict, new_code + new_decisions);
  if (aimed_) aimed_->learn(candidate, verdict, differs, new_code + new_decisions);
  const bool is_novel = new_code > 0 || new_decisions >= kDecisionsToEnter;
  // The children of a program that fails would mostly fail in the same way.
  const bool is_fit = verdict.outcome == Outcome::agree;
  if (candidate.entry != 0) {
    // An entry without features is dropped, which the machine's troubles must not bring about.
    if (verdict.is_transient) return;
    store_.save_features(campaign_, candidate.entry, is_fit ? verdict.features : Features{});
  } else if (is_novel && is_fit && own_backend && candidate.witness_of == nullptr &&
             candidate.source != Candidate::Source::more_data) {
    store_.add_tried_entry(campaign_, maker_.generator.name(), candidate.program, verdict.features);
  }
}

}  // namespace viewfuzz

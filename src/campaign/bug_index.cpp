#include "campaign/bug_index.h"

#include <algorithm>
#include <cmath>

#include "campaign/findings.h"
#include "triage/duplicates.h"
#include "triage/identity.h"
#include "triage/traits.h"

namespace viewfuzz {
namespace {

// Beyond this many failed guesses, reducing the hit is the cheaper way.
constexpr std::size_t kMostGuesses = 4;

}  // namespace

BugIndex::BugIndex(const KnownBugs& known, Target& target, bool shortcuts)
    : judge_(target, shortcuts) {
  for (const KnownBug& bug : known) {
    for (const auto& [program, recorded] : bug.witnesses) {
      entries_.push_back({0, 0, &bug, signature_of(bug), program, recorded,
                          traits_of(program, recorded, Stage::inductor),
                          recorded ? recorded->symptom : ""});
    }
  }
}

void BugIndex::add(const std::vector<StoredWitness>& witnesses,
                   const std::vector<Finding>& findings) {
  for (const auto& [id, finding_id, signature, program, recorded] : witnesses) {
    const auto finding = std::ranges::find(findings, finding_id, &Finding::id);
    if (finding == findings.end()) return;  // it is newer than the list, and will come again
    entries_.push_front({id, finding_id, nullptr, signature, program, recorded,
                         traits_of(program, recorded, finding->stage),
                         recorded ? recorded->symptom : finding->symptom});
    next_id_ = id + 1;
  }
}

const std::optional<Witness>& BugIndex::live(Entry& entry) {
  if (!entry.has_run) entry.live = live_witness(judge_, entry.program, entry.recorded);
  entry.has_run = true;
  return entry.live;
}

// Passes come and go with releases, so a known bug has none on record.
void BugIndex::find_step(Entry& entry) {
  auto& [program, fingerprint] = entry.live.value();
  if (entry.known == nullptr || entry.culprit || fingerprint.step ||
      fingerprint.symptom.starts_with(name_of(Kind::crash)))
    return;
  entry.culprit = find_culprit(judge_, program, fingerprint.symptom, fingerprint.stage);
  fingerprint.step = entry.culprit->step;
}

bool BugIndex::is_guess(const Entry& entry, const std::string& symptom, const Traits& features,
                        Id first) {
  return entry.id >= first && could_be(entry.symptom, entry.traits, symptom, features) &&
         (!entry.has_run || (entry.live && entry.live->fingerprint.symptom == symptom));
}

bool BugIndex::has_guess(const std::string& symptom, const Traits& features, Id first,
                         const Scope& scope) const {
  return std::ranges::any_of(entries_, [&](const Entry& entry) {
    return is_guess(entry, symptom, features, first) && scope(entry);
  });
}

const BugIndex::Entry* BugIndex::screen(Judge& judge, const Program& program,
                                        const std::string& symptom, Id first, const Scope& scope) {
  const Traits features = features_of(program);
  std::multimap<double, Entry*, std::greater<>> guesses;
  for (Entry& entry : entries_) {
    // A hit that has all of several traits has them less likely by chance.
    if (const auto hits = is_guess(entry, symptom, features, first) ? scope(entry) : std::nullopt)
      guesses.emplace(std::ldexp(*hits + 1, 2 * static_cast<int>(entry.traits.size())), &entry);
  }
  std::size_t tried = 0;
  for (const auto& [promise, entry] : guesses) {
    const std::optional<Witness>& witness = live(*entry);
    if (!witness || witness->fingerprint.symptom != symptom) continue;
    const Fingerprint& bug = witness->fingerprint;
    // The same error, from the same function of the compiler, and because of the same ops.
    if (bug.message_tells ? !fails_without_its_ops(bug, judge, program)
                          : is_explained_by(bug, judge, program)) {
      if (bug.message_tells && entry->known == nullptr) return entry;
      find_step(*entry);
      if (!bug.step || is_cured_without(judge, program, symptom, bug.stage, *bug.step))
        return entry;
    }
    if (++tried == kMostGuesses) break;
  }
  return nullptr;
}

const BugIndex::Entry* BugIndex::identify(const std::vector<Witness>& hit, const Scope& scope) {
  for (Entry& entry : entries_) {
    for (const Witness& ours : hit) {
      const Fingerprint& fingerprint = ours.fingerprint;
      const bool may_be = entry.recorded
                              ? may_be_same_bug(fingerprint, *entry.recorded)
                              : entry.symptom == fingerprint.symptom ||
                                    could_be(entry.symptom, entry.traits, fingerprint.symptom,
                                             traits_of(ours.program, fingerprint.stage));
      if (!may_be || !scope(entry) || !live(entry) || !is_same_bug(judge_, ours, *entry.live))
        continue;
      if (!fingerprint.step) find_step(entry);
      if (is_same_bug(judge_, ours, *entry.live)) return &entry;
    }
  }
  return nullptr;
}

std::vector<const BugIndex::Entry*> BugIndex::resembling(const Fingerprint& hit) const {
  std::vector<const Entry*> found;
  for (const Entry& entry : entries_) {
    if (entry.recorded && resembles(hit, *entry.recorded) && (!entry.has_run || entry.live))
      found.push_back(&entry);
  }
  return found;
}

}  // namespace viewfuzz

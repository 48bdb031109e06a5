// The bugs that a hit may belong to: the known ones, and the database's findings. Each witness is
// run on this torch when it is first needed, and counts only if it fails.
#pragma once

#include <deque>

#include "finding/records.h"
#include "judge/judge.h"
#include "triage/blame.h"
#include "triage/known_bugs.h"

namespace viewfuzz {

class BugIndex {
 public:
  struct Entry {
    Id id = 0;  // these two are 0 for a known bug's witness
    Id finding = 0;
    const KnownBug* known = nullptr;
    std::string signature;  // leads to its finding
    Program program;
    std::optional<Fingerprint> recorded;
    Traits traits;
    std::string symptom;  // empty if nobody has said how it fails

    bool has_run = false;
    std::optional<Witness> live;
    std::optional<Culprit> culprit;  // once it has been looked for
  };

  // Which entries a hit may be filed under, and how many hits each has had. Empty rules one out.
  using Scope = std::function<std::optional<std::int64_t>(const Entry&)>;

  // `known` must outlive this.
  BugIndex(const KnownBugs& known, Target& target, bool shortcuts);

  void add(const std::vector<StoredWitness>& witnesses, const std::vector<Finding>& findings);
  Id next_id() const { return next_id_; }
  std::int64_t compiles() const { return judge_.compiles(); }

  // Without a compile: whether screen() has anything to try, among the entries from id `first` on.
  bool has_guess(const std::string& symptom, const Traits& features, Id first,
                 const Scope& scope) const;

  // The entry that explains a program which is not reduced, if one of the likeliest few does.
  const Entry* screen(Judge& judge, const Program& program, const std::string& symptom, Id first,
                      const Scope& scope);

  // The first entry in scope whose bug one of a reduced hit's witnesses shows. Findings go first.
  const Entry* identify(const std::vector<Witness>& hit, const Scope& scope);

  std::vector<const Entry*> resembling(const Fingerprint& hit) const;

 private:
  static bool is_guess(const Entry& entry, const std::string& symptom, const Traits& features,
                       Id first);
  const std::optional<Witness>& live(Entry& entry);
  void find_step(Entry& entry);

  Judge judge_;
  std::deque<Entry> entries_;
  Id next_id_ = 1;
};

}  // namespace viewfuzz

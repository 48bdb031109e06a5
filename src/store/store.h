// The SQLite store of campaigns, hits and findings. Many processes may use one at once.
#pragma once

#include <functional>

#include "base/error.h"
#include "finding/records.h"
#include "store/sqlite.h"

namespace viewfuzz {

class Store {
 public:
  enum class Mode : std::uint8_t {
    existing,        // to read: it may be read-only, and an older format stays as it is on disk
    writable,        // an existing one, to change
    create,          // for a campaign, whose processes share it through a write-ahead log
    checked_before,  // the same, if it exists, without the search for damage, which reads all of it
    merge_target,    // created if missing; it has no such log, which a shared file system breaks
  };

  // Throws UserError for a file that is missing, damaged, someone else's or too new, and for one
  // that is read-only unless the mode only reads.
  Store(const std::filesystem::path& path, Mode mode);

  // Campaigns, in campaigns.cpp.

  Id begin_campaign(const Environment& environment, std::int64_t seed, std::string_view profile,
                    int jobs);
  void end_campaign(Id campaign, double cpu_seconds);

  // A campaign that has not said this for ten minutes is taken to have been killed.
  void keep_alive(Id campaign);

  // Hands out each program index below the limit once.
  std::optional<std::int64_t> take_program_index(Id campaign, std::int64_t limit);

  // The fractions are absent for a program with no such elements. Each of `tested` counts once.
  void count_judged(Id campaign, std::int64_t ops, std::optional<double> checked,
                    std::optional<double> float_checked, const std::vector<TestedOp>& tested = {},
                    std::int64_t data_sets = 0);
  void count_seconds(Id campaign, const LaneSeconds& more);
  void count_avoided(Id campaign);
  void count_unjudged(Id campaign, std::string_view outcome, std::string_view reason,
                      std::int64_t program_index);
  CampaignTotals totals(Id campaign) const;

  // What torch.utils.collect_env prints in the campaign's environment. While it is missing, it is
  // wanted after one finding in ten, so that lanes do not all run it at once.
  bool wants_collect_env(Id campaign) const;
  void save_collect_env(Id campaign, std::string_view text);

  std::vector<Campaign> campaigns() const;  // oldest first
  std::vector<TestedOp> tested() const;     // over all campaigns

  // Hits, in hits.cpp.

  // It waits to be claimed. Returns its id.
  Id add_hit(Id campaign, const Hit& hit, const HitBody& body);

  // Offers `choose` the hits that wait or are due for an audit, and claims the one it names. They
  // are from the campaign's environment, or were left by one that is over and had another torch.
  // Those that may be regressions come first.
  using Chooser = std::function<std::optional<std::size_t>(const std::vector<Hit>&)>;
  std::optional<Hit> claim_hit(Id campaign, std::int64_t lane, const Chooser& choose,
                               Shard shard = {});

  // Empty once the hit needs no more work.
  std::optional<HitBody> hit_body(Id hit) const;
  void save_progress(Id hit, const Program& slice);
  std::vector<std::int64_t> lanes_with_claims() const;
  void release_hits(std::int64_t lane);
  void mark_unconfirmed(Id hit);

  // A closer look has shown what became of the hit's failure on the baseline.
  void reclassify_hit(Id hit, TrialOutcome baseline);

  // Adds to what the hit has cost, and gives up the claim on it.
  void charge(Id hit, std::int64_t compiles, Id screened);

  // Files a hit that was not reduced. One in 20 of those is then due for an audit.
  void file_unreduced(Id hit, const std::string& signature);

  // Files a hit under the finding that has its last signature, and teaches the finding the others
  // and the witnesses.
  void file_duplicate(Id hit, const std::vector<std::string>& signatures,
                      const std::vector<Witness>& witnesses = {});

  // Findings, in findings.cpp.

  // As file_duplicate(), but first creates the finding, unless another lane just has. One that was
  // fixed has regressed, and takes the new body. So does one that was less severe.
  void add_finding(Id campaign, Id hit, const std::vector<std::string>& signatures,
                   const Finding& finding, const FindingBody& body);

  // The finding that a signature leads to, or 0.
  Id owner_of(const std::string& signature) const;

  // Neither knows of findings that are fixed, since a hit on one must be confirmed again.
  std::optional<Id> finding_with(const std::string& signature) const;
  bool has_finding_with_symptom(const std::string& symptom) const;

  // Oldest first.
  std::vector<StoredWitness> witnesses_from(Id first) const;

  // Those that are new or have regressed come first, and then the most severe.
  // With a campaign, only those that it found, or found to have regressed.
  std::vector<Finding> findings(std::optional<Id> campaign = std::nullopt) const;

  // Both throw UserError if there is no such finding.
  Finding finding(Id id) const;
  FindingBody finding_body(Id id) const;

  void add_trial(Id finding, const Trial& trial);
  void count_runs(Id finding, Reproduction more);

  // The finding's program fails in another way now, which these describe.
  void redescribe(const Finding& finding, const FindingBody& body);

  // Comparisons with a baseline, in baselines.cpp.

  // Also queues the findings that were regressions, or have regressed, to be compared again.
  void begin_gate(Id campaign, const std::string& baseline, const std::vector<ChangedLine>& lines);
  std::optional<Id> claim_comparison(Id campaign);
  void add_comparison(Id finding, const BaselineResult& result);
  void reach_markers(Id campaign, const Markers& markers);
  void add_fix(Id campaign, const Fix& fix);

  // How many of the campaign's hits and queued findings could still turn it red.
  std::int64_t unsettled(Id campaign) const;

  // Those, and all of its hits.
  std::pair<std::int64_t, std::int64_t> hits_unjudged_on_baseline(Id campaign) const;

  // Empty if the campaign has no baseline.
  std::optional<Gate> gate(Id campaign) const;

  // The name of an earlier torch on which the corpus entry passed, on the same kind of hardware and
  // under the same settings as the campaign's. Empty if there is none.
  std::string passed_on(Id campaign, Id entry) const;

  // Marks, in marks.cpp.

  // Takes the status and, from a person or a known bug, the link and the note.
  void mark(const Finding& finding, Author author = Author::person);

  // The corpus and the coverage, in corpus.cpp. Features hold for the campaign's environment.

  // Returns how many of them no lane had seen there before.
  std::int64_t add_coverage(Id campaign, const Features& features);
  FeatureCounts coverage(Id campaign) const;

  // A program that is there already stays as it is.
  Id add_to_corpus(const std::string& generator, const Program& program);
  void add_tried_entry(Id campaign, const std::string& generator, const Program& program,
                       const Features& features);

  // An entry that has not run in the environment, and that no other lane has claimed.
  std::optional<CorpusEntry> claim_untried_entry(Id campaign, const std::string& generator,
                                                 Shard shard = {});
  void save_features(Id campaign, Id entry, const Features& features);

  // Entries with features, in the order in which they got them. Here an id is a place in that
  // order.
  std::vector<CorpusEntry> corpus_after(Id campaign, const std::string& generator, Id last) const;

  // The name of a part that holds what one campaign keeps for its aim, and that ends with it.
  static std::string aimed_part(Id campaign) { return cat("aimed ", campaign); }

  std::vector<CorpusPart> corpus_parts() const;
  std::vector<CorpusEntry> corpus(const std::string& generator) const;  // without features

  // Drops the entries whose features, where each last ran, smaller entries have too. Those that
  // have never run stay.
  void minimize_corpus();

  // Risks, in risks.cpp.

  // Of those patterns that a program has had.
  std::vector<Risk> risks(const std::vector<std::int64_t>& patterns) const;

  // Gives `update` the risk of each pattern, or an empty one, and stores what it leaves.
  void update_risks(const std::vector<std::int64_t>& patterns,
                    const std::function<void(Risk&)>& update);

  // Keeps the file bounded, in pruning.cpp. No finding, mark or count is lost.
  void prune();

  // Merging, in merge.cpp.

  // Checks a database, and writes a copy of it in today's format. The source stays as it is.
  static void copy_for_merge(const std::filesystem::path& source,
                             const std::filesystem::path& copy);

  // Takes on all that such a copy holds. Neither repeating nor reordering merges changes the
  // result.
  void merge(const std::filesystem::path& copy);

 private:
  void add_mark(const Finding& finding, Author author);
  void forget_report(Id finding);
  void insert_mark(Id finding, Author author, std::string_view status,
                   const std::optional<std::string>& link, const std::optional<std::string>& note);
  void settle_marks(Id finding);
  std::vector<Mark> marks(Id finding) const;

  void trim_samples(Id finding);
  void trim_queue();

  void merge_findings();
  void absorb_finding(Id kept, Id other);
  Id add_program(const Program& program);

  Id add_environment(const Environment& environment);
  Environment environment(Id id) const;
  void file_under(Id finding, Id hit, std::string_view by,
                  const std::vector<std::string>& signatures,
                  const std::vector<Witness>& witnesses = {});

  Database database_;
};

// The columns that tell environments apart, and the condition on a row of `campaigns` that has
// ended.
inline constexpr std::string_view kEnvironmentColumns =
    "python, device, backend, backend_path, python_version, torch, triton, device_name, "
    "vector_isa, conda, subclass, settings, sources";
inline constexpr std::string_view kCampaignIsOver =
    "(finished_at IS NOT NULL OR active_at < datetime('now', '-10 minutes'))";

// An enum from the name that it is stored as. Throws UserError for any other text.
template <typename Enum, typename Names>
Enum parse_stored(const Names& names, const std::string& text) {
  if (const std::optional<Enum> value = enum_named<Enum>(names, text)) return *value;
  throw UserError(cat("the database is damaged: \"", one_line(text), "\" is not one of ",
                      join(names, ", "), '.'));
}

// Traits as they are stored, one to a line.
Traits parse_traits(std::string_view text);

}  // namespace viewfuzz

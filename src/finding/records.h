// What the store holds, as plain records.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "finding/details.h"
#include "finding/fingerprint.h"
#include "ir/compile_traits.h"
#include "ir/environment.h"
#include "ir/feature.h"
#include "ir/program.h"
#include "oracles/kind.h"

namespace viewfuzz {

using Id = std::int64_t;

// How often a finding's program showed the bug while the bug was there. Both are 0 if a release
// that did not measure this stored it.
struct Reproduction {
  std::int64_t failed = 0;
  std::int64_t runs = 0;
};

// docs/triage.md says what sets each. `fresh` is called "new".
enum class Status : std::uint8_t { fresh, known, fixed, ignored, regressed };

inline constexpr std::array<std::string_view, 5> kStatusNames{"new", "known", "fixed", "ignored",
                                                              "regressed"};

inline std::string_view name_of(Status status) {
  return kStatusNames.at(static_cast<std::size_t>(status));
}

// A finding's program on a baseline, or on an earlier torch that the database knows.
struct BaselineResult {
  std::string name;                                 // "torch 2.10.0"
  TrialOutcome outcome = TrialOutcome::not_judged;  // never fails_differently
  bool is_regression = false;  // it fails here, and there it passes or fails less severely
  std::string detail;          // what goes wrong there, if anything does
  Id campaign = 0;
};

// One root cause.
struct Finding {
  Id id = 0;
  Kind kind = Kind::value;
  Severity severity = Severity::high;
  Stage stage = Stage::inductor;
  std::string title;
  std::string detail;
  std::string symptom;
  Traits traits;
  std::int64_t ops = 0;
  std::int64_t hits = 0;
  Status status = Status::fresh;
  std::string link;  // to a tracker, as the user gave it
  std::string note;
  std::string found_at;            // UTC, as "2026-01-31 23:59:59"
  Id campaign = 0;                 // the one that found it
  std::optional<Status> reported;  // the status that `nightly` last reported, if it ever has
  Reproduction reproduction;
  std::optional<BaselineResult> baseline;  // the latest
};

inline bool is_regression(const Finding& finding) {
  return finding.baseline && finding.baseline->is_regression;
}

inline bool is_more_severe(const Finding& finding, const Finding& than) {
  return finding.severity > than.severity;
}

inline bool is_unmarked(const Finding& finding) {
  return finding.status == Status::fresh && finding.link.empty() && finding.note.empty();
}

inline bool is_open(const Finding& finding) {
  return finding.status == Status::fresh || finding.status == Status::regressed;
}

// Whether a finding asks for attention, and so turns a run red.
inline bool turns_run_red(const Finding& finding) {
  return finding.severity != Severity::low && is_open(finding);
}

// Whether it has become new, regressed or fixed since `nightly` last told of it.
inline bool is_unreported(const Finding& finding) {
  return finding.status != finding.reported &&
         (is_open(finding) || finding.status == Status::fixed);
}

enum class Author : std::uint8_t {
  person,     // with `mark`
  run,        // `replay` or a campaign, which saw it pass or fail again
  known_bug,  // the list of known bugs
  report,     // `nightly`, which has told of a status and changes none
};

// A change to a finding. What it left alone is empty.
struct Mark {
  std::string at;  // UTC, as a finding's time
  std::string author;
  std::string status;
  std::string link;
  std::string note;
};

// One of several campaigns that start from copies of a database, and share out the work left in it.
struct Shard {
  std::int64_t index = 0;
  std::int64_t count = 1;
};

// A finding's program, run again by `replay` or `bisect`.
struct Trial {
  Environment environment;
  TrialOutcome outcome = TrialOutcome::not_judged;
};

// The bulky part of a finding, which lists do not need.
struct FindingBody {
  Program program;
  std::string traceback;
  std::string repro;
  FindingDetails details;
  std::vector<Witness> witnesses;  // the programs that it is recognised by

  // Filled in by the store.
  Environment environment;
  std::string collect_env;    // what torch.utils.collect_env printed there, if it was run
  std::vector<Trial> trials;  // the last one in each environment, oldest first
  std::vector<Mark> marks;    // oldest first
};

// One generated program that failed.
struct Hit {
  Id id = 0;
  Severity severity = Severity::high;
  std::string symptom;
  Traits traits;  // all that the slice could reduce to
  std::int64_t ops = 0;
  bool claimed = false;  // a lane is working on it
  // It has been compared with the witnesses before this one.
  Id screened = 0;
  // It is filed under this finding, and is to be reduced anyway, to see whether that was right.
  Id audit = 0;
  // What became of its failure on the campaign's baseline, or on the torch that it `passed_on`.
  std::optional<TrialOutcome> baseline;
  std::string passed_on;
  std::string changed_function;  // as a fingerprint has it
};

// Whether it may be a regression, and so goes before the backlog.
inline bool is_suspect(const Hit& hit) {
  return hit.baseline == TrialOutcome::passes || hit.baseline == TrialOutcome::fails_differently;
}

struct HitBody {
  std::int64_t program_index = 0;
  Program program;
  Program slice;  // the part of the program that the failure is about, or the best reduction so far
};

// One of a finding's witnesses. A finding from before there were any has its program, unmeasured.
struct StoredWitness {
  Id id = 0;
  Id finding = 0;
  std::string signature;
  Program program;
  std::optional<Fingerprint> fingerprint;
};

// Programs that could not be judged, for one reason.
struct UnjudgedPrograms {
  std::string outcome;  // invalid, inconclusive or refused
  std::string reason;
  std::int64_t programs = 0;
  std::int64_t first_program = 0;
};

// What lanes have spent their seconds on.
struct LaneSeconds {
  double search = 0;
  double findings = 0;    // on hits that became findings, other than of known bugs
  double duplicates = 0;  // on all other hits

  double share_of_duplicates() const {
    return duplicates == 0 ? 0 : duplicates / (search + findings + duplicates);
  }
};

// Of the recent programs that had a pattern, how many failed, with its commonest symptom.
struct Risk {
  std::int64_t pattern = 0;
  double programs = 0;
  double hits = 0;
  std::int64_t symptom = 0;
};

struct CampaignTotals {
  std::int64_t seed = 0;
  std::int64_t programs = 0;  // judged or not
  std::int64_t ops = 0;
  double checked_fraction = 0;
  double float_checked_fraction = 0;
  double cpu_seconds = 0;
  std::int64_t hits = 0;
  std::int64_t waiting = 0;
  std::int64_t unconfirmed = 0;
  std::int64_t duplicates = 0;          // hits on findings that were there already
  std::int64_t duplicate_compiles = 0;  // spent on those, audits included
  std::int64_t audited = 0;
  std::int64_t misfiled = 0;
  std::int64_t avoided = 0;  // programs that a known bug ruled out
  std::int64_t dropped = 0;  // hits that were given up, since too many were waiting
  std::int64_t data_sets = 0;
  LaneSeconds seconds;
  std::vector<UnjudgedPrograms> unjudged;

  std::int64_t count(std::string_view outcome) const {
    std::int64_t sum = 0;
    for (const UnjudgedPrograms& entry : unjudged)
      sum += entry.outcome == outcome ? entry.programs : 0;
    return sum;
  }

  std::int64_t judged() const {
    std::int64_t left = programs;
    for (const UnjudgedPrograms& entry : unjudged) left -= entry.programs;
    return left;
  }
};

struct Campaign {
  Id id = 0;
  std::string profile;
  std::string started_at;   // UTC, as a finding's time
  std::string finished_at;  // empty if it is running, or was killed
  Environment environment;
  CampaignTotals totals;
  std::string baseline;  // its name, or empty without one
  std::int64_t changed_lines = 0;
  std::int64_t changed_lines_reached = 0;
};

// A known bug whose witness fails on the baseline and passes on the torch under test.
struct Fix {
  std::string title;
  std::string link;
};

// Hits with one symptom that the baseline has too.
struct OldHits {
  std::string symptom;
  std::int64_t hits = 0;
};

// What a campaign with a baseline found out, besides its findings. Other campaigns with the same
// two torches count too, since those may be its shards.
struct Gate {
  std::string baseline;
  std::set<Id> campaigns;
  std::vector<ChangedLine> lines;
  std::vector<Fix> fixes;
  std::vector<OldHits> backlog;  // the commonest first
  std::int64_t unsettled = 0;    // of the last campaign: hits that may be regressions, and wait
};

inline bool is_regression_in(const Gate& gate, const Finding& finding) {
  return is_regression(finding) && gate.campaigns.contains(finding.baseline->campaign);
}

// A program that is worth mutating, and what it made the compiler do in one environment.
struct CorpusEntry {
  Id id = 0;
  std::string json;
  Features features;
};

// The entries for one profile with its filters.
struct CorpusPart {
  std::string generator;
  std::int64_t entries = 0;
  std::int64_t bytes = 0;
};

// How many judged programs had an op that gives a dtype.
struct TestedOp {
  std::string op;  // "add_", "view"
  std::string dtype;
  std::int64_t programs = 0;
};

}  // namespace viewfuzz

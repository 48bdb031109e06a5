// Merges another database, attached as `other`, into the store. A campaign is known by its uid, a
// hit by its campaign and index, and a finding by any of its signatures. Where both sides have a
// row, a rule that ignores which side is which picks one.
#include <array>
#include <span>

#include "base/error.h"
#include "base/text.h"
#include "store/reading.h"
#include "store/schema.h"
#include "store/store.h"

namespace viewfuzz {
namespace {

// Each of these leads from the other side's id to ours.
constexpr std::array<std::string_view, 3> kMaps{"environment_ids", "campaign_ids", "finding_ids"};

constexpr std::string_view kProgress =
    "finished_at, active_at, cpu_seconds, next_program, programs, ops, checked_sum, checked_count, "
    "float_sum, float_count, avoided, baseline, changed_lines, changed_lines_reached, "
    "data_sets, search_seconds, finding_seconds, duplicate_seconds";

constexpr std::string_view kBody =
    "kind, severity, stage, title, detail, symptom, traits, traceback, repro, ops, exhibit, "
    "renewed_at, runs, failed_runs";

class Attachment {
 public:
  Attachment(const Database& database, const std::filesystem::path& path) : database_(database) {
    database.run("ATTACH ? AS other", std::filesystem::absolute(path).string());
  }
  Attachment(const Attachment&) = delete;
  Attachment& operator=(const Attachment&) = delete;
  ~Attachment() {
    try {
      database_.run_script("DETACH other");
    } catch (const UserError&) {
      // Closing the connection does it too.
    }
  }

 private:
  const Database& database_;
};

void merge_environments(const Database& database) {
  database.run(
      cat("INSERT INTO environments (", kEnvironmentColumns, ", collect_env) SELECT ",
          kEnvironmentColumns,
          ", collect_env FROM other.environments WHERE true "
          "ON CONFLICT DO UPDATE SET collect_env = max(collect_env, excluded.collect_env)"));
  database.run(
      cat("INSERT INTO environment_ids SELECT a.id, b.id FROM other.environments a "
          "JOIN main.environments b USING (",
          kEnvironmentColumns, ')'));
}

// A copy that was taken while a campaign ran is behind one that was taken later.
void merge_campaigns(const Database& database) {
  database.run_script(cat(R"sql(
      INSERT OR IGNORE INTO campaigns (uid, environment_id, seed, profile, jobs, started_at, programs)
        SELECT uid, ours, seed, profile, jobs, started_at, -1
        FROM other.campaigns JOIN environment_ids ON theirs = environment_id ORDER BY id;
      INSERT INTO campaign_ids SELECT a.id, b.id FROM other.campaigns a JOIN main.campaigns b USING (uid);
      CREATE TEMP TABLE behind AS SELECT theirs, ours FROM campaign_ids
        JOIN other.campaigns a ON a.id = theirs JOIN main.campaigns b ON b.id = ours
        WHERE (a.programs, a.finished_at NOT NULL, a.active_at) > (b.programs, b.finished_at NOT NULL, b.active_at);
      UPDATE campaigns SET ()sql",
                          kProgress, ") = (SELECT ", kProgress, R"sql(
          FROM other.campaigns a WHERE a.uid = campaigns.uid) WHERE id IN (SELECT ours FROM behind);
      REPLACE INTO unjudged SELECT ours, outcome, reason, programs, first_program
        FROM other.unjudged JOIN behind ON theirs = campaign_id;
      REPLACE INTO tested SELECT ours, op, dtype, programs FROM other.tested JOIN behind ON theirs = campaign_id;
      REPLACE INTO changed_lines SELECT ours, file, line, function, text, at_import, marker, reached
        FROM other.changed_lines JOIN behind ON theirs = campaign_id;
      INSERT OR IGNORE INTO fixes SELECT ours, title, link FROM other.fixes JOIN campaign_ids ON theirs = campaign_id;
      DROP TABLE behind;)sql")
                          .c_str());
}

// A folded campaign has lost hits that it still counts, so it is taken whole or not at all. Of any
// other, each hit is taken as far as either side has got with it.
void merge_hits(const Database& database) {
  const auto progress = [](std::string_view side) {
    return cat("(instr('waiting dropped unconfirmed filed', ", side, ".state), coalesce(", side,
               ".audit != 'due', 0), ", side, ".compiles)");
  };
  database.run_script(cat(R"sql(
      CREATE TEMP TABLE replaced AS SELECT theirs, ours FROM campaign_ids
        JOIN other.campaigns a ON a.id = theirs JOIN main.campaigns b ON b.id = ours
        WHERE a.folded AND (NOT b.folded OR
          (SELECT total(hits) FROM other.tallies WHERE campaign_id = theirs AND state = 'waiting') <
          (SELECT total(hits) FROM main.tallies WHERE campaign_id = ours AND state = 'waiting'));
      DELETE FROM hits WHERE campaign_id IN (SELECT ours FROM replaced);
      UPDATE campaigns SET folded = 0 WHERE id IN (SELECT ours FROM replaced);

      CREATE TEMP TABLE incoming AS
        SELECT a.*, c.ours AS our_campaign, f.ours AS our_finding, b.id AS our_hit,
               (SELECT coalesce(max(id), 0) FROM main.programs) AS shift
        FROM other.hits a JOIN campaign_ids c ON c.theirs = a.campaign_id
          LEFT JOIN finding_ids f ON f.theirs = a.finding_id
          LEFT JOIN main.hits b ON (b.campaign_id, b.program_index) = (c.ours, a.program_index)
        WHERE c.ours IN (SELECT id FROM main.campaigns WHERE NOT folded)
          AND (b.id IS NULL OR )sql",
                          progress("a"), " > ", progress("b"), R"sql();
      UPDATE hits SET (baseline, state, finding_id, filed_by, compiles, audit) =
          (a.baseline, a.state, our_finding, a.filed_by, a.compiles, iif(a.audit = 'due' AND hits.program_id IS NULL, NULL, a.audit))
        FROM incoming a WHERE hits.id = our_hit;
      INSERT INTO programs SELECT p.id + shift, json FROM incoming a
        JOIN other.programs p ON p.id IN (program_id, slice_id) WHERE our_hit IS NULL;
      INSERT INTO hits (campaign_id, program_index, program_id, slice_id, finding_id,
                        severity, symptom, traits, ops, state, compiles, filed_by, audit,
                        baseline, passed_on, changed_function)
        SELECT our_campaign, program_index, program_id + shift, slice_id + shift, our_finding,
               severity, symptom, traits, ops, state, compiles, filed_by, audit,
               baseline, passed_on, changed_function
        FROM incoming WHERE our_hit IS NULL ORDER BY id;
      DROP TABLE incoming;

      DELETE FROM tallies WHERE campaign_id IN (SELECT ours FROM replaced);
      INSERT INTO added_tallies
        SELECT c.ours, state, coalesce(f.ours, 0), hits, duplicates, duplicate_compiles, audited, misfiled
        FROM other.tallies JOIN replaced c ON c.theirs = campaign_id LEFT JOIN finding_ids f ON f.theirs = finding_id;
      UPDATE campaigns SET folded = 1 WHERE id IN (SELECT ours FROM replaced);
      DELETE FROM tested WHERE campaign_id IN (SELECT id FROM main.campaigns WHERE folded);
      DROP TABLE replaced;)sql")
                          .c_str());
}

void merge_corpora(const Database& database) {
  database.run_script(R"sql(
      INSERT INTO risks SELECT * FROM other.risks WHERE true ON CONFLICT DO UPDATE
        SET (programs, hits, symptom) = (excluded.programs, excluded.hits, excluded.symptom)
        WHERE (excluded.programs, excluded.hits, excluded.symptom) > (programs, hits, symptom);
      INSERT OR IGNORE INTO coverage SELECT ours, feature
        FROM other.coverage JOIN environment_ids ON theirs = environment_id;
      INSERT OR IGNORE INTO corpus (aim, hash, json) SELECT aim, hash, json FROM other.corpus
        WHERE aim NOT LIKE 'aimed %' ORDER BY id;
      INSERT INTO corpus_features (entry_id, environment_id, features)
        SELECT b.id, ours, features FROM other.corpus_features tried
          JOIN other.corpus a ON a.id = entry_id JOIN main.corpus b USING (aim, hash)
          JOIN environment_ids ON theirs = environment_id
        WHERE features NOT NULL ORDER BY tried.id
        ON CONFLICT DO UPDATE SET features = excluded.features
          WHERE (length(excluded.features), excluded.features) > (coalesce(length(features), -1), features);)sql");
}

// `rows` selects a finding, an environment and an outcome. A failure says more than a pass.
std::string adding_trials(std::string_view rows) {
  return cat(
      "INSERT INTO trials (finding_id, environment_id, outcome) ", rows,
      " ON CONFLICT DO UPDATE SET outcome = excluded.outcome WHERE "
      "(excluded.outcome = 'not judged', excluded.outcome) < (outcome = 'not judged', outcome)");
}

std::vector<Id> ids_from(Statement rows) {
  std::vector<Id> ids;
  while (rows.step()) ids.push_back(rows.integer());
  return ids;
}

}  // namespace

// The finding keeps the program that showed it again last, or else the more severe or the smaller.
void Store::absorb_finding(Id kept, Id other) {
  const Id best = database_.run(R"sql(
      SELECT f.id FROM findings f JOIN programs p ON p.id = program_id JOIN campaigns c ON c.id = campaign_id
      WHERE f.id IN (?, ?) ORDER BY renewed_at DESC, severity != 'high', severity != 'medium',
        f.ops, length(json), json, runs DESC, failed_runs, uid, title, f.id)sql",
                                kept, other);
  const Id spare_program =
      database_.run("SELECT program_id FROM findings WHERE id = ?", best == kept ? other : kept);
  database_.run(
      cat("UPDATE findings SET (campaign_id, program_id, ", kBody,
          ") = (SELECT campaign_id, program_id, ", kBody,
          " FROM findings WHERE id = ?3), "
          "found_at = (SELECT min(found_at) FROM findings WHERE id IN (?1, ?2)) WHERE id = ?1"),
      kept, other, best);
  for (const char* table : {"signatures", "hits"})
    database_.run(cat("UPDATE ", table, " SET finding_id = ? WHERE finding_id = ?"), kept, other);
  for (const char* table : {"marks", "comparisons"})
    database_.run(cat("UPDATE OR IGNORE ", table, " SET finding_id = ? WHERE finding_id = ?"), kept,
                  other);
  database_.run(
      adding_trials(
          "SELECT ?, environment_id, outcome FROM trials WHERE finding_id = ? ORDER BY id"),
      kept, other);
  database_.run(
      "INSERT INTO added_tallies SELECT campaign_id, state, ?, hits, duplicates, "
      "duplicate_compiles, "
      "audited, misfiled FROM tallies WHERE finding_id = ?",
      kept, other);
  database_.run("UPDATE finding_ids SET ours = ? WHERE ours = ?", kept, other);
  for (const char* table : {"marks", "comparisons", "trials", "tallies"})
    database_.run(cat("DELETE FROM ", table, " WHERE finding_id = ?"), other);
  database_.run("DELETE FROM findings WHERE id = ?", other);
  database_.run("DELETE FROM programs WHERE id = ?", spare_program);
}

// Each comes in as a finding of its own. Then all that share a signature become the oldest of them.
void Store::merge_findings() {
  for (const Id theirs : ids_from(database_.query("SELECT id FROM other.findings ORDER BY id"))) {
    const Id program = database_.run(
        "INSERT INTO programs (json) SELECT json FROM other.programs "
        "WHERE id = (SELECT program_id FROM other.findings WHERE id = ?) RETURNING id",
        theirs);
    const Id added = database_.run(cat("INSERT INTO findings (campaign_id, program_id, found_at, ",
                                       kBody, ") SELECT ours, ?, found_at, ", kBody,
                                       " FROM other.findings JOIN campaign_ids ON theirs = "
                                       "campaign_id WHERE id = ? RETURNING id"),
                                   program, theirs);
    database_.run("INSERT INTO finding_ids VALUES (?, ?)", theirs, added);
    database_.run(
        "INSERT INTO marks SELECT ?, at, author, status, link, note FROM other.marks WHERE "
        "finding_id = ?",
        added, theirs);
    database_.run(adding_trials("SELECT ?, ours, outcome FROM other.trials JOIN environment_ids "
                                "ON theirs = environment_id WHERE finding_id = ? ORDER BY id"),
                  added, theirs);
    database_.run(
        "INSERT INTO comparisons SELECT ?, ours, state, baseline, outcome, is_regression, detail "
        "FROM other.comparisons JOIN campaign_ids ON theirs = campaign_id "
        "WHERE finding_id = ? AND state = 'done'",
        added, theirs);
    database_.run(
        "INSERT OR IGNORE INTO signatures SELECT signature, ?, witness FROM other.signatures "
        "WHERE finding_id = ? ORDER BY rowid",
        added, theirs);
    const std::vector<Id> same = ids_from(database_.query(
        "SELECT b.finding_id FROM other.signatures a JOIN main.signatures b USING (signature) "
        "WHERE a.finding_id = ? UNION SELECT ? ORDER BY 1",
        theirs, added));
    for (const Id other : std::span(same).subspan(1)) absorb_finding(same.front(), other);
  }
}

void Store::copy_for_merge(const std::filesystem::path& source, const std::filesystem::path& copy) {
  if (std::error_code ignored; !std::filesystem::exists(source, ignored))
    throw UserError(cat("there is no database `", source.string(), "`."));
  open_as_it_is(source).copy_to(copy);
  upgrade(Database(copy, false));
}

void Store::merge(const std::filesystem::path& copy) {
  const Attachment attachment(database_, copy);
  Transaction transaction(database_);
  for (const std::string_view map : kMaps)
    database_.run(cat("CREATE TEMP TABLE ", map, " (theirs INTEGER PRIMARY KEY, ours INTEGER)"));
  database_.run("CREATE INDEX temp.finding_ids_by_ours ON finding_ids (ours)");
  merge_environments(database_);
  merge_campaigns(database_);
  merge_findings();
  merge_hits(database_);
  merge_corpora(database_);
  for (const Id finding : ids_from(database_.query("SELECT DISTINCT ours FROM finding_ids"))) {
    settle_marks(finding);
    trim_samples(finding);
  }
  for (const std::string_view map : kMaps) database_.run(cat("DROP TABLE ", map));
  transaction.commit();
}

}  // namespace viewfuzz

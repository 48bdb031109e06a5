// What the store lets go of, so that a database that is used every night stays bounded.
#include "base/text.h"
#include "store/store.h"

namespace viewfuzz {
namespace {

// How many hits keep their programs: of each finding, of those that wait, and of the unconfirmed.
constexpr int kSamples = 5;
constexpr std::int64_t kMostWaiting = 5000;
constexpr int kMostUnconfirmed = 100;

constexpr int kMostCorpusEntries = 20000;

// `hits` selects the columns program_id and slice_id.
std::string deleting_programs_of(std::string_view hits) {
  return cat("WITH spare AS (", hits,
             ") DELETE FROM programs "
             "WHERE id IN (SELECT program_id FROM spare UNION SELECT slice_id FROM spare)");
}

// A folded campaign keeps its counts, and those of its hits that have programs.
void fold_old_campaigns(const Database& database) {
  database.run(cat("UPDATE campaigns SET folded = 1 WHERE NOT folded AND ", kCampaignIsOver,
                   " AND active_at < datetime('now', '-7 days')"));
  database.run_script(R"sql(
      CREATE TEMP VIEW folded AS SELECT id FROM campaigns WHERE folded;
      CREATE TEMP VIEW retired AS SELECT environment_id FROM campaigns GROUP BY 1
        HAVING min(folded) AND max(id) != (SELECT max(id) FROM campaigns);
      UPDATE hits SET audit = NULL WHERE audit = 'due' AND campaign_id IN folded;
      DELETE FROM hits WHERE campaign_id IN folded AND program_id IS NULL;
      DELETE FROM tested WHERE campaign_id IN folded;
      DELETE FROM changed_lines WHERE campaign_id IN folded;
      DELETE FROM comparisons WHERE campaign_id IN folded AND (state != 'done' OR EXISTS (
        SELECT 1 FROM comparisons later WHERE finding_id = comparisons.finding_id
          AND state = 'done' AND campaign_id NOT IN folded));
      DELETE FROM tallies WHERE hits = 0;
      DELETE FROM coverage WHERE environment_id IN retired;
      DELETE FROM corpus_features WHERE environment_id IN retired;
      -- Of a run of equal outcomes, the first and the last say it all.
      DELETE FROM trials WHERE environment_id IN retired AND id IN (
        SELECT id FROM (SELECT id, outcome = lag(outcome) OVER run AND outcome = lead(outcome) OVER run AS is_inside
                        FROM trials WINDOW run AS (PARTITION BY finding_id ORDER BY id)) WHERE is_inside);
      DROP VIEW folded;
      DROP VIEW retired;)sql");
}

}  // namespace

void Store::trim_samples(Id finding) {
  database_.run(deleting_programs_of(
                    "SELECT program_id, slice_id FROM hits WHERE finding_id = ? AND program_id > 0 "
                    "AND coalesce(audit, 'right') = 'right' ORDER BY program_id LIMIT -1 OFFSET ?"),
                finding, kSamples);
}

// The oldest hits of the commonest symptom are the least likely to be news.
void Store::trim_queue() {
  while (database_.run("SELECT sum(hits) FROM tallies WHERE finding_id = 0 AND state = 'waiting'") >
         kMostWaiting) {
    const Id hit = database_.run(R"sql(
        UPDATE hits SET state = 'dropped' WHERE id = (
          SELECT min(id) FROM hits WHERE state = 'waiting' GROUP BY symptom, baseline
          ORDER BY baseline = 'passes' AND count(*) <= 100, count(*) DESC)
        RETURNING id)sql");
    if (hit == 0) return;
    database_.run(deleting_programs_of("SELECT program_id, slice_id FROM hits WHERE id = ?"), hit);
  }
}

void Store::prune() {
  Transaction transaction(database_);
  trim_queue();
  database_.run(
      deleting_programs_of("SELECT program_id, slice_id FROM hits WHERE program_id > 0 "
                           "AND state = 'unconfirmed' ORDER BY id DESC LIMIT -1 OFFSET ?"),
      kMostUnconfirmed);
  fold_old_campaigns(database_);
  database_.run(cat("DELETE FROM corpus WHERE aim IN (SELECT 'aimed ' || id FROM campaigns WHERE ",
                    kCampaignIsOver, ')'));
  database_.run(
      "DELETE FROM corpus WHERE id IN (SELECT id FROM corpus ORDER BY length(json) LIMIT -1 OFFSET "
      "?)",
      kMostCorpusEntries);
  database_.run(R"sql(
      DELETE FROM programs WHERE id NOT IN (SELECT program_id FROM findings)
        AND NOT EXISTS (SELECT 1 FROM hits WHERE program_id = programs.id)
        AND NOT EXISTS (SELECT 1 FROM hits WHERE slice_id = programs.id))sql");
  transaction.commit();
}

}  // namespace viewfuzz

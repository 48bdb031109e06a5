// The store's findings, and the signatures that lead to them.
#include "base/error.h"
#include "finding/details_json.h"
#include "ir/json.h"
#include "ops/validate.h"
#include "store/store.h"

namespace viewfuzz {
namespace {

constexpr std::string_view kHitsOfFinding =
    "(SELECT sum(hits) FROM tallies WHERE tallies.finding_id = findings.id)";

constexpr std::string_view kLatestComparison =
    "SELECT campaign_id FROM comparisons JOIN campaigns ON campaigns.id = campaign_id "
    "WHERE finding_id = findings.id AND state = 'done' ORDER BY started_at DESC, campaigns.id DESC";

std::optional<BaselineResult> read_comparison(Statement& row) {
  const BaselineResult result{
      row.text(),
      enum_named<TrialOutcome>(kTrialOutcomeNames, row.text()).value_or(TrialOutcome::not_judged),
      row.integer() != 0, row.text(), row.integer()};
  return result.campaign == 0 ? std::nullopt : std::optional(result);
}

Fingerprint parse_fingerprint(const std::string& signature) {
  try {
    return read_fingerprint({parse_json(signature), "a fingerprint"});
  } catch (const UserError& error) {
    throw UserError(cat("a finding in the database is damaged: ", error.what()));
  }
}

std::string select_findings(std::string_view rest) {
  return cat("SELECT id, kind, severity, stage, title, findings.detail, symptom, traits, ops, ",
             kHitsOfFinding,
             ", status, link, note, found_at, findings.campaign_id, (SELECT status FROM marks "
             "WHERE finding_id = findings.id AND author = 'report' ORDER BY at DESC, status), "
             "failed_runs, runs, compared.baseline, compared.outcome, compared.is_regression, "
             "compared.detail, compared.campaign_id FROM findings LEFT JOIN comparisons compared "
             "ON compared.finding_id = findings.id AND compared.campaign_id = (",
             kLatestComparison, ") ", rest);
}

Finding read_finding(Statement& row) {
  return {.id = row.integer(),
          .kind = parse_stored<Kind>(kKindNames, row.text()),
          .severity = parse_stored<Severity>(kSeverityNames, row.text()),
          .stage = parse_stored<Stage>(kStageNames, row.text()),
          .title = row.text(),
          .detail = row.text(),
          .symptom = row.text(),
          .traits = parse_traits(row.text()),
          .ops = row.integer(),
          .hits = row.integer(),
          .status = parse_stored<Status>(kStatusNames, row.text()),
          .link = row.text(),
          .note = row.text(),
          .found_at = row.text(),
          .campaign = row.integer(),
          .reported = enum_named<Status>(kStatusNames, row.text()),
          .reproduction = {row.integer(), row.integer()},
          .baseline = read_comparison(row)};
}

void step_to_finding(Statement& row, Id id, const Database& database) {
  if (!row.step()) {
    throw UserError(cat("there is no finding ", id, " in `", database.path().string(),
                        "`. `viewfuzz list` shows those there are."));
  }
}

}  // namespace

void Store::add_finding(Id campaign, Id hit, const std::vector<std::string>& signatures,
                        const Finding& finding, const FindingBody& body) {
  Transaction transaction(database_);
  Id id = owner_of(signatures.back());
  const bool is_first = !finding_with(signatures.back());
  const bool has_regressed = is_first && id != 0;
  const Finding old = id == 0 ? Finding{} : this->finding(id);
  if (is_first || is_more_severe(finding, old)) {
    id = database_.run(R"sql(
        INSERT INTO findings (id, campaign_id, program_id, kind, severity, stage, title, detail,
                              symptom, traits, traceback, repro, ops, exhibit, runs, failed_runs)
        VALUES (nullif(?, 0), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 1, 1)
        ON CONFLICT DO UPDATE SET renewed_at = iif(?15, CURRENT_TIMESTAMP, renewed_at),
          runs = 1, failed_runs = 1,
          (campaign_id, program_id, kind, severity, stage, title, detail, symptom, traits, traceback,
           repro, ops, exhibit) = (?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14)
        RETURNING id)sql",
                       id, campaign, add_program(body.program), finding.kind, finding.severity,
                       finding.stage, finding.title, finding.detail, finding.symptom,
                       join(finding.traits, "\n"), body.traceback, body.repro,
                       std::ssize(body.program.ops), to_json(body.details), has_regressed);
    // What was tried and told was about the less severe program.
    if (!is_first) {
      database_.run("DELETE FROM trials WHERE finding_id = ?", id);
      forget_report(id);
    }
  }
  if (has_regressed) {
    add_mark({.id = id, .status = Status::regressed}, Author::run);
  } else if (is_unmarked(old) && !is_unmarked(finding)) {
    add_mark({.id = id, .status = finding.status, .link = finding.link, .note = finding.note},
             Author::known_bug);
  }
  if (finding.baseline && (finding.baseline->is_regression || !is_regression(old)))
    add_comparison(id, *finding.baseline);
  file_under(id, hit, is_first ? "first" : "reduction", signatures, body.witnesses);
  transaction.commit();
}

Id Store::owner_of(const std::string& signature) const {
  return database_.run("SELECT finding_id FROM signatures WHERE signature = ?", signature);
}

std::optional<Id> Store::finding_with(const std::string& signature) const {
  const Id id = database_.run("SELECT id FROM findings WHERE id = ? AND status != 'fixed'",
                              owner_of(signature));
  return id == 0 ? std::nullopt : std::optional(id);
}

bool Store::has_finding_with_symptom(const std::string& symptom) const {
  return database_.run("SELECT 1 FROM findings WHERE symptom = ? AND status != 'fixed' LIMIT 1",
                       symptom) != 0;
}

std::vector<StoredWitness> Store::witnesses_from(Id first) const {
  Statement rows = database_.query(R"sql(
      SELECT own.rowid, finding_id, signature, iif(witness = '', json, witness), witness != ''
      FROM signatures own JOIN findings ON findings.id = finding_id JOIN programs ON programs.id = program_id
      WHERE own.rowid >= ? AND (witness != '' OR NOT EXISTS (SELECT 1 FROM signatures
        WHERE finding_id = own.finding_id AND rowid < own.rowid))
      ORDER BY 1)sql",
                                   first);
  std::vector<StoredWitness> all;
  while (rows.step()) {
    all.push_back({rows.integer(), rows.integer(), rows.text(), program_from_json(rows.text())});
    if (rows.integer() != 0) all.back().fingerprint = parse_fingerprint(all.back().signature);
  }
  return all;
}

std::vector<Finding> Store::findings(std::optional<Id> campaign) const {
  Statement rows = database_.query(
      select_findings(
          "WHERE ?1 IN (0, findings.campaign_id) ORDER BY status NOT IN ('new', 'regressed'), "
          "compared.is_regression IS NOT 1, severity != 'high', severity != 'medium', id"),
      campaign.value_or(0));
  std::vector<Finding> found;
  while (rows.step()) found.push_back(read_finding(rows));
  return found;
}

Finding Store::finding(Id id) const {
  Statement row = database_.query(select_findings("WHERE id = ?"), id);
  step_to_finding(row, id, database_);
  return read_finding(row);
}

FindingBody Store::finding_body(Id id) const {
  Statement row = database_.query(
      "SELECT json, traceback, repro, exhibit, environment_id, collect_env FROM findings "
      "JOIN programs ON programs.id = program_id JOIN campaigns ON campaigns.id = campaign_id "
      "JOIN environments ON environments.id = environment_id WHERE findings.id = ?",
      id);
  step_to_finding(row, id, database_);
  FindingBody body{
      program_from_json(row.text()), row.text(), row.text(), details_from_json(row.text()), {},
      environment(row.integer()),    row.text()};
  Statement trials = database_.query(
      "SELECT environment_id, outcome FROM trials WHERE finding_id = ? ORDER BY id", id);
  while (trials.step())
    body.trials.push_back({environment(trials.integer()),
                           parse_stored<TrialOutcome>(kTrialOutcomeNames, trials.text())});
  Statement witnesses = database_.query(
      "SELECT witness, signature FROM signatures WHERE finding_id = ? AND witness != '' ORDER BY "
      "rowid",
      id);
  while (witnesses.step())
    body.witnesses.push_back(
        {program_from_json(witnesses.text()), parse_fingerprint(witnesses.text())});
  body.marks = marks(id);
  return body;
}

void Store::count_runs(Id finding, Reproduction more) {
  database_.run("UPDATE findings SET failed_runs = failed_runs + ?, runs = runs + ? WHERE id = ?",
                more.failed, more.runs, finding);
}

void Store::redescribe(const Finding& finding, const FindingBody& body) {
  database_.run(R"sql(
      UPDATE findings SET renewed_at = CURRENT_TIMESTAMP, runs = 1, failed_runs = 1,
        (kind, severity, stage, title, detail, symptom, traits, traceback, repro, exhibit) =
        (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
      WHERE id = ?)sql",
                finding.kind, finding.severity, finding.stage, finding.title, finding.detail,
                finding.symptom, join(finding.traits, "\n"), body.traceback, body.repro,
                to_json(body.details), finding.id);
}

void Store::add_trial(Id finding, const Trial& trial) {
  Transaction transaction(database_);
  database_.run("REPLACE INTO trials (finding_id, environment_id, outcome) VALUES (?, ?, ?)",
                finding, add_environment(trial.environment), trial.outcome);
  transaction.commit();
}

}  // namespace viewfuzz

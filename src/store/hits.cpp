// The store's hits, which double as the queue of work for triage.
#include "ir/json.h"
#include "ops/validate.h"
#include "store/store.h"

namespace viewfuzz {
namespace {

// A claim lapses, since its lane may have been killed along with the supervisor.
constexpr std::string_view kClaimed = "coalesce(claimed_at > datetime('now', '-30 minutes'), 0)";

constexpr std::string_view kNeedsWork = "(state = 'waiting' OR audit = 'due')";

// Hits that are filed without being reduced are picked for an audit by their number.
constexpr std::string_view kAuditOneIn20 = "audit = iif(id % 20 = 0, 'due', NULL)";

}  // namespace

Id Store::add_hit(Id campaign, const Hit& hit, const HitBody& body) {
  Transaction transaction(database_);
  const Id program = add_program(body.program);
  const Id slice = add_program(body.slice);
  const Id id = database_.run(
      "INSERT INTO hits (campaign_id, program_index, program_id, slice_id, severity, symptom, "
      "traits, ops, baseline, passed_on, changed_function, compiles, state) "
      "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 'waiting') RETURNING id",
      campaign, body.program_index, program, slice, hit.severity, hit.symptom,
      join(hit.traits, "\n"), hit.ops, hit.baseline ? name_of(*hit.baseline) : "", hit.passed_on,
      hit.changed_function, hit.baseline && hit.passed_on.empty() ? 1 : 0);
  trim_queue();
  transaction.commit();
  return id;
}

std::optional<Hit> Store::claim_hit(Id campaign, std::int64_t lane, const Chooser& choose,
                                    Shard shard) {
  // The newest hits are enough to choose from, and keep this quick in a long run.
  Statement rows = database_.query(
      cat("SELECT hits.id, severity, symptom, traits, hits.ops, ", kClaimed, R"sql(,
            screened, iif(audit = 'due', finding_id, 0),
            -- What another campaign's baseline did says nothing of this one's.
            iif(campaign_id = ?1 OR passed_on != '', hits.baseline, '') AS outcome, passed_on,
            iif(campaign_id = ?1, changed_function, '')
          FROM hits INDEXED BY hits_to_do CROSS JOIN campaigns ON campaigns.id = campaign_id
            CROSS JOIN environments theirs ON theirs.id = environment_id
            CROSS JOIN environments ours ON ours.id = (SELECT environment_id FROM campaigns WHERE id = ?1)
          WHERE )sql",
          kNeedsWork, R"sql( AND (campaign_id = ?1 OR hits.id % ?2 = ?3)
            AND (theirs.id = ours.id OR state = 'waiting'
                 AND (theirs.device = 'cpu', theirs.backend, theirs.subclass, theirs.settings) =
                     (ours.device = 'cpu', ours.backend, ours.subclass, ours.settings) AND )sql",
          kCampaignIsOver,
          ") ORDER BY outcome NOT IN ('passes', 'fails differently'), hits.id DESC LIMIT 1000"),
      campaign, shard.count, shard.index);
  std::vector<Hit> waiting;
  while (rows.step()) {
    waiting.push_back({rows.integer(), parse_stored<Severity>(kSeverityNames, rows.text()),
                       rows.text(), parse_traits(rows.text()), rows.integer(), rows.integer() != 0,
                       rows.integer(), rows.integer(),
                       enum_named<TrialOutcome>(kTrialOutcomeNames, rows.text()), rows.text(),
                       rows.text()});
  }
  const std::optional<std::size_t> chosen = choose(waiting);
  if (!chosen) return std::nullopt;
  // Another lane may have been quicker.
  const Id claimed =
      database_.run(cat("UPDATE hits SET claimed_by = ?, claimed_at = CURRENT_TIMESTAMP "
                        "WHERE id = ? AND ",
                        kNeedsWork, " AND NOT ", kClaimed, " RETURNING id"),
                    lane, waiting.at(*chosen).id);
  return claimed == 0 ? std::nullopt : std::optional(waiting[*chosen]);
}

std::optional<HitBody> Store::hit_body(Id hit) const {
  Statement row = database_.query(
      cat("SELECT program_index, whole.json, slice.json FROM hits "
          "JOIN programs whole ON whole.id = program_id JOIN programs slice ON slice.id = slice_id "
          "WHERE hits.id = ? AND ",
          kNeedsWork),
      hit);
  if (!row.step()) return std::nullopt;
  return HitBody{row.integer(), program_from_json(row.text()), program_from_json(row.text())};
}

void Store::save_progress(Id hit, const Program& slice) {
  database_.run("UPDATE programs SET json = ? WHERE id = (SELECT slice_id FROM hits WHERE id = ?)",
                to_json(slice), hit);
}

std::vector<std::int64_t> Store::lanes_with_claims() const {
  Statement rows = database_.query(cat(
      "SELECT DISTINCT claimed_by FROM hits INDEXED BY hits_to_do WHERE claimed_by NOT NULL AND ",
      kNeedsWork));
  std::vector<std::int64_t> lanes;
  while (rows.step()) lanes.push_back(rows.integer());
  return lanes;
}

void Store::release_hits(std::int64_t lane) {
  database_.run(cat("UPDATE hits INDEXED BY hits_to_do SET claimed_by = NULL, claimed_at = NULL "
                    "WHERE claimed_by = ? AND ",
                    kNeedsWork),
                lane);
}

void Store::mark_unconfirmed(Id hit) {
  database_.run("UPDATE hits SET state = 'unconfirmed' WHERE id = ? AND state = 'waiting'", hit);
  // An audit that comes to nothing says nothing.
  database_.run("UPDATE hits SET audit = NULL WHERE id = ? AND audit = 'due'", hit);
}

void Store::reclassify_hit(Id hit, TrialOutcome baseline) {
  database_.run("UPDATE hits SET baseline = ? WHERE id = ?", baseline, hit);
}

void Store::charge(Id hit, std::int64_t compiles, Id screened) {
  database_.run(
      "UPDATE hits SET compiles = compiles + ?, screened = ?, claimed_by = NULL, claimed_at = NULL "
      "WHERE id = ?",
      compiles, screened, hit);
}

void Store::file_unreduced(Id hit, const std::string& signature) {
  Transaction transaction(database_);
  file_under(owner_of(signature), hit, "pattern", {});
  transaction.commit();
}

void Store::file_duplicate(Id hit, const std::vector<std::string>& signatures,
                           const std::vector<Witness>& witnesses) {
  Transaction transaction(database_);
  file_under(owner_of(signatures.back()), hit, "reduction", signatures, witnesses);
  transaction.commit();
}

void Store::file_under(Id finding, Id hit, std::string_view by,
                       const std::vector<std::string>& signatures,
                       const std::vector<Witness>& witnesses) {
  // A hit that is filed for the second time has been audited, and keeps the record of the first.
  database_.run(
      cat("UPDATE hits SET state = 'filed', finding_id = ?1, filed_by = iif(audit = 'due', "
          "filed_by, ?2), ",
          signatures.empty()
              ? kAuditOneIn20
              : "audit = iif(audit = 'due', iif(finding_id = ?1, 'right', 'misfiled'), audit)",
          " WHERE id = ?3"),
      finding, by, hit);
  for (const auto& [program, fingerprint] : witnesses) {
    database_.run("INSERT OR IGNORE INTO signatures VALUES (?, ?, ?)", signature_of(fingerprint),
                  finding, to_json(program));
  }
  for (const std::string& signature : signatures)
    database_.run("INSERT OR IGNORE INTO signatures VALUES (?, ?, '')", signature, finding);
  trim_samples(finding);
}

}  // namespace viewfuzz

// The store's hits, which double as the queue of work for triage.
#include "ir/json.h"
#include "store/store.h"

namespace viewfuzz {

void Store::add_hit(Id campaign, const Hit& hit, const HitBody& body) {
  Transaction transaction(database_);
  const std::optional<Id> known = finding_with(hit.symptom);
  const Id program = add_program(body.program);
  const Id slice = known ? program : add_program(body.slice);
  const Id id = database_.run(
      "INSERT INTO hits (campaign_id, program_index, program_id, slice_id, severity, symptom, "
      "traits, ops, state) "
      "VALUES (?, ?, ?, ?, ?, ?, ?, ?, 'waiting') RETURNING id",
      campaign, body.program_index, program, slice, hit.severity, hit.symptom,
      join(hit.traits, "\n"), hit.ops);
  if (known) file_under(*known, id, {});
  transaction.commit();
}

std::optional<Hit> Store::claim_hit(Id campaign, std::int64_t lane, const Chooser& choose) {
  Transaction transaction(database_);
  // A claim lapses, since its lane may have been killed along with the supervisor. The newest hits
  // are enough to choose from, and keep this quick in a long run.
  Statement rows = database_.query(
      "SELECT hits.id, severity, symptom, traits, hits.ops, "
      "       coalesce(claimed_at > datetime('now', '-30 minutes'), 0) "
      "FROM hits JOIN campaigns ON campaigns.id = campaign_id WHERE state = 'waiting' "
      "AND environment_id = (SELECT environment_id FROM campaigns WHERE id = ?) "
      "ORDER BY hits.id DESC LIMIT 1000",
      campaign);
  std::vector<Hit> waiting;
  while (rows.step()) {
    waiting.push_back({rows.integer(), rows.text(), rows.text(), parse_traits(rows.text()),
                       rows.integer(), rows.integer() != 0});
  }
  const std::optional<std::size_t> chosen = choose(waiting);
  if (!chosen) return std::nullopt;
  database_.run("UPDATE hits SET claimed_by = ?, claimed_at = CURRENT_TIMESTAMP WHERE id = ?", lane,
                waiting.at(*chosen).id);
  transaction.commit();
  return waiting[*chosen];
}

HitBody Store::hit_body(Id hit) const {
  Statement row =
      database_.query("SELECT program_index, program_id, slice_id FROM hits WHERE id = ?", hit);
  row.step();
  return {row.integer(), program(row.integer()), program(row.integer())};
}

void Store::save_progress(Id hit, const Program& slice) {
  database_.run("UPDATE programs SET json = ? WHERE id = (SELECT slice_id FROM hits WHERE id = ?)",
                to_json(slice), hit);
}

void Store::release_hits(std::int64_t lane) {
  database_.run(
      "UPDATE hits SET claimed_by = NULL, claimed_at = NULL WHERE state = 'waiting' AND claimed_by "
      "= ?",
      lane);
}

void Store::mark_unconfirmed(Id hit) {
  database_.run("UPDATE hits SET state = 'unconfirmed' WHERE id = ? AND state = 'waiting'", hit);
}

void Store::file_duplicate(Id hit, const std::vector<std::string>& signatures) {
  Transaction transaction(database_);
  file_under(finding_with(signatures.back()).value(), hit, signatures);
  transaction.commit();
}

void Store::file_under(Id finding, Id hit, const std::vector<std::string>& signatures) {
  database_.run("UPDATE hits SET state = 'filed', finding_id = ? WHERE id = ?", finding, hit);
  for (const std::string& signature : signatures) {
    database_.run("INSERT OR IGNORE INTO signatures VALUES (?, ?)", signature, finding);
    database_.run(
        "UPDATE hits SET state = 'filed', finding_id = ? WHERE state = 'waiting' AND symptom = ?",
        finding, signature);
  }
}

}  // namespace viewfuzz

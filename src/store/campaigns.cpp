// The store's campaigns and their counters.
#include "store/store.h"

namespace viewfuzz {

Id Store::add_environment(const Environment& environment) {
  return database_.run(
      cat("INSERT INTO environments (", kEnvironmentColumns,
          ") VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) "
          "ON CONFLICT DO UPDATE SET conda = conda RETURNING id"),
      environment.python, environment.device, environment.backend.name(), environment.backend_path,
      environment.python_version, environment.torch, environment.triton, environment.device_name,
      environment.vector_isa, environment.conda ? 1 : 0, environment.subclass,
      join(environment.settings, "\n",
           [](const auto& setting) { return setting.first + '=' + setting.second; }),
      environment.sources);
}

Id Store::begin_campaign(const Environment& environment, std::int64_t seed,
                         std::string_view profile, int jobs) {
  Transaction transaction(database_);
  const Id campaign = database_.run(
      "INSERT INTO campaigns (environment_id, seed, profile, jobs, uid, active_at) "
      "VALUES (?, ?, ?, ?, hex(randomblob(16)), CURRENT_TIMESTAMP) RETURNING id",
      add_environment(environment), seed, profile, jobs);
  transaction.commit();
  return campaign;
}

void Store::end_campaign(Id campaign, double cpu_seconds) {
  database_.run(
      "UPDATE campaigns SET finished_at = CURRENT_TIMESTAMP, cpu_seconds = ? WHERE id = ?",
      cpu_seconds, campaign);
  database_.run("DELETE FROM corpus WHERE aim = ?", aimed_part(campaign));
}

void Store::keep_alive(Id campaign) {
  database_.run("UPDATE campaigns SET active_at = CURRENT_TIMESTAMP WHERE id = ?", campaign);
}

bool Store::wants_collect_env(Id campaign) const {
  return database_.run(
             "SELECT collect_env = '' AND (SELECT count(*) FROM findings WHERE campaign_id = ?1) % "
             "10 = 1 "
             "FROM environments WHERE id = (SELECT environment_id FROM campaigns WHERE id = ?1)",
             campaign) != 0;
}

void Store::save_collect_env(Id campaign, std::string_view text) {
  database_.run(
      "UPDATE environments SET collect_env = ? "
      "WHERE id = (SELECT environment_id FROM campaigns WHERE id = ?)",
      text, campaign);
}

Environment Store::environment(Id id) const {
  Statement row =
      database_.query(cat("SELECT ", kEnvironmentColumns, " FROM environments WHERE id = ?"), id);
  row.step();
  Environment found{row.text(),         row.text(), Backend::named(row.text()),
                    row.text(),         row.text(), row.text(),
                    row.text(),         row.text(), row.text(),
                    row.integer() != 0, row.text()};
  for (const std::string& line : split_lines(row.text())) {
    const std::size_t equals = line.find('=');
    found.settings[line.substr(0, equals)] = line.substr(equals + 1);
  }
  found.sources = row.text();
  return found;
}

std::optional<std::int64_t> Store::take_program_index(Id campaign, std::int64_t limit) {
  const std::int64_t taken = database_.run(
      "UPDATE campaigns SET next_program = next_program + 1 WHERE id = ? AND next_program < ? "
      "RETURNING next_program",
      campaign, limit);
  return taken == 0 ? std::nullopt : std::optional(taken - 1);
}

void Store::count_judged(Id campaign, std::int64_t ops, std::optional<double> checked,
                         std::optional<double> float_checked, const std::vector<TestedOp>& tested,
                         std::int64_t data_sets) {
  Transaction transaction(database_);
  for (const TestedOp& entry : tested) {
    database_.run(
        "INSERT INTO tested VALUES (?, ?, ?, 1) ON CONFLICT DO UPDATE SET programs = programs + 1",
        campaign, entry.op, entry.dtype);
  }
  database_.run(
      "UPDATE campaigns SET programs = programs + 1, ops = ops + ?, data_sets = data_sets + ?, "
      "checked_sum = checked_sum + ?, checked_count = checked_count + ?, "
      "float_sum = float_sum + ?, float_count = float_count + ? WHERE id = ?",
      ops, data_sets, checked.value_or(0), checked ? 1 : 0, float_checked.value_or(0),
      float_checked ? 1 : 0, campaign);
  transaction.commit();
}

void Store::count_seconds(Id campaign, const LaneSeconds& more) {
  database_.run(
      "UPDATE campaigns SET search_seconds = search_seconds + ?, finding_seconds = finding_seconds "
      "+ ?, duplicate_seconds = duplicate_seconds + ? WHERE id = ?",
      more.search, more.findings, more.duplicates, campaign);
}

void Store::count_avoided(Id campaign) {
  database_.run("UPDATE campaigns SET avoided = avoided + 1 WHERE id = ?", campaign);
}

void Store::count_unjudged(Id campaign, std::string_view outcome, std::string_view reason,
                           std::int64_t program_index) {
  Transaction transaction(database_);
  database_.run("UPDATE campaigns SET programs = programs + 1 WHERE id = ?", campaign);
  database_.run(
      "INSERT INTO unjudged VALUES (?, ?, ?, 1, ?) ON CONFLICT DO UPDATE SET programs = programs + "
      "1",
      campaign, outcome, reason, program_index);
  transaction.commit();
}

CampaignTotals Store::totals(Id campaign) const {
  Statement row = database_.query(
      R"sql(
      SELECT seed, programs, ops, checked_sum / checked_count, float_sum / float_count, cpu_seconds,
        sum(hits), sum(hits * (state = 'waiting')), sum(hits * (state = 'unconfirmed')),
        sum(duplicates), sum(duplicate_compiles), sum(audited), sum(misfiled), avoided,
        sum(hits * (state = 'dropped')), data_sets, search_seconds, finding_seconds, duplicate_seconds
      FROM campaigns LEFT JOIN tallies ON campaign_id = id WHERE id = ?)sql",
      campaign);
  row.step();
  CampaignTotals totals{row.integer(), row.integer(), row.integer(), row.real(),    row.real(),
                        row.real(),    row.integer(), row.integer(), row.integer(), row.integer(),
                        row.integer(), row.integer(), row.integer(), row.integer(), row.integer()};
  totals.data_sets = row.integer();
  totals.seconds = {row.real(), row.real(), row.real()};
  Statement reasons = database_.query(
      "SELECT outcome, reason, programs, first_program FROM unjudged WHERE campaign_id = ? ORDER "
      "BY programs DESC, reason",
      campaign);
  while (reasons.step())
    totals.unjudged.push_back(
        {reasons.text(), reasons.text(), reasons.integer(), reasons.integer()});
  return totals;
}

std::vector<Campaign> Store::campaigns() const {
  Statement rows = database_.query(
      "SELECT id, profile, started_at, finished_at, environment_id, baseline, changed_lines, "
      "changed_lines_reached FROM campaigns "
      "ORDER BY started_at, id");
  std::vector<Campaign> all;
  while (rows.step()) {
    all.push_back({rows.integer(),
                   rows.text(),
                   rows.text(),
                   rows.text(),
                   environment(rows.integer()),
                   {},
                   rows.text(),
                   rows.integer(),
                   rows.integer()});
    all.back().totals = totals(all.back().id);
  }
  return all;
}

std::vector<TestedOp> Store::tested() const {
  Statement rows =
      database_.query("SELECT op, dtype, sum(programs) FROM tested GROUP BY op, dtype");
  std::vector<TestedOp> all;
  while (rows.step()) all.push_back({rows.text(), rows.text(), rows.integer()});
  return all;
}

}  // namespace viewfuzz

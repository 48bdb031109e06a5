// What the store holds of comparisons with a baseline.
#include "store/store.h"

namespace viewfuzz {
namespace {

// The campaigns that compare the same two torches as campaign ?1.
constexpr std::string_view kSameGate = R"sql(
    (SELECT others.id FROM campaigns others JOIN campaigns own USING (environment_id, baseline)
     WHERE own.id = ?1 AND NOT others.folded))sql";

}  // namespace

void Store::begin_gate(Id campaign, const std::string& baseline,
                       const std::vector<ChangedLine>& lines) {
  Transaction transaction(database_);
  database_.run("UPDATE campaigns SET baseline = ?, changed_lines = ? WHERE id = ?", baseline,
                std::ssize(lines), campaign);
  for (const ChangedLine& line : lines) {
    database_.run("INSERT INTO changed_lines VALUES (?, ?, ?, ?, ?, ?, ?, 0)", campaign, line.file,
                  line.line, line.function, line.text, line.at_import ? 1 : 0, line.marker);
  }
  for (const Finding& finding : findings()) {
    if (finding.status == Status::fixed ||
        (!is_regression(finding) && finding.status != Status::regressed))
      continue;
    database_.run(R"sql(
        INSERT INTO comparisons (finding_id, campaign_id, state) SELECT ?1, ?2, 'waiting'
        FROM environments theirs, environments ours
        WHERE theirs.id = (SELECT environment_id FROM campaigns WHERE id = ?3)
          AND ours.id = (SELECT environment_id FROM campaigns WHERE id = ?2)
          AND (theirs.device = 'cpu', theirs.backend, theirs.subclass) =
              (ours.device = 'cpu', ours.backend, ours.subclass))sql",
                  finding.id, campaign, finding.campaign);
  }
  transaction.commit();
}

std::optional<Id> Store::claim_comparison(Id campaign) {
  const Id finding = database_.run(R"sql(
      UPDATE comparisons SET state = 'claimed' WHERE campaign_id = ?1 AND finding_id =
        (SELECT finding_id FROM comparisons WHERE campaign_id = ?1 AND state = 'waiting')
      RETURNING finding_id)sql",
                                   campaign);
  return finding == 0 ? std::nullopt : std::optional(finding);
}

void Store::add_comparison(Id finding, const BaselineResult& result) {
  database_.run("REPLACE INTO comparisons VALUES (?, ?, 'done', ?, ?, ?, ?)", finding,
                result.campaign, result.name, result.outcome, result.is_regression ? 1 : 0,
                result.detail);
}

void Store::reach_markers(Id campaign, const Markers& markers) {
  if (markers.empty()) return;
  Transaction transaction(database_);
  database_.run(
      "UPDATE changed_lines SET reached = 1 WHERE campaign_id = ? AND NOT reached "
      "AND marker IN (SELECT value FROM json_each(?))",
      campaign, cat('[', join(markers, ","), ']'));
  database_.run(
      "UPDATE campaigns SET changed_lines_reached = changed_lines_reached + ? WHERE id = ?",
      database_.run("SELECT changes()"), campaign);
  transaction.commit();
}

void Store::add_fix(Id campaign, const Fix& fix) {
  database_.run("INSERT OR IGNORE INTO fixes VALUES (?, ?, ?)", campaign, fix.title, fix.link);
}

std::int64_t Store::unsettled(Id campaign) const {
  return database_.run(R"sql(
      SELECT (SELECT count(*) FROM hits WHERE campaign_id = ?1 AND state = 'waiting'
                AND baseline = 'passes' AND severity != 'low') +
             (SELECT count(*) FROM comparisons WHERE campaign_id = ?1 AND state != 'done'))sql",
                       campaign);
}

std::pair<std::int64_t, std::int64_t> Store::hits_unjudged_on_baseline(Id campaign) const {
  Statement row = database_.query(
      "SELECT sum(baseline = 'not judged'), count(*) FROM hits WHERE campaign_id = ?", campaign);
  row.step();
  return {row.integer(), row.integer()};
}

std::optional<Gate> Store::gate(Id campaign) const {
  Statement name =
      database_.query("SELECT baseline FROM campaigns WHERE id = ? AND baseline != ''", campaign);
  if (!name.step()) return std::nullopt;
  Gate gate{name.text(), {campaign}};
  for (Statement rows = database_.query(cat("SELECT * FROM ", kSameGate), campaign); rows.step();)
    gate.campaigns.insert(rows.integer());
  Statement lines = database_.query(
      cat("SELECT file, line, function, text, at_import, marker, (SELECT max(reached) FROM "
          "changed_lines WHERE (file, line) = (own.file, own.line) AND campaign_id IN ",
          kSameGate, ") FROM changed_lines own WHERE campaign_id = ?1 ORDER BY file, line"),
      campaign);
  while (lines.step()) {
    gate.lines.push_back({lines.text(), lines.integer(), lines.text(), lines.text(),
                          lines.integer() != 0, lines.integer(), lines.integer() != 0});
  }
  Statement fixes = database_.query(
      cat("SELECT DISTINCT title, link FROM fixes WHERE campaign_id IN ", kSameGate, " ORDER BY 1"),
      campaign);
  while (fixes.step()) gate.fixes.push_back({fixes.text(), fixes.text()});
  Statement old = database_.query(
      cat("SELECT symptom, count(*) FROM hits WHERE state = 'waiting' AND baseline = 'fails' AND "
          "campaign_id IN ",
          kSameGate, " GROUP BY 1 ORDER BY 2 DESC, 1"),
      campaign);
  while (old.step()) gate.backlog.push_back({old.text(), old.integer()});
  gate.unsettled = database_.run(
      "SELECT count(*) FROM hits WHERE campaign_id = ? AND state = 'waiting' AND severity != 'low' "
      "AND baseline IN ('passes', 'fails differently')",
      campaign);
  return gate;
}

std::string Store::passed_on(Id campaign, Id entry) const {
  const Environment here =
      environment(database_.run("SELECT environment_id FROM campaigns WHERE id = ?", campaign));
  Statement rows = database_.query(
      "SELECT environment_id FROM corpus_features WHERE entry_id = ? AND features != '' "
      "ORDER BY id DESC",
      entry);
  const auto target = [](const Environment& one) {
    return std::tuple(is_cuda(one), one.backend, one.subclass, one.settings, one.device_name,
                      one.vector_isa.substr(0, one.vector_isa.find(' ')));
  };
  while (rows.step()) {
    const Environment there = environment(rows.integer());
    const bool is_patched = !there.sources.empty() && there.sources != here.sources;
    if (target(there) == target(here) && (there.torch != here.torch || is_patched) &&
        release_of(there.torch) <= release_of(here.torch))
      return cat("torch ", there.torch, " in an earlier campaign");
  }
  return "";
}

}  // namespace viewfuzz

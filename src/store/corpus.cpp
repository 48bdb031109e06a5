// The store's corpus, and the coverage that decides what enters it.
#include <unordered_set>

#include "ir/json.h"
#include "store/store.h"

namespace viewfuzz {
namespace {

constexpr std::string_view kEnvironmentOfCampaign =
    "(SELECT environment_id FROM campaigns WHERE id = ?1)";

Features parse_features(const std::string& text) {
  Features features;
  std::istringstream words(text);
  for (Feature feature = 0; words >> feature;) features.push_back(feature);
  return features;
}

}  // namespace

std::int64_t Store::add_coverage(Id campaign, const Features& features) {
  if (features.empty()) return 0;
  Transaction transaction(database_);
  Statement insert =
      database_.query(cat("INSERT OR IGNORE INTO coverage SELECT ", kEnvironmentOfCampaign,
                          ", value FROM json_each(?2) RETURNING 1"),
                      campaign, cat('[', join(features, ","), ']'));
  std::int64_t added = 0;
  while (insert.step()) ++added;
  transaction.commit();
  return added;
}

FeatureCounts Store::coverage(Id campaign) const {
  Statement rows =
      database_.query(cat("SELECT feature >> ?2, count(*) FROM coverage WHERE environment_id = ",
                          kEnvironmentOfCampaign, " GROUP BY 1"),
                      campaign, kFeatureHashBits);
  FeatureCounts counts{};
  while (rows.step()) {
    const auto kind = static_cast<std::size_t>(rows.integer());
    if (kind < counts.size()) counts.at(kind) = rows.integer();
  }
  return counts;
}

Id Store::add_to_corpus(const std::string& generator, const Program& program) {
  const std::string json = to_json(program);
  return database_.run(
      "INSERT INTO corpus (aim, hash, json) VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET aim = aim "
      "RETURNING id",
      generator, cat(stable_hash(json)), json);
}

void Store::add_tried_entry(Id campaign, const std::string& generator, const Program& program,
                            const Features& features) {
  Transaction transaction(database_);
  save_features(campaign, add_to_corpus(generator, program), features);
  transaction.commit();
}

std::optional<CorpusEntry> Store::claim_untried_entry(Id campaign, const std::string& generator,
                                                      Shard shard) {
  Transaction transaction(database_);
  Statement row = database_.query(
      cat("SELECT id, json FROM corpus WHERE aim = ?2 AND id % ?3 = ?4 AND NOT EXISTS "
          "(SELECT 1 FROM corpus_features "
          "WHERE entry_id = corpus.id AND environment_id = ",
          kEnvironmentOfCampaign, ") ORDER BY id DESC LIMIT 1"),
      campaign, generator, shard.count, shard.index);
  std::optional<CorpusEntry> entry;
  while (row.step()) entry = {row.integer(), row.text()};
  if (entry)
    database_.run(cat("INSERT INTO corpus_features (environment_id, entry_id) VALUES (",
                      kEnvironmentOfCampaign, ", ?2)"),
                  campaign, entry->id);
  transaction.commit();
  return entry;
}

void Store::save_features(Id campaign, Id entry, const Features& features) {
  // The entry may have been dropped meanwhile.
  database_.run(cat("REPLACE INTO corpus_features (environment_id, entry_id, features) SELECT ",
                    kEnvironmentOfCampaign, ", id, ?3 FROM corpus WHERE id = ?2"),
                campaign, entry, join(features, " "));
}

std::vector<CorpusEntry> Store::corpus_after(Id campaign, const std::string& generator,
                                             Id last) const {
  Statement rows = database_.query(
      cat("SELECT tried.id, json, features FROM corpus_features tried CROSS JOIN corpus ON "
          "corpus.id = entry_id "
          "WHERE tried.id > ?3 AND aim = ?2 AND features != '' AND environment_id = ",
          kEnvironmentOfCampaign, " ORDER BY 1"),
      campaign, generator, last);
  std::vector<CorpusEntry> entries;
  while (rows.step()) entries.push_back({rows.integer(), rows.text(), parse_features(rows.text())});
  return entries;
}

std::vector<CorpusPart> Store::corpus_parts() const {
  Statement rows =
      database_.query("SELECT aim, count(*), sum(length(json)) FROM corpus GROUP BY aim");
  std::vector<CorpusPart> parts;
  while (rows.step()) parts.push_back({rows.text(), rows.integer(), rows.integer()});
  return parts;
}

std::vector<CorpusEntry> Store::corpus(const std::string& generator) const {
  Statement rows =
      database_.query("SELECT id, json FROM corpus WHERE aim = ? ORDER BY id", generator);
  std::vector<CorpusEntry> entries;
  while (rows.step()) entries.push_back({rows.integer(), rows.text()});
  return entries;
}

void Store::minimize_corpus() {
  Transaction transaction(database_);
  // A claim may be left from a lane that was killed.
  database_.run("DELETE FROM corpus_features WHERE features IS NULL");
  Statement rows = database_.query(
      "SELECT aim || ' ' || environment_id, corpus.id, features FROM corpus JOIN corpus_features "
      "tried "
      "ON tried.id = (SELECT max(id) FROM corpus_features WHERE entry_id = corpus.id) ORDER BY "
      "length(json), hash");
  std::map<std::string, std::unordered_set<Feature>> covered;
  std::vector<Id> spare;
  while (rows.step()) {
    std::unordered_set<Feature>& seen = covered[rows.text()];
    const Id entry = rows.integer();
    const std::size_t before = seen.size();
    for (const Feature feature : parse_features(rows.text())) seen.insert(feature);
    if (seen.size() == before) spare.push_back(entry);
  }
  for (const Id entry : spare) database_.run("DELETE FROM corpus WHERE id = ?", entry);
  transaction.commit();
}

}  // namespace viewfuzz

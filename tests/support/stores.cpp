#include "tests/support/stores.h"

#include "ir/json.h"
#include "tests/support/programs.h"

namespace viewfuzz {
namespace {

Program chain_of(int ops) {
  std::vector<Op> chain{{"neg", {x0}}};
  while (std::ssize(chain) < ops) chain.push_back({"neg", {t(chain.size() - 1)}});
  return program_of({{DType::float32, {1, 2}}}, chain);
}

}  // namespace

Night::Night(Store& store, const std::string& torch)
    : campaign(store.begin_campaign({.device = "cpu", .torch = torch}, 1, "default", 1)),
      store_(store) {}

Id Night::hit(const std::string& symptom) {
  store_.count_judged(campaign, 1, 1.0, std::nullopt, {{"neg", "float32"}});
  const Id id = store_.add_hit(campaign, {0, Severity::high, symptom},
                               {programs_++, chain_of(2), chain_of(1)});
  if (store_.finding_with(symptom)) store_.file_unreduced(id, symptom);
  return id;
}

Id Night::find(const std::vector<std::string>& signatures, int ops, Id hit_id) {
  store_.add_finding(campaign, hit_id != 0 ? hit_id : hit("wrong"), signatures,
                     {.kind = Kind::value, .severity = Severity::high, .title = signatures.back()},
                     {chain_of(ops), "", "repro of " + signatures.back()});
  return store_.finding_with(signatures.back()).value();
}

std::string contents(const Store& store) {
  std::multiset<std::string> lines;
  for (const Finding& finding : store.findings()) {
    const FindingBody body = store.finding_body(finding.id);
    std::set<std::string> details;
    for (const Trial& trial : body.trials)
      details.insert(cat(trial.environment.torch, trial.outcome));
    for (const char* signature : {"alone", "bridge", "left", "right"}) {
      if (store.owner_of(signature) == finding.id) details.insert(signature);
    }
    for (const Witness& witness : body.witnesses) details.insert(signature_of(witness.fingerprint));
    if (const std::optional<BaselineResult>& there = finding.baseline)
      details.insert(cat(there->name, there->outcome, there->is_regression));
    lines.insert(cat(finding.title, ": ", finding.hits, " hits, ", finding.status, ", ",
                     finding.link, ", ", finding.note, ", ", body.marks.size(), " marks, ",
                     stable_hash(to_json(body.program) + body.repro), ", ", join(details, " ")));
  }
  for (const Campaign& campaign : store.campaigns()) {
    const CampaignTotals& totals = campaign.totals;
    lines.insert(cat(campaign.environment.torch, ": ", totals.programs, " programs, ", totals.hits,
                     " hits, ", totals.waiting, " waiting, ", campaign.baseline,
                     join(store.coverage(campaign.id), " ")));
  }
  for (const CorpusPart& part : store.corpus_parts()) lines.insert(cat(part.entries, " entries"));
  for (const TestedOp& tested : store.tested())
    lines.insert(cat(tested.op, tested.dtype, tested.programs));
  return join(lines, "\n");
}

std::int64_t run_sql(const std::filesystem::path& database, const std::string& sql) {
  return Database(database, false).run(sql);
}

}  // namespace viewfuzz

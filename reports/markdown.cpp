#include "reports/markdown.h"

#include <algorithm>
#include <iomanip>

#include "base/text.h"
#include "reports/draft.h"
#include "reports/escape.h"
#include "reports/gate.h"
#include "reports/markdown_table.h"
#include "reports/text.h"

namespace viewfuzz {
namespace {

std::string headline(const Report& report) {
  std::int64_t programs = 0;
  for (const Campaign& campaign : report.campaigns) programs += campaign.totals.programs;
  const std::string source = cat(" from ", count_of(programs, "program"), " in ",
                                 count_of(std::ssize(report.campaigns), "campaign"), '.');
  if (report.gate) return markdown_text(gate_line(*report.gate, regressions_of(report))) + '.';
  if (report.entries.empty()) return "No findings" + source;
  const auto alarming =
      std::count_if(report.entries.begin(), report.entries.end(),
                    [](const Report::Entry& entry) { return turns_run_red(entry.finding); });
  return cat(count_of(std::ssize(report.entries), "finding"), source, " **", alarming,
             alarming == 1 ? " needs" : " need",
             " attention:** new or regressed, and above low severity.");
}

std::string overview_table(const Report& report) {
  std::vector<std::vector<std::string>> rows{
      {"finding", "status", "severity", "kind", "stage", "hits", "title"}};
  for (const auto& [finding, body] : report.entries) {
    rows.push_back({cat(finding.id), markdown_text(status_word(finding)),
                    markdown_text(name_of(finding.severity)), markdown_text(name_of(finding.kind)),
                    markdown_text(name_of(finding.stage)), cat(finding.hits),
                    markdown_code(finding.title)});
  }
  return markdown_table(rows);
}

std::string campaigns_table(const std::vector<Campaign>& campaigns) {
  std::vector<std::vector<std::string>> rows{{"campaign", "started (UTC)", "tested", "profile",
                                              "seed", "programs", "not judged", "elements checked",
                                              "hits"}};
  for (const Campaign& campaign : campaigns) {
    const CampaignTotals& totals = campaign.totals;
    rows.push_back(
        {cat(campaign.id), markdown_code(campaign.started_at),
         markdown_code(environment_line(campaign.environment)), markdown_text(campaign.profile),
         cat(totals.seed), cat(totals.programs),
         cat(totals.count("invalid") + totals.count("inconclusive") + totals.count("refused")),
         cat(std::fixed, std::setprecision(1), 100 * totals.checked_fraction, '%'),
         cat(totals.hits)});
  }
  return markdown_table(rows);
}

}  // namespace

std::string markdown_report(const Report& report) {
  std::string text = cat("# viewfuzz report\n\n", headline(report), '\n');
  if (!report.entries.empty()) text += '\n' + overview_table(report);
  if (report.gate) text += gate_markdown(*report.gate);
  if (!report.campaigns.empty()) text += '\n' + campaigns_table(report.campaigns);
  for (const auto& [finding, body] : report.entries) text += '\n' + issue_draft(finding, body);
  return text;
}

}  // namespace viewfuzz

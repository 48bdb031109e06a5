#include "reports/summary.h"

#include <algorithm>
#include <array>
#include <span>

#include "base/text.h"
#include "reports/escape.h"
#include "reports/gate.h"
#include "reports/markdown_table.h"
#include "reports/text.h"

namespace viewfuzz {
namespace {

// GitHub drops a job summary of more than a megabyte.
constexpr std::size_t kMostRows = 200;
constexpr std::size_t kMostListings = 10;
constexpr std::int64_t kMostListedOps = 30;

constexpr std::array<std::pair<Status, std::string_view>, 3> kSections{
    {{Status::fresh, "New"}, {Status::regressed, "Regressed"}, {Status::fixed, "Fixed"}}};

using Entries = std::vector<const Report::Entry*>;

Entries news_with(const Report& report, Status status) {
  Entries entries;
  for (const Report::Entry& entry : report.entries) {
    if (is_unreported(entry.finding) && entry.finding.status == status) entries.push_back(&entry);
  }
  return entries;
}

std::string news_table(const Entries& entries) {
  std::vector<std::vector<std::string>> rows{{"finding", "severity", "kind", "stage", "title"}};
  for (const Report::Entry* entry : std::span(entries).first(std::min(entries.size(), kMostRows))) {
    const Finding& finding = entry->finding;
    rows.push_back({cat(finding.id), markdown_text(name_of(finding.severity)),
                    markdown_text(name_of(finding.kind)), markdown_text(name_of(finding.stage)),
                    markdown_code(one_line(finding.title)) +
                        (finding.link.empty() ? "" : ' ' + markdown_link(one_line(finding.link)))});
  }
  return markdown_table(rows) +
         (entries.size() > kMostRows ? "\nThe report has the others.\n" : "");
}

std::string listings(const Entries& entries) {
  std::string text;
  std::size_t shown = 0;
  for (const Report::Entry* entry : entries) {
    if (!turns_run_red(entry->finding) || entry->finding.ops > kMostListedOps ||
        ++shown > kMostListings)
      continue;
    text += '\n' + markdown_block(finding_summary(entry->finding, entry->body));
  }
  return text;
}

std::string last_campaign(const Campaign& campaign) {
  const CampaignTotals& totals = campaign.totals;
  return cat("The last campaign began at ", markdown_code(campaign.started_at), " UTC, and tested ",
             markdown_code(environment_line(campaign.environment)), " with seed ", totals.seed,
             ". It judged ", totals.judged(), " of ", count_of(totals.programs, "program"),
             ", and left ", totals.waiting, " of its ", count_of(totals.hits, "hit"),
             " for the next.\n");
}

// Regressions, then the change, and old bugs last.
std::string gate_sections(const Report& report) {
  Entries regressions;
  Entries old;
  for (const Report::Entry& entry : report.entries) {
    const Finding& finding = entry.finding;
    if (is_open(finding) && is_regression_in(*report.gate, finding)) {
      regressions.push_back(&entry);
    } else if (is_open(finding) && is_unreported(finding)) {
      old.push_back(&entry);
    }
  }
  std::string text;
  if (!regressions.empty()) {
    text += cat("\n## Regressions\n", listings(regressions), '\n', news_table(regressions),
                "\n`viewfuzz repro ID` prints a script that fails here and not on the baseline.\n");
  }
  text += gate_markdown(*report.gate);
  if (const Entries fixed = news_with(report, Status::fixed); !fixed.empty())
    text += folded(count_of(std::ssize(fixed), "finding") + " fixed", news_table(fixed));
  if (!old.empty())
    text += folded("Old bugs: " + count_of(std::ssize(old), "finding") + " not reported before",
                   news_table(old));
  return text;
}

}  // namespace

std::string news_line(const Report& report) {
  if (report.gate) return gate_line(*report.gate, regressions_of(report));
  std::vector<std::string> parts;
  for (const auto& [status, heading] : kSections) {
    if (const std::size_t count = news_with(report, status).size())
      parts.push_back(cat(count, ' ', status));
  }
  return parts.empty() ? "nothing new" : join(parts, ", ");
}

std::string night_line(const Report& report) {
  if (report.problem.empty()) return news_line(report);
  const auto has_news = [&](const Report::Entry& entry) {
    return report.gate ? needs_attention(report, entry.finding) : is_unreported(entry.finding);
  };
  return cat("ERROR, too little was tested",
             std::ranges::any_of(report.entries, has_news) ? "; " + news_line(report) : "");
}

std::string summary_report(const Report& report) {
  std::string text = cat(
      "# viewfuzz: ", report.gate ? markdown_text(night_line(report)) : night_line(report), '\n');
  if (!report.problem.empty())
    text += cat("\n**The run was cut short:**\n\n", markdown_block(report.problem));
  if (!report.warnings.empty())
    text += cat("\n**Warnings:**\n\n", markdown_block(join(report.warnings, "\n")));
  if (report.gate)
    return cat(text, gate_sections(report), '\n', last_campaign(report.campaigns.back()));
  if (!report.campaigns.empty()) text += '\n' + last_campaign(report.campaigns.back());
  for (const auto& [status, heading] : kSections) {
    if (const Entries entries = news_with(report, status); !entries.empty())
      text += cat("\n## ", heading, "\n\n", news_table(entries), listings(entries));
  }
  const auto count = [&](const auto& counts) {
    return std::count_if(report.entries.begin(), report.entries.end(),
                         [&](const Report::Entry& entry) { return counts(entry.finding); });
  };
  return cat(text, "\nNot listed: ",
             count([](const Finding& f) { return is_open(f) && !is_unreported(f); }),
             " reported before and still open, and ",
             count([](const Finding& f) { return f.status == Status::known; }),
             " known. `viewfuzz repro ID` prints a finding's script.\n");
}

}  // namespace viewfuzz

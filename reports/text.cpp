#include "reports/text.h"

#include <algorithm>
#include <iomanip>
#include <numeric>

#include "python/render.h"

namespace viewfuzz {
namespace {

constexpr std::size_t kMostReasons = 5;
constexpr double kMostlyChecked = 0.9;

std::string clock_time(double seconds) {
  const auto whole = static_cast<std::int64_t>(seconds);
  const auto two_digits = [](std::int64_t n) { return cat(std::setw(2), std::setfill('0'), n); };
  return cat(whole >= 3600 ? cat(whole / 3600, ':', two_digits(whole / 60 % 60)) : cat(whole / 60),
             ':', two_digits(whole % 60));
}

std::vector<std::vector<std::string>> history(const std::vector<Mark>& marks) {
  std::vector<std::vector<std::string>> rows;
  rows.reserve(marks.size());
  for (const Mark& mark : marks) {
    rows.push_back({mark.at, cat("by a ", mark.author),
                    cat(mark.status, mark.link.empty() ? "" : "  ", one_line(mark.link),
                        mark.note.empty() ? "" : "  ", one_line(mark.note, 2000))});
  }
  return rows;
}

std::string one_decimal(double value) { return cat(std::fixed, std::setprecision(1), value); }

}  // namespace

std::string table(const std::vector<std::vector<std::string>>& rows) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const auto& row : rows) {
    for (std::size_t i = 0; i + 1 < row.size(); ++i)
      text += row[i] + std::string(widths[i] - row[i].size() + 2, ' ');
    text += row.back() + '\n';
  }
  return text;
}

std::string environment_line(const Environment& environment) {
  const bool uses_triton = !environment.triton.empty() && environment.device != "cpu";
  const std::string line =
      cat("torch ", environment.torch, uses_triton ? ", Triton " + environment.triton : "", ", ",
          environment.backend, environment.subclass.empty() ? "" : " with " + environment.subclass,
          " on ", environment.device, " (", environment.device_name,
          environment.vector_isa.empty() ? "" : ", vector instructions: " + environment.vector_isa,
          ')', environment.settings.empty() ? "" : " under ", settings_line(environment));
  return one_line(line, line.size());
}

std::string reproduction_remark(const Finding& finding) {
  const auto [failed, runs] = finding.reproduction;
  return runs == 0 ? "" : cat(", fails in ", failed, " of ", count_of(runs, "run"));
}

std::string finding_line(const Finding& finding) {
  return cat(finding.id == 0 ? "" : cat('#', finding.id, "  "), finding.severity, "  ",
             finding.kind, "  ", is_regression(finding) ? "regression  " : "",
             one_line(finding.title),
             finding.status == Status::fresh && finding.link.empty()
                 ? ""
                 : cat("  (", finding.status, finding.link.empty() ? "" : ": ",
                       one_line(finding.link), ')'));
}

std::string baseline_remarks(const Finding& finding, const FindingDetails& details) {
  if (!finding.baseline) return "";
  const BaselineResult& there = *finding.baseline;
  std::string text = cat("On ", one_line(there.name), ": ",
                         there.outcome == TrialOutcome::passes ? "as in eager"
                         : there.detail.empty()                ? std::string(name_of(there.outcome))
                                                               : one_line(there.detail, 300),
                         '\n');
  if (!there.is_regression || details.changed_lines.empty()) return text;
  text += "It passes through these changed lines:\n";
  for (const std::string& line : details.changed_lines) text += cat("    ", one_line(line), '\n');
  return text;
}

std::string finding_summary(const Finding& finding, const FindingBody& body) {
  const FindingDetails& details = body.details;
  return cat(
      finding_line(finding), "    ",
      finding.stage == Stage::decomposition && details.culprit
          ? ""
          : cat(finding.stage, details.culprit ? ": " : ""),
      one_line(describe(details.culprit)),
      finding.hits == 0 ? "" : ", " + count_of(finding.hits, "hit"), reproduction_remark(finding),
      "\n\n", indent(render_listing(body.program), "    "), "\n    ", one_line(finding.detail, 300),
      '\n', indent(baseline_remarks(finding, details), "    "),
      details.workaround.empty() ? "" : cat("    Workaround: ", one_line(details.workaround), '\n'),
      join(details.resembles, "", [](const std::string& title) {
        return cat("    It resembles: ", one_line(title), '\n');
      }));
}

std::string finding_page(const Finding& finding, const FindingBody& body) {
  std::string text = cat(finding_summary(finding, body), "\nIts inputs:\n\n");
  for (const std::string& line : split_lines(render_calls(body.program)))
    text += indent(one_line(line, 160), "    ");
  std::vector<std::vector<std::string>> backends;
  for (const auto& [backend, result] : body.details.backends)
    backends.push_back({backend.name(), one_line(result)});
  if (!backends.empty()) text += "\nUnder each backend:\n\n" + indent(table(backends), "    ");
  if (!body.traceback.empty()) text += "\nWhat was reported:\n\n";
  for (const std::string& line : split_lines(body.traceback))
    text += indent(one_line(line), "    ");
  text +=
      cat("\nFound with ", environment_line(body.environment), ". Status: ", finding.status, ".\n");
  for (const Trial& trial : body.trials)
    text += cat("With ", environment_line(trial.environment), ": ", trial.outcome, ".\n");
  if (!finding.note.empty()) text += cat("Note: ", one_line(finding.note, 2000), '\n');
  if (body.marks.size() > 1) text += "History:\n" + indent(table(history(body.marks)), "    ");
  if (!body.details.code.empty())
    text += cat("`show ", finding.id, " --code` prints the code that Inductor generated.\n");
  return text;
}

std::string findings_table(const std::vector<Finding>& findings) {
  std::vector<std::vector<std::string>> rows{
      {"id", "severity", "kind", "stage", "ops", "hits", "status", "title"}};
  for (const Finding& finding : findings) {
    rows.push_back({cat(finding.id), cat(finding.severity), cat(finding.kind), cat(finding.stage),
                    cat(finding.ops), cat(finding.hits), std::string(status_word(finding)),
                    one_line(finding.title)});
  }
  return table(rows);
}

std::string progress_line(double seconds, const CampaignTotals& totals, std::size_t findings) {
  return cat(clock_time(seconds), "  ", count_of(totals.programs, "program"), "  ",
             one_decimal(static_cast<double>(totals.programs) / std::max(seconds, 1.0)), "/s  ",
             totals.count("inconclusive"), " inconclusive  ", count_of(totals.hits, "hit"), "  ",
             count_of(static_cast<std::int64_t>(findings), "new finding"));
}

std::string coverage_line(const FeatureCounts& counts) {
  const std::int64_t branches = std::accumulate(counts.begin() + kFirstBranchKind,
                                                counts.begin() + kDecisionKind, std::int64_t{0});
  if (branches + counts[kDecisionKind] == 0) return "";
  return cat("The database's campaigns have seen this torch make ",
             count_of(counts[kDecisionKind], "distinct decision"),
             branches > 0 ? cat(" and take ", branches, " branches") : "", ".\n");
}

std::string campaign_summary(double seconds, const CampaignTotals& totals) {
  std::string text =
      cat("Judged ", totals.judged(), " of ", count_of(totals.programs, "program"), " in ",
          clock_time(seconds), " with seed ", totals.seed, ".\n", "Checked ",
          one_decimal(100 * totals.checked_fraction), "% of output elements to 8 ulp, and ",
          one_decimal(100 * totals.float_checked_fraction), "% of those from float arithmetic.\n",
          totals.checked_fraction < kMostlyChecked
              ? "The rest have wider bounds, which leave room for what rounding can do to them.\n"
              : "");
  if (totals.hits > 0) {
    text +=
        cat(count_of(totals.hits, "hit"), ": ",
            totals.hits - totals.waiting - totals.unconfirmed - totals.dropped,
            " filed under findings, ", totals.unconfirmed, " not confirmed, ", totals.waiting,
            " not yet reduced", totals.waiting > 0 ? " (the next run takes them up).\n" : ".\n");
  }
  if (totals.dropped > 0)
    text += cat("Too many were waiting, so ", totals.dropped, " of the commonest were dropped.\n");
  if (totals.duplicates > 0) {
    text += cat(count_of(totals.duplicates, "duplicate"), " took ",
                one_decimal(static_cast<double>(totals.duplicate_compiles) /
                            static_cast<double>(totals.duplicates)),
                " compiles each. Of ", totals.audited, " that were reduced anyway, ",
                totals.misfiled, " had been misfiled.\nDuplicates and known bugs took ",
                one_decimal(100 * totals.seconds.share_of_duplicates()), "% of the time.\n");
  }
  if (totals.avoided > 0)
    text += cat("Known bugs ruled out ", count_of(totals.avoided, "program"), ".\n");
  if (!totals.unjudged.empty()) {
    text += cat("Not judged: ", totals.count("inconclusive"), " inconclusive, ",
                totals.count("invalid"), " invalid, ", totals.count("refused"), " refused.\n");
  }
  for (std::size_t i = 0; i < std::min(totals.unjudged.size(), kMostReasons); ++i) {
    text += cat(std::setw(7), totals.unjudged[i].programs, "  ", totals.unjudged[i].reason, '\n');
  }
  return text;
}

}  // namespace viewfuzz

#include "reports/junit.h"

#include <algorithm>

#include "python/render.h"
#include "reports/escape.h"
#include "reports/gate.h"
#include "reports/text.h"

namespace viewfuzz {
namespace {

// A regression fails its case for as long as it is one.
bool is_failed(const Report& report, const Finding& finding, bool only_news) {
  return needs_attention(report, finding) && (report.gate || !only_news || is_unreported(finding));
}

std::string skip_reason(const Report& report, const Finding& finding) {
  return cat(!is_open(finding)        ? name_of(finding.status)
             : turns_run_red(finding) ? (report.gate ? "no regression" : "reported before")
                                      : "low severity",
             finding.link.empty() ? "" : ": ", finding.link,
             finding.note.empty() ? "" : cat(" (", finding.note, ')'));
}

std::string case_text(const Finding& finding, const FindingBody& body) {
  return cat(render_listing(body.program), '\n', finding.detail, '\n',
             baseline_remarks(finding, body.details), '\n', body.traceback,
             body.traceback.empty() ? "" : "\n", "Severity: ", finding.severity,
             ". Status: ", finding.status, ". Stage: ", finding.stage,
             !body.details.culprit ? "" : ", ", describe(body.details.culprit), ".\nFound with ",
             environment_line(body.environment), reproduction_remark(finding),
             ".\n`viewfuzz repro ", finding.id, "` prints a script that shows it.\n");
}

// CI systems follow a case by its name, so the name holds nothing that changes, like the status.
std::string test_case(const Report& report, const Finding& finding, const FindingBody& body,
                      bool fails) {
  const std::string text = xml_text(case_text(finding, body));
  std::string xml =
      cat("    <testcase classname=\"viewfuzz.", xml_attribute(name_of(finding.kind)),
          "\" name=\"#", finding.id, ' ', xml_attribute(finding.title), "\" time=\"0\">\n");
  if (!fails && finding.status != Status::fixed)
    xml += cat("      <skipped message=\"", xml_attribute(skip_reason(report, finding)), "\"/>\n");
  xml += fails ? cat("      <failure type=\"", xml_attribute(name_of(finding.kind)),
                     "\" message=\"", xml_attribute(finding.detail), "\">", text, "</failure>\n")
               : cat("      <system-out>", text, "</system-out>\n");
  return xml + "    </testcase>\n";
}

std::string clean_case(const std::vector<Campaign>& campaigns) {
  std::int64_t programs = 0;
  for (const Campaign& campaign : campaigns) programs += campaign.totals.programs;
  return cat("    <testcase classname=\"viewfuzz\" name=\"no findings\" time=\"0\">\n",
             "      <system-out>", count_of(programs, "program"), " in ",
             count_of(std::ssize(campaigns), "campaign"), "</system-out>\n    </testcase>\n");
}

std::string problem_case(const std::string& problem) {
  return cat("    <testcase classname=\"viewfuzz\" name=\"the run tested enough\" time=\"0\">\n",
             "      <error message=\"", xml_attribute(one_line(problem)), "\">", xml_text(problem),
             "</error>\n    </testcase>\n");
}

// It passes if all of the change was reached, and is skipped if not.
std::string reach_case(const Gate& gate, bool is_whole) {
  return cat(
      "    <testcase classname=\"viewfuzz\" name=\"the changed lines were reached\" time=\"0\">\n",
      is_whole ? "" : cat("      <skipped message=\"", xml_attribute(reach_line(gate)), "\"/>\n"),
      "      <system-out>", xml_text(gate_text(gate)), "</system-out>\n    </testcase>\n");
}

std::string test_suite(const Report& report, bool only_news) {
  const std::size_t errors = report.problem.empty() ? 0 : 1;
  std::string cases = errors > 0                               ? problem_case(report.problem)
                      : report.entries.empty() && !report.gate ? clean_case(report.campaigns)
                                                               : "";
  int failures = 0;
  int skipped = 0;
  for (const auto& [finding, body] : report.entries) {
    const bool fails = is_failed(report, finding, only_news);
    cases += test_case(report, finding, body, fails);
    failures += fails ? 1 : 0;
    skipped += !fails && finding.status != Status::fixed ? 1 : 0;
  }
  if (report.gate) {
    const bool is_whole = std::ranges::all_of(report.gate->lines, &ChangedLine::reached);
    cases += reach_case(*report.gate, is_whole);
    skipped += is_whole ? 0 : 1;
  }
  const std::string counts =
      cat(R"(name="viewfuzz" tests=")",
          std::max<std::size_t>(report.entries.size() + errors + (report.gate ? 1 : 0), 1),
          R"(" failures=")", failures, R"(" errors=")", errors, R"(" time="0")");
  return cat("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites ", counts, ">\n  <testsuite ",
             counts, " skipped=\"", skipped, "\">\n", cases, "  </testsuite>\n</testsuites>\n");
}

}  // namespace

std::string junit_report(const Report& report) { return test_suite(report, false); }

std::string nightly_junit_report(const Report& report) { return test_suite(report, true); }

}  // namespace viewfuzz

#include "reports/draft.h"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <regex>

#include "base/redact.h"
#include "ops/op_table.h"
#include "python/render.h"
#include "reports/escape.h"
#include "reports/markdown_table.h"
#include "reports/text.h"

namespace viewfuzz {
namespace {

constexpr std::size_t kMostSearchedOps = 3;
constexpr std::size_t kMostDraftElements = 10;
constexpr std::string_view kIssueSearch = "https://github.com/pytorch/pytorch/issues?q=";

// An issue has to hold every word to match, so few words find more.
std::string search_words(const Finding& finding, const Program& program) {
  std::vector<std::string> words{"compile"};
  for (const Op& op : program.ops) {
    const std::string name(base_name(op.schema));
    if (words.size() <= kMostSearchedOps && std::count(words.begin(), words.end(), name) == 0)
      words.push_back(name);
  }
  static const std::regex error(R"(\b[A-Z]\w*(Error|Exception)\b)");
  const std::string detail = one_line(finding.detail);
  if (std::smatch match; std::regex_search(detail, match, error)) words.push_back(match.str());
  return join(words, " ");
}

std::optional<double> number_in(const std::string& text) {
  char* end = nullptr;
  const double value = std::strtod(text.c_str(), &end);
  return text.empty() || *end != 0 ? std::nullopt : std::optional(value);
}

// How far a value is from the float64 result. A NaN is infinitely far from all but another NaN.
std::optional<double> baseline_error(const std::string& text,
                                     const FindingDetails::Element& element) {
  const std::optional<double> value = number_in(text);
  const std::optional<double> baseline = number_in(element.baseline);
  if (!value || !baseline) return std::nullopt;
  if (*value == *baseline || (std::isnan(*value) && std::isnan(*baseline))) return 0;
  const double distance = std::abs(*value - *baseline);
  return std::isnan(distance) ? HUGE_VAL : distance;
}

// The wrong elements that a draft shows, and how they compare with the float64 baseline.
struct ShownElements {
  std::vector<FindingDetails::Element> elements;
  std::int64_t with_baseline = 0;
  std::int64_t further = 0;  // where compiled is further from it than eager is
};

ShownElements shown_elements(const FindingDetails& details) {
  ShownElements shown;
  for (const FindingDetails::Element& element : details.elements) {
    if (!element.wrong || shown.elements.size() == kMostDraftElements) continue;
    shown.elements.push_back(element);
    const std::optional<double> eager = baseline_error(element.eager, element);
    const std::optional<double> compiled = baseline_error(element.compiled, element);
    if (!eager || !compiled) continue;
    ++shown.with_baseline;
    shown.further += *compiled > *eager ? 1 : 0;
  }
  return shown;
}

bool may_be_about_floats(const Finding& finding, const FindingDetails& details) {
  if (finding.kind != Kind::value && finding.kind != Kind::grad && finding.kind != Kind::mutation)
    return false;
  return details.subject.empty() || details.subject.find("float") != std::string::npos ||
         details.subject.find("complex") != std::string::npos;
}

std::string duplicates_step(const Finding& finding, const Program& program) {
  if (!finding.link.empty())
    return cat("- [x] Search for duplicates. This is tracked at ", markdown_link(finding.link),
               ", so add to that rather than file it again.\n");
  const std::string words = search_words(finding, program);
  return cat("- [ ] Search for duplicates, open and closed. This still has to be done. Start with ",
             markdown_code(words), ": <", kIssueSearch, percent_encoded("is:issue " + words),
             ">\n");
}

std::string filing_steps(const Finding& finding, const FindingBody& body,
                         const ShownElements& shown) {
  std::string text = duplicates_step(finding, body.program);
  const auto step = [&](const auto&... words) { text += cat("- [ ] ", words..., '\n'); };
  if (finding.stage == Stage::backend || finding.stage == Stage::subclass ||
      finding.stage == Stage::user_op) {
    step("The blame falls on the ", finding.stage,
         " under test, so this may belong in its tracker and not in PyTorch's.");
  }
  if (body.details.backends.empty()) {
    step("Run the script with `BACKEND` set to each of `eager`, `aot_eager` and `inductor`, and ",
         "add the results.");
  }
  if (shown.further < shown.with_baseline) {
    step("Compiled is not further from float64 than eager in every element shown. Say why the ",
         "difference is more than rounding.");
  } else if (shown.with_baseline == 0 && may_be_about_floats(finding, body.details)) {
    step("No float64 baseline is stored. If the wrong values come from float arithmetic, run the ",
         "program in float64, and show that compiled is further from that than eager.");
  }
  if (body.collect_env.empty()) {
    step("Run `python -m torch.utils.collect_env` where this was found, and add its output under ",
         "Versions.");
  }
  step("Run the script, and ",
       finding.link.empty() ? "file the text below with the label `topic: fuzzer`. "
                            : "add there what is new below. The label is `topic: fuzzer`. ",
       "A person must file it: PyTorch accepts no reports from autonomous agents, and viewfuzz ",
       "posts nothing.");
  return text;
}

std::string elements_section(const FindingDetails& details, const ShownElements& shown) {
  if (shown.elements.empty()) return "";
  const auto error_cell = [](const std::string& value, const FindingDetails::Element& element) {
    const std::optional<double> error = baseline_error(value, element);
    return error ? cat(std::setprecision(3), *error) : "";
  };
  std::vector<std::vector<std::string>> rows{{"element", "eager", "compiled", "allowed"}};
  if (shown.with_baseline > 0)
    rows[0].insert(rows[0].end(), {"float64", "eager's error", "compiled's error"});
  for (const FindingDetails::Element& element : shown.elements) {
    rows.push_back({markdown_code(element.where.empty() ? "[]" : element.where),
                    markdown_code(element.eager), markdown_code(element.compiled),
                    markdown_code(element.allowed), markdown_code(element.baseline),
                    error_cell(element.eager, element), error_cell(element.compiled, element)});
    rows.back().resize(rows[0].size());
  }
  std::string text = cat(
      "\n### Eager and compiled\n\n", markdown_code(details.subject),
      details.subject.empty() ? "Wrong in " : " is wrong in ", details.wrong, " of ",
      count_of(details.total, "value"), ".\n\n", markdown_table(rows),
      "\nNo tolerance was chosen. \"Allowed\" is all that a correct compiler may produce, with ",
      "fused, reordered and wider arithmetic.\n");
  if (shown.with_baseline == 0) return text;
  return cat(text, "Compiled is further from the float64 baseline than eager in ", shown.further,
             " of ", count_of(shown.with_baseline, "element"), " shown.\n");
}

std::string blame_section(const Finding& finding, const FindingDetails& details) {
  std::string text = "\n### Backends\n\n";
  if (!details.backends.empty()) {
    std::vector<std::vector<std::string>> rows{{"backend", "result"}};
    for (const auto& [backend, result] : details.backends)
      rows.push_back({markdown_code(backend.name()), markdown_text(result)});
    text += markdown_table(rows) + '\n';
  }
  text += cat("The stage to blame is ", markdown_code(name_of(finding.stage)),
              !details.culprit ? "" : ", and within it ", markdown_code(describe(details.culprit)),
              ".\n");
  if (details.workaround.empty()) return text;
  return cat(text, "\nThis makes the bug vanish:\n\n",
             markdown_block(details.workaround, "python"));
}

std::string versions_section(const FindingBody& body) {
  std::string text = cat("\n### Versions\n\nFound with ",
                         markdown_code(environment_line(body.environment)), ".\n");
  if (!body.trials.empty()) {
    std::vector<std::vector<std::string>> rows{{"run again with", "outcome"}};
    for (const Trial& trial : body.trials) {
      rows.push_back({markdown_code(environment_line(trial.environment)),
                      markdown_text(name_of(trial.outcome))});
    }
    text += '\n' + markdown_table(rows);
  }
  if (body.collect_env.empty()) return text;
  return cat(text, "\nFrom `python -m torch.utils.collect_env`:\n\n",
             markdown_block(body.collect_env));
}

}  // namespace

std::string issue_draft(const Finding& finding, const FindingBody& body) {
  const ShownElements shown = shown_elements(body.details);
  std::string text =
      cat("## Finding ", finding.id, ": ", markdown_code(finding.title), "\n\nStatus ",
          markdown_text(name_of(finding.status)), ", severity ",
          markdown_text(name_of(finding.severity)), ", kind ", markdown_text(name_of(finding.kind)),
          ", ", count_of(finding.hits, "hit"), reproduction_remark(finding), ".\n");
  if (!finding.note.empty()) text += cat("\nNote: ", markdown_code(finding.note), '\n');
  text +=
      cat("\n### Before you file\n\n", filing_steps(finding, body, shown),
          "\n### Describe the bug\n\nThe fuzzer viewfuzz found that this program behaves ",
          "differently once it is compiled:\n\n",
          markdown_block(render_listing(body.program), "python"), '\n',
          markdown_block(finding.detail +
                         (finding.baseline ? '\n' + baseline_remarks(finding, body.details) : "")),
          elements_section(body.details, shown), blame_section(finding, body.details),
          "\n### Minimal script\n\nIt exits 1 while the bug is there, and 0 once it is fixed.\n\n",
          markdown_block(shortest_repro(body.repro, body.details), "python"));
  if (!body.traceback.empty()) text += "\n### Error logs\n\n" + markdown_block(body.traceback);
  return publishable(text + versions_section(body));
}

}  // namespace viewfuzz

#include "reports/html.h"

#include <map>

#include "base/redact.h"
#include "finding/details_json.h"
#include "python/render.h"
#include "reports/escape.h"
#include "reports/gate.h"
#include "reports/json.h"
#include "reports/text.h"

namespace viewfuzz {

std::map<std::string, std::string> page_sources();  // reports/page/, embedded by CMake

namespace {

constexpr std::size_t kMostChangedRows = 5000;

// Without a "<", nothing in the data can end its element or open a comment.
std::string data_element(const std::string& id, const Json& json) {
  std::string html = cat(R"(<script type="application/json" id=")", id, R"(">)");
  for (const char c : json.dump(-1, ' ', false, Json::error_handler_t::replace)) {
    if (c == '<') {
      html += "\\u003c";
    } else {
      html += c;
    }
  }
  return html + "</script>\n";
}

// All that the page needs to open, and to filter, sort and search.
Json page_index(const Report& report) {
  Json index{{"version", report.version},  {"problem", report.problem},
             {"campaigns", Json::array()}, {"ops", report.ops},
             {"dtypes", Json::array()},    {"tested", tested_json(report.tested)},
             {"findings", Json::array()}};
  if (const std::optional<Gate>& gate = report.gate) {
    index["gate"] = {{"headline", gate_line(*gate, regressions_of(report))},
                     {"reach", reach_line(*gate)},
                     {"missed", changed_lines_listing(*gate, false, kMostChangedRows)},
                     {"reached", changed_lines_listing(*gate, true, kMostChangedRows)},
                     {"fixes", gate_json(gate, {}).at("fixes")},
                     {"backlog", backlog_listing(*gate)}};
  }
  for (const DTypeInfo& dtype : all_dtypes()) index["dtypes"].push_back(dtype.name);
  for (const Campaign& campaign : report.campaigns) {
    Json entry = campaign_json(campaign, report);
    entry.erase("findings");
    entry["seed"] = cat(campaign.totals.seed);  // JavaScript would round a large number
    entry["environment"] = environment_line(campaign.environment);
    index["campaigns"].push_back(std::move(entry));
  }
  for (const auto& [finding, body] : report.entries) {
    Json entry = finding_json(finding);
    entry["campaign"] = finding.campaign;
    entry["alarming"] = needs_attention(report, finding);
    entry["status"] = status_word(finding);
    entry["clickable"] = is_web_address(finding.link);
    entry["listing"] = render_listing(body.program);
    entry["culprit"] = describe(body.details.culprit);
    index["findings"].push_back(std::move(entry));
  }
  return index;
}

// The bulk of a finding, which the page parses only when the finding is opened.
Json page_body(const Finding& finding, const FindingBody& body) {
  Json runs = Json::array();
  runs.push_back(Json::array(
      {environment_line(body.environment) + reproduction_remark(finding), "found here"}));
  for (const Trial& trial : body.trials)
    runs.push_back(Json::array({environment_line(trial.environment), name_of(trial.outcome)}));
  return {{"exhibit", Json::parse(to_json(body.details))},
          {"inputs", render_calls(body.program)},
          {"traceback", publishable(body.traceback)},
          {"repro", publishable(shortest_repro(body.repro, body.details))},
          {"collect_env", publishable(body.collect_env)},
          {"runs", runs},
          {"baseline", baseline_remarks(finding, body.details)}};
}

}  // namespace

std::string html_report(const Report& report) {
  std::map<std::string, std::string> parts = page_sources();
  std::string& data = parts["data"] = data_element("index", page_index(report));
  for (const auto& [finding, body] : report.entries)
    data += data_element(cat("body-", finding.id), page_body(finding, body));

  // Each {{name}} in the template stands for that part. Parts are not scanned in their turn.
  std::string html;
  std::string_view rest = parts.at("page.html");
  for (std::size_t open = rest.find("{{"); open != std::string_view::npos; open = rest.find("{{")) {
    const std::size_t close = rest.find("}}", open);
    html += rest.substr(0, open);
    html += parts.at(std::string(rest.substr(open + 2, close - open - 2)));
    rest.remove_prefix(close + 2);
  }
  return html.append(rest);
}

}  // namespace viewfuzz

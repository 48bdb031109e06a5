#include "reports/report.h"

#include <iostream>
#include <set>

#include "base/error.h"
#include "cli/command.h"

#include "base/files.h"
#include "reports/draft.h"
#include "reports/html.h"
#include "reports/json.h"
#include "reports/junit.h"
#include "reports/markdown.h"
#include "reports/summary.h"

namespace viewfuzz {
namespace {

struct ReportFormat {
  std::string_view name;
  std::set<std::string> extensions;
  std::string (*render)(const Report&);
};

// `output` is empty for standard output.
ReportFormat report_format(const Arguments& arguments, const std::filesystem::path& output) {
  const std::vector<ReportFormat> formats{{"html", {".html", ".htm"}, html_report},
                                          {"md", {".md", ".markdown"}, markdown_report},
                                          {"junit", {".xml"}, junit_report},
                                          {"json", {".json"}, json_report},
                                          {"summary", {}, summary_report}};
  const bool by_name = arguments.has("format") || output.empty();
  const std::string name = arguments.text("format", "md");
  for (const ReportFormat& format : formats) {
    if (by_name ? format.name == name : format.extensions.contains(output.extension()))
      return format;
  }
  throw UserError(
      by_name
          ? cat("--format needs html, md, junit, json or summary, not \"", one_line(name), "\".")
          : cat("the name `", output.string(),
                "` does not tell the format. Pass --format html, md, junit or json."));
}

std::filesystem::path report_path(const Arguments& arguments) {
  const std::string name = arguments.text("output", "-");
  if (name == "-" || name == "/dev/stdout") return {};
  std::error_code error;
  if (name.empty() || std::filesystem::is_directory(name, error))
    throw UserError(cat("-o needs a file's name, not `", name, "`."));
  const auto resolved = [&](const std::filesystem::path& path) {
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path, error), error);
  };
  // SQLite keeps recent writes in files beside the database.
  for (const char* suffix : {"", "-wal", "-shm", "-journal"}) {
    const std::string part = resolved(database_path(arguments)).string() + suffix;
    if (std::filesystem::equivalent(name, part, error) || resolved(name) == part)
      throw UserError(cat("`", name, "` is the database itself. Give -o another file."));
  }
  return name;
}

std::optional<Id> reported_finding(const Arguments& arguments) {
  if (!arguments.has("finding")) return std::nullopt;
  const std::string text = arguments.text("finding", "");
  if (const std::optional<Id> id = parse_finding_id(text)) return id;
  throw UserError(cat("--finding needs a finding's number, not \"", one_line(text),
                      "\". `viewfuzz list` shows them."));
}

int run_report(const Arguments& arguments) {
  const std::filesystem::path output = report_path(arguments);
  const ReportFormat format = report_format(arguments, output);
  const std::optional<Id> only = reported_finding(arguments);

  const Report report = whole_report(Store(database_path(arguments), Store::Mode::existing), only);
  const std::string text = only && format.name == "md"
                               ? issue_draft(report.entries[0].finding, report.entries[0].body)
                               : format.render(report);
  if (output.empty()) {
    std::cout << text;
  } else {
    replace_file(output, text);
    std::cerr << "Wrote " << output.string() << ": "
              << count_of(std::ssize(report.entries), "finding") << ".\n";
  }
  return kExitClean;
}

}  // namespace

CliCommand report_command() {
  return {"report",
          "",
          "Write the findings as a web page, issue drafts, JUnit XML or JSON.",
          "viewfuzz report --db night.db -o report.html",
          {{{"format",
             "NAME",
             "html, md, junit, json, or summary for the news since the last `nightly` (default: by "
             "the file's extension; md without -o)",
             {"html", "md", "junit", "json", "summary"}},
            {"output,o", "FILE", "the file to write (default: standard output)"},
            {"finding", "ID", "only this finding; in Markdown, only its draft"}},
           database_flag()},
          run_report};
}

}  // namespace viewfuzz

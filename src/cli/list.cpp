#include <iostream>

#include "cli/command.h"
#include "reports/json.h"
#include "reports/text.h"

namespace viewfuzz {
namespace {

int run_list(const Arguments& arguments) {
  const std::vector<Finding> findings =
      Store(database_path(arguments), Store::Mode::existing).findings();
  if (!arguments.has("json")) {
    std::cout << (findings.empty() ? "No findings.\n" : findings_table(findings));
    return kExitClean;
  }
  Json list = Json::array();
  for (const Finding& finding : findings) list.push_back(finding_json(finding));
  std::cout << document(list);
  return kExitClean;
}

}  // namespace

CliCommand list_command() {
  return {"list",
          "",
          "List the findings, the most severe first.",
          "viewfuzz list --db night.db",
          {database_flag(), json_flag()},
          run_list};
}

}  // namespace viewfuzz

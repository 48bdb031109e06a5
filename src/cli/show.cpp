#include <iostream>

#include "cli/command.h"
#include "reports/json.h"
#include "reports/text.h"

namespace viewfuzz {
namespace {

int run_show(const Arguments& arguments) {
  const Id id = finding_operand(arguments);
  const Store store(database_path(arguments), Store::Mode::existing);
  const Finding finding = store.finding(id);
  const FindingBody body = store.finding_body(id);
  std::cout << (arguments.has("json") ? document(finding_json(finding, body))
                                      : finding_page(finding, body));
  return kExitClean;
}

}  // namespace

CliCommand show_command() {
  return {"show",
          "ID",
          "Show a finding: its program, its inputs and what differs.",
          "viewfuzz show 7",
          {database_flag(), json_flag()},
          run_show};
}

}  // namespace viewfuzz

#include <iostream>

#include "base/redact.h"
#include "cli/command.h"
#include "reports/json.h"

namespace viewfuzz {
namespace {

int run_repro(const Arguments& arguments) {
  const Id id = finding_operand(arguments);
  const std::string script =
      publishable(Store(database_path(arguments), Store::Mode::existing).finding_body(id).repro);
  std::cout << (arguments.has("json") ? document({{"id", id}, {"script", script}}) : script);
  return kExitClean;
}

}  // namespace

CliCommand repro_command() {
  return {"repro",
          "ID",
          "Print a script that shows a finding, and needs only torch.",
          "viewfuzz repro 7 > bug.py && python bug.py",
          {database_flag(), json_flag()},
          run_repro};
}

}  // namespace viewfuzz

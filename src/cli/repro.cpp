#include <iostream>

#include "base/error.h"
#include "base/redact.h"
#include "cli/repro_format.h"
#include "reports/json.h"

namespace viewfuzz {
namespace {

int run_repro(const Arguments& arguments) {
  const Id id = finding_operand(arguments);
  const ReproFormat format = repro_format_of(arguments);
  const FindingBody body = Store(database_path(arguments), Store::Mode::existing).finding_body(id);
  const std::optional<std::string> repro = repro_in(format, body.repro, body.details);
  if (!repro) {
    throw UserError(cat("finding ", id,
                        " has only the strict form. If it is from an older release, "
                        "`viewfuzz minimize ",
                        id, " -o bug.py` may make a short one."));
  }
  const std::string script = publishable(*repro);
  std::cout << (arguments.has("json") ? document({{"id", id}, {"script", script}}) : script);
  return kExitClean;
}

}  // namespace

CliCommand repro_command() {
  return {"repro",
          "ID",
          "Print a script that shows a finding, and needs only torch.",
          "viewfuzz repro 7 > bug.py && python bug.py",
          {repro_format_flag(), database_flag(), json_flag()},
          run_repro};
}

}  // namespace viewfuzz

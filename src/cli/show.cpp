#include <iostream>

#include "base/error.h"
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
  if (arguments.has("as-known")) {
    KnownBug bug{finding.title, finding.link, "", false, true, {{body.program}}};
    for (Witness witness : body.witnesses) {
      if (witness.program != body.program) continue;
      witness.fingerprint.baseline = witness.fingerprint.changed_function = "";
      bug.witnesses.front().fingerprint = witness.fingerprint;
    }
    std::cout << to_json(KnownBugs{bug});
    return kExitClean;
  }
  if (arguments.has("code") && !arguments.has("json")) {
    if (body.details.code.empty())
      throw UserError(cat("no generated code is stored for finding ", id, '.'));
    std::cout << body.details.code;
    return kExitClean;
  }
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
          {{{"code", "", "print the Triton or C++ that Inductor generated instead"},
            {"as-known", "", "print a known-bugs file with its program as the witness instead"}},
           database_flag(),
           json_flag()},
          run_show};
}

}  // namespace viewfuzz

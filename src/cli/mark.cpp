#include <iostream>

#include "cli/command.h"
#include "base/error.h"
#include "reports/json.h"
#include "reports/text.h"

namespace viewfuzz {
namespace {

int run_mark(const Arguments& arguments) {
  const Id id = finding_operand(arguments);
  const std::string& status = arguments.operands()[1];
  if (status != "new" && status != "known" && status != "fixed" && status != "ignored")
    throw UserError(cat("STATUS is new, known, fixed or ignored, not \"", one_line(status), "\"."));
  Store store(database_path(arguments), Store::Mode::writable);
  Finding finding = store.finding(id);
  finding.status = status;
  finding.link = arguments.text("link", finding.link);
  finding.note = arguments.text("note", finding.note);
  store.mark(finding);
  std::cout << (arguments.has("json") ? document(finding_json(finding))
                                      : finding_line(finding) + '\n');
  return kExitClean;
}

}  // namespace

CliCommand mark_command() {
  return {"mark",
          "ID STATUS",
          "Mark a finding as new, known, fixed or ignored.",
          "viewfuzz mark 7 known --link https://github.com/pytorch/pytorch/issues/198102",
          {{{"link", "URL", "where it is reported; an earlier link stays unless this is given"},
            {"note", "TEXT", "the same for a note"}},
           database_flag(),
           json_flag()},
          run_mark};
}

}  // namespace viewfuzz

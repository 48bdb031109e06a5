#include <iostream>

#include "base/error.h"
#include "cli/command.h"
#include "reports/json.h"
#include "reports/text.h"

namespace viewfuzz {
namespace {

int run_mark(const Arguments& arguments) {
  const Id id = finding_operand(arguments);
  const std::string& name = arguments.operands()[1];
  const std::optional<Status> status = enum_named<Status>(kStatusNames, name);
  if (!status || status == Status::regressed)
    throw UserError(cat("STATUS is new, known, fixed or ignored, not \"", one_line(name), "\"."));
  Store store(database_path(arguments), Store::Mode::writable);
  Finding finding = store.finding(id);
  finding.status = *status;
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

#include "cli/command.h"

#include "ops/op_table.h"

namespace viewfuzz {

Flags CliCommand::all_flags() const {
  Flags all;
  for (const Flags& group : flags) all.insert(all.end(), group.begin(), group.end());
  if (!all.empty())
    all.push_back({"config", "FILE", "take flags from `flag = value` lines in this file"});
  all.push_back({"help,h", "", "show this help"});
  return all;
}

const std::vector<CliCommand>& cli_commands() {
  static const std::vector<CliCommand> all{
      fuzz_command(),     nightly_command(), list_command(),   show_command(),
      repro_command(),    report_command(),  mark_command(),   check_command(),
      minimize_command(), replay_command(),  bisect_command(), merge_command(),
      generate_command(), corpus_command(),  doctor_command(), completion_command()};
  return all;
}

Report whole_report(const Store& store, std::optional<Id> only) {
  Report report = read_report(store, only);
  report.version = VIEWFUZZ_VERSION;
  for (const OpInfo& op : op_table()) report.ops.emplace_back(op_name(op));
  return report;
}

}  // namespace viewfuzz

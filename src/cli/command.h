// The commands, one to a file.
#pragma once

#include "flags/flags.h"
#include "reports/report.h"
#include "store/store.h"

namespace viewfuzz {

inline constexpr int kExitClean = 0;
inline constexpr int kExitFound = 1;
inline constexpr int kExitError = 2;
inline constexpr int kExitCannotJudge = 125;    // what `git bisect run` takes for "skip"
inline constexpr int kExitStopBisecting = 128;  // and for "give up"

struct CliCommand {
  std::string name;
  std::string operands;  // "", "ID", "ID STATUS", "FILE..." or "[ID...]"
  std::string summary;
  std::string example;
  std::vector<Flags> flags;
  int (*run)(const Arguments&) = nullptr;
  std::string more;  // for the command's own help

  // With those that every command has.
  Flags all_flags() const;
};

const std::vector<CliCommand>& cli_commands();

CliCommand fuzz_command();
CliCommand check_command();
CliCommand minimize_command();
CliCommand list_command();
CliCommand show_command();
CliCommand repro_command();
CliCommand report_command();
CliCommand generate_command();
CliCommand doctor_command();
CliCommand mark_command();
CliCommand replay_command();
CliCommand bisect_command();
CliCommand corpus_command();
CliCommand merge_command();
CliCommand nightly_command();
CliCommand completion_command();

// read_report(), with the fields that come from this binary.
Report whole_report(const Store& store, std::optional<Id> only = std::nullopt);

}  // namespace viewfuzz

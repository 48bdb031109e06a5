// The commands, one to a file, and what several of them share.
#pragma once

#include "cli/arguments.h"
#include "generators/options.h"
#include "reports/report.h"
#include "store/store.h"
#include "target/baseline.h"
#include "triage/known_bugs.h"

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

Flags json_flag();

Flags database_flag();
std::filesystem::path database_path(const Arguments& arguments);

// "7" or "#7".
std::optional<Id> parse_finding_id(std::string_view text);

// An operand as a finding's id. Throws UserError.
Id finding_operand(const Arguments& arguments, std::size_t index = 0);

// --python, --device, --backend, --subclass, --sanitize and --timeout. Where a flag is not given, a
// finding lends the device and the built-in backend or subclass that it was `found` with. It never
// lends a Python, a folder or a module: for one that needs a module, this throws UserError.
Flags target_flags();
Environment wanted_environment(const Arguments& arguments, const Environment& found = {});
Seconds timeout_of(const Arguments& arguments);

// --baseline, --baseline-rev and --baseline-patch, of which one may be given.
Flags baseline_flags();
std::optional<BaselineSource> baseline_source_of(const Arguments& arguments);

// Throws UserError if this is a path, and nothing is there.
void require_python(const std::string& python);

// --seed, --profile and the filters. Without --seed, the seed is random.
Flags generator_flags();
std::int64_t seed_of(const Arguments& arguments);
GeneratorOptions generator_options_of(const Arguments& arguments);

// --jobs, which defaults to the number of cores.
Flags jobs_flag();
int jobs_of(const Arguments& arguments);

// The user's --known files, and then viewfuzz's own list unless --from-scratch is given.
Flags known_flag();
KnownBugs known_bugs_of(const Arguments& arguments);

// read_report(), with the fields that come from this binary.
Report whole_report(const Store& store, std::optional<Id> only = std::nullopt);

// A word that a POSIX shell reads back as this text.
std::string shell_word(const std::string& text);

}  // namespace viewfuzz

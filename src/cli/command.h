// The commands, one to a file, and what several of them share.
#pragma once

#include "cli/arguments.h"
#include "generators/aim.h"
#include "store/store.h"

namespace viewfuzz {

inline constexpr int kExitClean = 0;
inline constexpr int kExitFound = 1;
inline constexpr int kExitError = 2;

struct CliCommand {
  std::string name;
  std::string operands;  // "", "ID" or "FILE..."
  std::string summary;
  std::string example;
  std::vector<Flags> flags;
  int (*run)(const Arguments&) = nullptr;
};

CliCommand fuzz_command();
CliCommand check_command();
CliCommand minimize_command();
CliCommand list_command();
CliCommand show_command();
CliCommand repro_command();
CliCommand report_command();
CliCommand generate_command();
CliCommand doctor_command();

Flags json_flag();

Flags database_flag();
std::filesystem::path database_path(const Arguments& arguments);

// "7" or "#7".
std::optional<Id> parse_finding_id(std::string_view text);

// The command's one operand as a finding's id. Throws UserError.
Id finding_operand(const Arguments& arguments);

// --python, --device, --backend, --subclass, --sanitize and --timeout. `defaults` stands in for
// those not given.
Flags target_flags();
Environment wanted_environment(const Arguments& arguments, Environment defaults = {});
Seconds timeout_of(const Arguments& arguments);

// --seed, --profile and the filters. Without --seed, the seed is random.
Flags generator_flags();
std::int64_t seed_of(const Arguments& arguments);
Aim aim_of(const Arguments& arguments);

// Reads and validates a program file. Throws UserError.
Program load_program(const std::string& path);

// A word that a POSIX shell reads back as this text.
std::string shell_word(const std::string& text);

}  // namespace viewfuzz

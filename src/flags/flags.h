// The flags that several commands share, and what each one asks for.
#pragma once

#include "finding/records.h"
#include "flags/arguments.h"
#include "generators/options.h"
#include "target/baseline.h"
#include "triage/known_bugs.h"

namespace viewfuzz {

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

// A word that a POSIX shell reads back as this text.
std::string shell_word(const std::string& text);

}  // namespace viewfuzz

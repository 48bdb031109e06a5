// The flag --format of the commands that write repros.
#pragma once

#include "cli/command.h"
#include "finding/details.h"

namespace viewfuzz {

// `best` is the short form if there is one, and else the strict one.
enum class ReproFormat : std::uint8_t { best, brief, strict, test };

Flags repro_format_flag();
ReproFormat repro_format_of(const Arguments& arguments);  // throws UserError

// Nothing if the finding has no repro in that form.
std::optional<std::string> repro_in(ReproFormat format, const std::string& strict,
                                    const FindingDetails& details);

}  // namespace viewfuzz

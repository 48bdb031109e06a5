#include "cli/repro_format.h"

#include "base/error.h"

namespace viewfuzz {

Flags repro_format_flag() {
  return {
      {"format", "FORM",
       "short, strict or test (default: short, or strict where no short script shows the bug)"}};
}

ReproFormat repro_format_of(const Arguments& arguments) {
  if (!arguments.has("format")) return ReproFormat::best;
  const std::string name = arguments.text("format", "");
  if (name == "short") return ReproFormat::brief;
  if (name == "strict") return ReproFormat::strict;
  if (name == "test") return ReproFormat::test;
  throw UserError(cat("--format takes short, strict or test, not `", one_line(name), "`."));
}

std::optional<std::string> repro_in(ReproFormat format, const std::string& strict,
                                    const FindingDetails& details) {
  const std::string& repro = format == ReproFormat::best     ? shortest_repro(strict, details)
                             : format == ReproFormat::brief  ? details.short_repro
                             : format == ReproFormat::strict ? strict
                                                             : details.test_repro;
  return repro.empty() ? std::nullopt : std::optional(repro);
}

}  // namespace viewfuzz

#include "judge/sanitizer.h"

#include <algorithm>

#include "reference/interpreter.h"
#include "repro/repro.h"

namespace viewfuzz {

Sanitized sanitize(Target& target, const Program& program) {
  Failure failure{.kind = Kind::memory, .call = program.calls.size() - 1};
  const ScriptResult result =
      target.run_script(render_repro(program, failure, target.environment(), target.timeout()));
  if (result.exit_code == 0) return {};
  const std::vector<std::string> lines = split_lines(result.output);
  const auto invalid = std::find_if(lines.begin(), lines.end(), [](const std::string& line) {
    return line.starts_with("Invalid __");
  });
  if (result.exit_code != 1 || invalid == lines.end()) {
    return {std::nullopt, "compute-sanitizer could not run the program: " +
                              one_line(lines.empty() ? "" : lines.back())};
  }
  for (const ExpectedCall& call : expect(program)) {
    if (call.best_effort) rank_as_best_effort(failure);
  }
  failure.error = {.type = "compute-sanitizer", .message = *invalid, .traceback = result.output};
  failure.detail = "compute-sanitizer: eager is clean, compiled has " + one_line(*invalid);
  return {failure};
}

}  // namespace viewfuzz

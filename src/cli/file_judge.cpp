#include "cli/file_judge.h"

#include <utility>

#include "campaign/preflight.h"
#include "base/error.h"
#include "ir/json.h"
#include "reference/expect.h"
#include "target/gpus.h"
#include "judge/judge.h"

namespace viewfuzz {
namespace {

std::size_t seats_for(const Arguments& arguments, const Environment& wanted, std::size_t tasks) {
  const std::size_t seats = std::clamp<std::size_t>(tasks, 1, jobs_of(arguments));
  if (seats == 1) return seats;
  // All of them use the first GPU.
  const std::vector<Gpu> gpus = gpus_for(wanted.device.empty() ? "cuda" : wanted.device);
  return gpus.empty() ? seats : deal_lanes({gpus.front()}, static_cast<int>(seats)).size();
}

}  // namespace

Source load_file(const std::string& path) {
  if (is_script(path)) return {load_script(path)};
  const std::string text = read_file(path);
  const std::size_t start = text.find_first_not_of(" \t\r\n\xef\xbb\xbf");
  if (!path.ends_with(".json") && start != std::string::npos && text[start] != '{')
    throw InvalidProgram(
        "this is no program in viewfuzz's JSON, and a script's name must end in .py");
  Program program = program_from_json(text);
  check_runs(program);
  return {.program = std::move(program)};
}

Source load_file_or_finding(const Arguments& arguments) {
  const std::string& name = arguments.operands().front();
  std::error_code ignored;
  if (const std::optional<Id> id = parse_finding_id(name);
      id && !std::filesystem::exists(name, ignored)) {
    const Store store(database_path(arguments), Store::Mode::existing);
    FindingBody body = store.finding_body(*id);
    Source source{std::nullopt, std::move(body.program), store.finding(*id),
                  std::move(body.environment)};
    source.environment.sanitize = needs_sanitizer(source.finding->symptom);
    return source;
  }
  try {
    return load_file(name);
  } catch (const InvalidProgram& error) {
    throw UserError(cat(name, ": ", error.what()));
  }
}

Workshop::Workshop(const Arguments& arguments, const Environment& wanted, std::size_t tasks)
    : crew(seats_for(arguments, wanted, tasks)),
      pool(crew, wanted, timeout_of(arguments), scratch.path()),
      is_proven_(crew.size()) {
  for (std::size_t seat = 0; seat < crew.size(); ++seat)
    hosts.emplace_back(wanted, arguments.has("backend"), timeout_of(arguments), scratch.path());
}

Target& Workshop::proven(std::size_t seat) {
  if (!std::exchange(is_proven_[seat], true)) prove_it_compiles(pool.worker(seat));
  return pool.worker(seat);
}

JudgedScript Workshop::judge(std::size_t seat, const Source& source) {
  return source.script ? judge_script(hosts[seat], *source.script)
                       : JudgedScript{.verdict = viewfuzz::judge(proven(seat), source.program)};
}

const Environment& Workshop::environment(std::size_t seat, const Source& source) {
  return source.script ? hosts[seat].environment() : pool.worker(seat).environment();
}

}  // namespace viewfuzz

#include "cli/file_judge.h"

#include <utility>

#include "base/error.h"
#include "campaign/preflight.h"
#include "judge/judge.h"
#include "ops/validate.h"
#include "reference/expect.h"
#include "target/gpus.h"

namespace viewfuzz {
namespace {

std::size_t slots_for(const Arguments& arguments, const Environment& wanted, std::size_t tasks) {
  const std::size_t slots = std::clamp<std::size_t>(tasks, 1, jobs_of(arguments));
  if (slots == 1) return slots;
  // All of them use the first GPU.
  const std::vector<Gpu> gpus = gpus_for(wanted.device.empty() ? "cuda" : wanted.device);
  return gpus.empty() ? slots : deal_lanes({gpus.front()}, static_cast<int>(slots)).size();
}

}  // namespace

InputFile load_file(const std::string& path) {
  if (is_script(path)) return {load_script(path)};
  const std::string text = read_file(path);
  const std::size_t start = text.find_first_not_of(" \t\r\n\xef\xbb\xbf");
  if (!path.ends_with(".json") && start != std::string::npos && text[start] != '{')
    throw InvalidProgram(
        "this is no program in viewfuzz's JSON, and a script's name must end in .py or .ipynb");
  Program program = program_from_json(text);
  check_runs(program);
  return {.program = std::move(program)};
}

InputFile load_file_or_finding(const Arguments& arguments) {
  const std::string& name = arguments.operands().front();
  std::error_code ignored;
  if (const std::optional<Id> id = parse_finding_id(name);
      id && !std::filesystem::exists(name, ignored)) {
    const Store store(database_path(arguments), Store::Mode::existing);
    FindingBody body = store.finding_body(*id);
    InputFile source{std::nullopt, std::move(body.program), store.finding(*id),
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

FileJudge::FileJudge(const Arguments& arguments, const Environment& wanted, std::size_t tasks)
    : threads(slots_for(arguments, wanted, tasks)),
      pool(threads, wanted, timeout_of(arguments), scratch.path()),
      is_proven_(threads.size()) {
  for (std::size_t slot = 0; slot < threads.size(); ++slot)
    hosts.emplace_back(wanted, arguments.has("backend"), timeout_of(arguments), scratch.path());
}

Target& FileJudge::proven(std::size_t slot) {
  if (!std::exchange(is_proven_[slot], true)) prove_it_compiles(pool.worker(slot));
  return pool.worker(slot);
}

JudgedScript FileJudge::judge(std::size_t slot, const InputFile& source) {
  return source.script ? judge_script(hosts[slot], *source.script)
                       : JudgedScript{.verdict = viewfuzz::judge(proven(slot), source.program)};
}

const Environment& FileJudge::environment(std::size_t slot, const InputFile& source) {
  return source.script ? hosts[slot].environment() : pool.worker(slot).environment();
}

}  // namespace viewfuzz

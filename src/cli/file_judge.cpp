#include "cli/file_judge.h"

#include <iostream>
#include <utility>

#include "base/error.h"
#include "campaign/preflight.h"
#include "judge/judge.h"
#include "ops/validate.h"
#include "oracles/symptom.h"
#include "reference/expect.h"
#include "target/gpus.h"

namespace viewfuzz {
namespace {

std::size_t slots_for(const Arguments& arguments, const Environment& wanted, std::size_t tasks) {
  const std::size_t slots = std::clamp<std::size_t>(tasks, 1, jobs_of(arguments));
  if (slots == 1) return slots;
  const bool has_baseline = std::ranges::any_of(
      baseline_flags(), [&](const Flag& flag) { return arguments.has(flag.name); });
  // All of them use the first GPU.
  const std::vector<Gpu> gpus = gpus_for(wanted.device.empty() ? "cuda" : wanted.device);
  return gpus.empty()
             ? slots
             : deal_lanes({gpus.front()}, static_cast<int>(slots), has_baseline ? 2 : 1).size();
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

InputFile load_named_file(const std::string& path) {
  try {
    return load_file(path);
  } catch (const InvalidProgram& error) {
    throw UserError(cat(path, ": ", error.what()));
  }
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
  return load_named_file(name);
}

FileJudge::FileJudge(const Arguments& arguments, const Environment& wanted, std::size_t tasks)
    : FileJudge(arguments, slots_for(arguments, wanted, tasks), wanted) {}

FileJudge::FileJudge(const Arguments& arguments, std::size_t slots, Environment environment)
    : threads(slots),
      pool(threads, environment, timeout_of(arguments), scratch.path()),
      wanted(std::move(environment)),
      is_proven_(threads.size()) {
  for (std::size_t slot = 0; slot < threads.size(); ++slot)
    hosts.emplace_back(wanted, arguments.has("backend"), timeout_of(arguments), scratch.path());
}

Target& FileJudge::proven(std::size_t slot) {
  if (!std::exchange(is_proven_[slot], true))
    prove_it_compiles(pool.worker(slot), baseline != nullptr);
  return pool.worker(slot);
}

JudgedScript FileJudge::judge(std::size_t slot, const InputFile& source, const ScriptJudging& how) {
  if (source.script) return judge_script(hosts[slot], *source.script, how);
  JudgedScript judged{.verdict = viewfuzz::judge(proven(slot), source.program),
                      .calls_made = std::ssize(source.program.calls)};
  judged.calls_judged = is_judged(judged.verdict) ? judged.calls_made : 0;
  return judged;
}

void FileJudge::add_baseline(const Arguments& arguments) {
  const std::optional<BaselineSource> source = baseline_source_of(arguments);
  if (!source) return;
  baseline_source_ = make_baseline(*source, wanted, scratch.path());
  baseline.reset(new FileJudge(arguments, threads.size(), baseline_source_.environment));
}

FileComparison FileJudge::compare_on_baseline(std::size_t slot, const InputFile& source,
                                              const JudgedScript& here, ScriptJudging how) {
  baseline->environment(slot, source);
  std::call_once(baseline_checked_, [&] {
    baseline_source_.environment = baseline->environment(slot, source);
    baseline_name = viewfuzz::baseline_name(baseline_source_);
  });
  const std::string warning = check_comparable(baseline_source_, environment(slot, source));
  if (!warning.empty() && !has_warned_.test_and_set()) std::cerr << "warning: " + warning + '\n';
  // Inductor writes other C++ for one thread.
  if (!here.verdict.failures.empty() && !here.calls.empty() && here.calls.front().threads == 1)
    how.options.threads = 1;
  return compare_files(here, baseline->judge(slot, source, how));
}

const Environment& FileJudge::environment(std::size_t slot, const InputFile& source) {
  return source.script ? hosts[slot].environment() : pool.worker(slot).environment();
}

}  // namespace viewfuzz

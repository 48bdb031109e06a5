#include <algorithm>
#include <csignal>
#include <iostream>

#include "base/error.h"
#include "cli/file_judge.h"
#include "cli/verdicts.h"

namespace viewfuzz {
namespace {

JudgedScript check_file(FileJudge& file_judge, std::size_t slot, const std::string& file,
                        Seconds budget) {
  InputFile source;
  try {
    source = load_file(file);
  } catch (const UserError& error) {
    return {.verdict = {Outcome::invalid, {}, error.what()}};
  }
  JudgedScript judged =
      source.script ? judge_script(file_judge.hosts[slot], *source.script, {.budget = budget})
                    : file_judge.judge(slot, source);
  if (!source.script) {
    judged.calls_made = std::ssize(source.program.calls);
    judged.calls_judged = is_judged(judged.verdict) ? judged.calls_made : 0;
  }
  if (const std::string settings = settings_line(file_judge.environment(slot, source));
      !settings.empty())
    judged.notes.push_back("it ran with " + settings);
  return judged;
}

int check_files(const Arguments& arguments, const Environment& wanted) {
  const std::vector<std::string>& files = arguments.operands();
  const Seconds budget = arguments.duration("time").value_or(kScriptBudget);
  FileJudge file_judge(arguments, wanted, files.size());
  std::vector<std::optional<JudgedScript>> results(files.size());
  std::mutex printing;
  std::size_t printed = 0;
  file_judge.threads.for_each(files.size(), [&](std::size_t slot, std::size_t index) {
    JudgedScript judged = check_file(file_judge, slot, files[index], budget);
    judged.calls.clear();
    const std::lock_guard lock(printing);
    results[index] = std::move(judged);
    for (; printed < files.size() && results[printed]; ++printed)
      (arguments.has("json") ? std::cerr : std::cout)
          << files[printed] << ": " << verdict_text(*results[printed]) << std::flush;
  });

  Json list = Json::array();
  for (std::size_t i = 0; i < files.size(); ++i)
    list.emplace_back(Json{{"file", files[i]}}).update(verdict_json(*results[i]));
  if (arguments.has("json")) std::cout << document(list);
  const auto count = [&](Outcome outcome) {
    return std::count_if(results.begin(), results.end(),
                         [&](const auto& judged) { return judged->verdict.outcome == outcome; });
  };
  if (count(Outcome::agree) == std::ssize(files)) return kExitClean;
  if (arguments.has("bisect")) return count(Outcome::diverge) > 0 ? kExitFound : kExitCannotJudge;
  return count(Outcome::diverge) > 0 && count(Outcome::invalid) == 0 ? kExitFound : kExitError;
}

int run_check(const Arguments& arguments) {
  const Environment wanted = wanted_environment(arguments);
  catch_stop_signals();
  if (!arguments.has("bisect")) return check_files(arguments, wanted);
  try {
    return check_files(arguments, wanted);
  } catch (const UserError& error) {
    // A commit at which torch is broken is neither good nor bad.
    std::cerr << "viewfuzz: " << error.what() << '\n';
    return kExitCannotJudge;
  } catch (const Interrupted&) {
    // git would take exit code 2 for "bad", and this one for "stop".
    return 128 + SIGINT;
  }
}

}  // namespace

CliCommand check_command() {
  return {
      "check",
      "FILE...",
      "Judge scripts, notebooks or program files: eager against compiled.",
      "viewfuzz check bug.py\n  git bisect run viewfuzz check --bisect bug.py",
      {{{"bisect", "", "exit 125 when a file cannot be judged, as `git bisect run` expects"},
        {"time", "TIME",
         "how long to judge one script's calls for (default: 10m); one with more is inconclusive"}},
       target_flags(),
       jobs_flag(),
       json_flag()},
      run_check,
      kScriptsAreExecuted};
}

}  // namespace viewfuzz

#include <algorithm>
#include <csignal>
#include <iostream>

#include "base/error.h"
#include "cli/diagnosis.h"
#include "cli/verdicts.h"
#include "triage/identity.h"

namespace viewfuzz {
namespace {

struct CheckedFile {
  JudgedScript judged;
  std::optional<FileComparison> comparison;
  std::optional<Script> script;
  Diagnosis diagnosis;
};

CheckedFile check_file(FileJudge& file_judge, std::size_t slot, const std::string& file,
                       ScriptJudging how) {
  InputFile source;
  try {
    source = load_file(file);
  } catch (const UserError& error) {
    return {{.verdict = {Outcome::invalid, {}, error.what()}}};
  }
  how.say = [&](const std::string& line) { std::cerr << cat(line, ", in ", file, '\n'); };
  CheckedFile checked{file_judge.judge(slot, source, how), std::nullopt, source.script};
  how.locates = false;
  JudgedScript& judged = checked.judged;
  if (const std::string settings = settings_line(file_judge.environment(slot, source));
      !settings.empty())
    judged.notes.push_back("it ran with " + settings);
  if (file_judge.baseline && judged.verdict.outcome != Outcome::invalid)
    checked.comparison = file_judge.compare_on_baseline(slot, source, judged, how);
  return checked;
}

// With a baseline, a file that fails there too is as good as one that agrees.
Outcome outcome_for_exit(const CheckedFile& checked) {
  const auto& [judged, comparison, script, diagnosis] = checked;
  if (!comparison || judged.verdict.outcome != Outcome::diverge || !comparison->regressions.empty())
    return judged.verdict.outcome;
  return comparison->is_complete ? Outcome::agree : Outcome::inconclusive;
}

int check_files(const Arguments& arguments, const Environment& wanted) {
  const std::vector<std::string>& files = arguments.operands();
  const Seconds budget = arguments.duration("time").value_or(kScriptBudget);
  const bool diagnoses = files.size() == 1 && is_script(files.front()) &&
                         !arguments.has("no-diagnosis") && !arguments.has("bisect");
  // Workers start only when they are needed, and a diagnosis can use them all.
  FileJudge file_judge(arguments, wanted,
                       diagnoses ? std::numeric_limits<int>::max() : files.size());
  file_judge.add_baseline(arguments);
  const ScriptJudging how{.budget = budget,
                          .judges_all = file_judge.baseline != nullptr,
                          .locates = !arguments.has("bisect")};
  std::ostream& out = arguments.has("json") ? std::cerr : std::cout;
  std::vector<std::optional<CheckedFile>> results(files.size());
  std::mutex printing;
  std::size_t printed = 0;
  file_judge.threads.for_each(files.size(), [&](std::size_t slot, std::size_t index) {
    CheckedFile checked = check_file(file_judge, slot, files[index], how);
    const std::lock_guard lock(printing);
    results[index] = std::move(checked);
    for (; printed < files.size() && results[printed]; ++printed) {
      auto& [judged, comparison, script, diagnosis] = *results[printed];
      out << files[printed] << ": " << verdict_text(judged)
          << (comparison ? comparison_text(judged, *comparison, file_judge.baseline_name) : "")
          << std::flush;
      if (!diagnoses) judged.calls.clear();
    }
  });
  if (auto& [judged, comparison, script, diagnosis] = results.front().value();
      diagnoses && script && !comparison && judged.verdict.outcome == Outcome::diverge &&
      judged.verdict.failures.front().severity != Severity::low) {
    diagnosis = diagnose(arguments, file_judge, *script, judged);
    out << diagnosis_text(diagnosis);
  }

  Json list = Json::array();
  for (std::size_t i = 0; i < files.size(); ++i) {
    list.emplace_back(Json{{"file", files[i]}}).update(verdict_json(results[i]->judged));
    list.back().update(comparison_json(results[i]->comparison));
    list.back().update(diagnosis_json(results[i]->diagnosis));
  }
  if (arguments.has("json")) std::cout << document(list);
  const auto count = [&](Outcome outcome) {
    return std::ranges::count_if(
        results, [&](const auto& checked) { return outcome_for_exit(*checked) == outcome; });
  };
  if (count(Outcome::agree) == std::ssize(files)) return kExitClean;
  if (arguments.has("bisect")) return count(Outcome::diverge) > 0 ? kExitFound : kExitCannotJudge;
  return count(Outcome::diverge) > 0 && count(Outcome::invalid) == 0 ? kExitFound : kExitError;
}

int print_as_known(const Arguments& arguments, const Environment& wanted) {
  const std::vector<std::string>& files = arguments.operands();
  std::vector<Program> programs;
  for (const std::string& file : files) {
    const InputFile source = load_named_file(file);
    if (source.script)
      throw UserError(cat("a witness is a program. Make one: viewfuzz minimize ", shell_word(file),
                          " -o witness.json"));
    programs.push_back(source.program);
  }
  FileJudge file_judge(arguments, wanted, files.size());
  KnownBugs bugs(files.size());
  file_judge.threads.for_each(files.size(), [&](std::size_t slot, std::size_t index) {
    Judge judge(file_judge.proven(slot), true);
    if (const std::optional<Witness> witness = live_witness(judge, programs[index], std::nullopt)) {
      bugs[index] = {.title = files[index],
                     .witnesses = {{witness->program, witness->fingerprint}}};
    } else {
      std::cerr << files[index] + " does not fail with this torch, and is left out.\n";
    }
  });
  const bool has_all =
      std::erase_if(bugs, [](const KnownBug& bug) { return bug.witnesses.empty(); }) == 0;
  std::cout << to_json(bugs);
  return has_all ? kExitClean : kExitError;
}

int run_check(const Arguments& arguments) {
  const Environment wanted = wanted_environment(arguments);
  catch_stop_signals();
  if (arguments.has("as-known")) return print_as_known(arguments, wanted);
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
         "how long to judge one script's calls for (default: 10m); one with more is inconclusive"},
        {"no-diagnosis", "",
         "if one script is given and diverges, seek no cause and no workaround"},
        {"as-known", "", "print a known-bugs file that has these programs as witnesses instead"}},
       target_flags(),
       baseline_flags(),
       jobs_flag(),
       json_flag()},
      run_check,
      kScriptsAreExecuted};
}

}  // namespace viewfuzz

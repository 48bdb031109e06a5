#include <unistd.h>

#include <algorithm>
#include <iostream>

#include "base/error.h"
#include "base/redact.h"
#include "cli/repro_format.h"
#include "cli/shrinker.h"
#include "cli/verdicts.h"
#include "ir/json.h"
#include "oracles/symptom.h"
#include "reports/json.h"
#include "reports/text.h"
#include "script/minimize_statements.h"

namespace viewfuzz {
namespace {

// Checked first, so that minutes of reduction are not lost to a typo.
std::filesystem::path output_path(const Arguments& arguments) {
  std::filesystem::path path = arguments.text("output", "");
  if (path.empty())
    throw UserError("minimize needs -o OUT.py for a script, or -o OUT.json for a program.");
  std::error_code ignored;
  const bool exists = std::filesystem::exists(path, ignored);
  if (std::filesystem::is_directory(path, ignored) ||
      access((exists ? path : std::filesystem::absolute(path).parent_path()).c_str(), W_OK) != 0) {
    throw UserError(
        cat("cannot write `", path.string(), "`. Give -o a file in a folder that exists."));
  }
  std::vector<std::string> inputs{arguments.operands().front(), database_path(arguments)};
  for (const char* flag : {"known", "config", "baseline-patch"})
    std::ranges::copy(arguments.all(flag), std::back_inserter(inputs));
  for (const std::string& input : inputs) {
    if (std::filesystem::equivalent(path, input, ignored))
      throw UserError(cat("-o would overwrite `", path.string(), "`. Give it another name."));
  }
  return path;
}

class Minimizer {
 public:
  explicit Minimizer(const Arguments& arguments)
      : arguments_(arguments),
        output_(output_path(arguments)),
        format_(repro_format_of(arguments)),
        source_(load_file_or_finding(arguments)),
        file_judge_(arguments, wanted_environment(arguments, source_.environment),
                    std::numeric_limits<int>::max()) {
    known_bugs_of(arguments);  // so that a bad file is reported at once
  }

  void run() {
    const Seconds budget = arguments_.duration("time").value_or(TriageOptions{}.budget);
    file_judge_.add_baseline(arguments_);
    const ScriptJudging how{
        .judges_all = file_judge_.baseline != nullptr, .locates = true, .say = say};
    JudgedScript judged = file_judge_.judge(0, source_, how);
    Verdict& verdict = judged.verdict;
    if (verdict.outcome != Outcome::diverge) {
      throw UserError(
          cat("there is nothing to minimize: with ",
              environment_line(file_judge_.environment(0, source_)), ", ",
              verdict.outcome == Outcome::agree ? "eager and compiled agree" : verdict.reason,
              verdict.reason.ends_with('.') ? "" : "."));
    }
    if (file_judge_.baseline) {
      comparison_ = file_judge_.compare_on_baseline(0, source_, judged, how);
      std::cerr << comparison_text(judged, *comparison_, file_judge_.baseline_name).substr(4);
      if (holds_regression()) verdict.failures = comparison_->regressions;
    }
    const Failure failure = find_symptom(verdict, source_.finding.value_or(Finding{}).symptom)
                                .value_or(verdict.failures.front());
    ops_before_ = least_ops_ =
        source_.script ? judged.calls.at(failure.call).ops : std::ssize(source_.program.ops);
    say(cat("Reducing ", count_of(ops_before_, "op"), ": ", failure.detail));
    Shrinker shrinker(arguments_, file_judge_,
                      {budget, holds_regression() ? comparison_ : std::nullopt,
                       [&](std::int64_t ops) { note_progress(ops); }});
    if (const std::optional<Shrunk> shrunk =
            source_.script ? shrinker.shrink_call(judged, failure)
                           : shrinker.shrink_program(source_.program, failure))
      return write_program(*shrunk);
    if (!source_.script)
      throw UserError(
          "the failure does not repeat in a fresh process, so there is no repro to write.");
    if (output_.extension() == ".json")
      throw UserError(cat("there is no program to write: ", shrinker.why_not,
                          ". Pass -o OUT.py to have the script itself reduced."));
    say(cat("The capture loses the bug: ", shrinker.why_not, ". The verdict stands."));
    least_ops_ = ops_before_;
    if (const std::optional<ReducedScript>& piece = shrinker.failing_piece)
      return minimize_by_statements(*piece, piece->judged.verdict.failures.front(), shrinker);
    minimize_by_statements({*source_.script, judged}, failure, shrinker);
  }

 private:
  static void say(const std::string& line) { std::cerr << line + '\n'; }

  bool holds_regression() const { return comparison_ && !comparison_->regressions.empty(); }

  void note_progress(std::int64_t ops) {
    if (ops < least_ops_) say("down to " + count_of(ops, "op"));
    least_ops_ = std::min(least_ops_, ops);
  }

  // In the form that was asked for, or else in the strict one.
  std::string chosen_repro(const std::string& strict, const FindingDetails& details) const {
    if (std::optional<std::string> repro = repro_in(format_, strict, details)) return *repro;
    say("No short form shows this bug, so the script is in the strict one.");
    return strict;
  }

  void finish(const std::string& text, Json json, const std::string& summary) {
    replace_file(output_, text);
    json.update({{"ops_before", ops_before_}, {"interrupted", stop_requested()}});
    json.update(comparison_json(comparison_));
    if (stop_requested())
      std::cerr
          << "Interrupted. This is the best so far, and has not been run in a fresh process.\n";
    if (arguments_.has("json")) {
      std::cout << document(json);
    } else {
      std::cout << summary << "\nWrote " << output_.string() << ": "
                << count_of(json.at("ops"), "op") << " of " << ops_before_ << ".\n";
    }
  }

  void write_program(const Shrunk& shrunk) {
    const auto& [result, finding, place] = shrunk;
    finish(output_.extension() == ".json" ? to_json(result.program) + '\n'
                                          : chosen_repro(result.repro, result.details),
           {{"ops", finding.ops},
            {"kind", name_of(finding.kind)},
            {"severity", name_of(finding.severity)},
            {"stage", name_of(finding.stage)},
            {"title", finding.title},
            {"culprit", describe(result.details.culprit)},
            {"workaround", result.details.workaround},
            {"link", finding.link},
            {"traits", finding.traits},
            {"captured", true}},
           finding_summary(finding, {.program = result.program, .details = result.details}));
  }

  void minimize_by_statements(const ReducedScript& script, const Failure& failure,
                              Shrinker& shrinker) {
    const MinimizedScript result = minimize_statements(
        script, file_judge_.hosts.front(),
        {.symptom = symptom_of(failure),
         .wanted = wanted_environment(arguments_),
         .found = shrinker.environment_of(script.judged.calls.at(failure.call)),
         .baseline =
             holds_regression() ? std::optional(file_judge_.baseline->wanted) : std::nullopt,
         .overrules = arguments_.has("backend"),
         .timeout = timeout_of(arguments_),
         .budget = shrinker.time_left(),
         .jobs = file_judge_.threads.size(),
         .started = started_,
         .on_progress = [&](std::int64_t ops) { note_progress(ops); },
         .say = say});
    const Finding finding{.kind = result.failure.kind,
                          .severity = result.failure.severity,
                          .title = publishable(result.failure.detail)};
    const std::string repro = chosen_repro(result.repro.empty() ? result.source : result.repro,
                                           {.short_repro = result.short_repro});
    if (repro == result.source)
      say("The script cannot check itself, so judge it with `viewfuzz check`.");
    finish(repro,
           {{"ops", result.ops},
            {"kind", name_of(finding.kind)},
            {"severity", name_of(finding.severity)},
            {"stage", name_of(result.stage)},
            {"title", finding.title},
            {"captured", false},
            {"reason", shrinker.why_not}},
           cat(finding_line(finding), "    ", result.stage, "\n\n", indent(result.source, "    ")));
  }

  const Arguments& arguments_;
  std::filesystem::path output_;
  ReproFormat format_;
  InputFile source_;
  FileJudge file_judge_;
  std::chrono::system_clock::time_point started_ = std::chrono::system_clock::now();
  std::optional<FileComparison> comparison_;
  std::int64_t ops_before_ = 0;
  std::int64_t least_ops_ = 0;
};

int run_minimize(const Arguments& arguments) {
  Minimizer minimizer(arguments);
  catch_stop_signals();
  minimizer.run();
  return kExitClean;
}

}  // namespace

CliCommand minimize_command() {
  return {"minimize",
          "FILE|ID",
          "Shrink a failing script, program file or finding to a few lines, and blame it.",
          "viewfuzz minimize model.py -o bug.py",
          {{{"output,o", "FILE", "the script to write, or the program if the name ends in .json"},
            {"time", "TIME",
             "how long to reduce for at most (default: 5m); Ctrl-C keeps the best so far"}},
           repro_format_flag(),
           target_flags(),
           baseline_flags(),
           jobs_flag(),
           known_flag(),
           database_flag(),
           json_flag()},
          run_minimize,
          kScriptsAreExecuted};
}

}  // namespace viewfuzz

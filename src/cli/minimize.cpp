#include <unistd.h>

#include <algorithm>
#include <iostream>

#include "base/error.h"
#include "base/redact.h"
#include "campaign/bug_index.h"
#include "campaign/findings.h"
#include "cli/file_judge.h"
#include "cli/verdicts.h"
#include "ir/json.h"
#include "oracles/symptom.h"
#include "reduce/edit.h"
#include "reduce/reducer.h"
#include "reports/json.h"
#include "reports/text.h"
#include "repro/repro.h"
#include "script/minimize_statements.h"
#include "triage/cures.h"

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

// Programs that may show what a script's call did, those that are quickest to compile first.
std::vector<Program> captures_of(const JudgedScript& judged, Failure failure) {
  const JudgedCall& call = judged.calls.at(failure.call);
  if (!call.program) return {};
  Program sequence = *call.program;
  for (std::size_t c = failure.call; c-- > 0;) {
    const std::optional<Program>& earlier = judged.calls[c].program;
    if (earlier && earlier->ops == sequence.ops && earlier->outputs == sequence.outputs &&
        earlier->calls[0].inputs.size() == sequence.calls[0].inputs.size())
      sequence.calls.insert(sequence.calls.begin(), earlier->calls[0]);
  }
  failure.call = 0;
  const bool same_outputs = call.program->outputs.size() == call.names.outputs.size();
  std::vector<Program> programs{
      pruned(same_outputs ? focus_on(*call.program, failure) : *call.program),
      pruned(*call.program), pruned(sequence)};
  // The reference may lose sight of a long program's values, and see them again in a part of it.
  for (Program& window : call.measured ? keep_a_window(programs.front()) : Candidates{})
    programs.push_back(std::move(window));
  return programs;
}

class Minimizer {
 public:
  explicit Minimizer(const Arguments& arguments)
      : arguments_(arguments),
        output_(output_path(arguments)),
        known_bugs_(known_bugs_of(arguments)),
        source_(load_file_or_finding(arguments)),
        budget_(arguments.duration("time").value_or(TriageOptions{}.budget)),
        file_judge_(arguments, wanted_environment(arguments, source_.environment),
                    std::numeric_limits<int>::max()) {}

  void run() {
    file_judge_.add_baseline(arguments_);
    const ScriptJudging how{.judges_all = file_judge_.baseline != nullptr};
    JudgedScript judged = file_judge_.judge(0, source_, how);
    Verdict& verdict = judged.verdict;
    if (verdict.outcome != Outcome::diverge) {
      throw UserError(cat(
          "there is nothing to minimize: with ",
          environment_line(file_judge_.environment(0, source_)), ", ",
          verdict.outcome == Outcome::agree ? "eager and compiled agree" : verdict.reason, '.'));
    }
    if (file_judge_.baseline) {
      comparison_ = file_judge_.compare_on_baseline(0, source_, judged, how);
      std::cerr << comparison_text(judged, *comparison_, file_judge_.baseline_name).substr(4);
      if (holds_regression()) verdict.failures = comparison_->regressions;
    }
    deadline_ = after(budget_);
    failure_ = find_symptom(verdict, source_.finding.value_or(Finding{}).symptom)
                   .value_or(verdict.failures.front());
    ops_before_ = least_ops_ =
        source_.script ? judged.calls.at(failure_.call).ops : std::ssize(source_.program.ops);
    std::cerr << "Reducing " << count_of(ops_before_, "op") << ": " << failure_.detail << '\n';
    if (source_.script) {
      minimize_script(judged);
    } else if (!minimize_program(file_judge_.pool,
                                 holds_regression() ? &file_judge_.baseline->pool : nullptr,
                                 {focus_on(source_.program, failure_), source_.program})) {
      throw UserError(
          "the failure does not repeat in a fresh process, so there is no repro to write.");
    }
  }

 private:
  bool holds_regression() const { return comparison_ && !comparison_->regressions.empty(); }

  void look_up_known_bug(Target& target, Triage& result, Finding& finding) const {
    if (result.witnesses.empty() || stop_requested()) return;
    Witness& witness = result.witnesses.front();
    Judge judge(target, true);
    const BugIndex::Entry* entry = nullptr;
    BugIndex index(known_bugs_, target, true);
    // The experiments are made only once there is something to compare with.
    const auto measured = [&](const BugIndex::Entry& /*entry*/) {
      if (!witness.fingerprint.is_measured) measure_fingerprint(judge, witness);
      return std::optional<std::int64_t>(0);
    };
    try {
      entry = index.identify(result.witnesses, measured);
    } catch (const Interrupted&) {
      // The repro is worth more than its link.
    }
    if (entry != nullptr) apply_known_bug(*entry->known, finding);
  }

  void note_progress(std::int64_t ops) {
    if (ops < least_ops_) std::cerr << "down to " << count_of(ops, "op") << '\n';
    least_ops_ = std::min(least_ops_, ops);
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

  bool minimize_program(Target& target, Target* baseline, const std::vector<Program>& programs) {
    Triage result;
    const auto keep = [&](const Program& program, const Failure& failure, const Backend& backend) {
      result.program = program;
      result.failure = failure;
      result.stage = stage_of(backend);
      note_progress(std::ssize(program.ops));
    };
    try {
      Judge judge(target, false,
                  {baseline, comparison_ && comparison_->baseline != TrialOutcome::passes});
      result =
          triage(judge, programs, symptom_of(failure_),
                 {.identifies = false, .budget = deadline_ - Clock::now(), .on_progress = keep});
      if (result.result != Triage::Result::confirmed) return false;
    } catch (const Interrupted&) {
      if (result.program.ops.empty()) throw;
      result.repro =
          render_repro(result.program, result.failure, target.environment(), target.timeout());
    }
    Finding finding = finding_of(result);
    look_up_known_bug(target, result, finding);
    if (holds_regression()) {
      finding.status = Status::fresh;
      finding.baseline = {file_judge_.baseline_name, comparison_->baseline, true};
    }
    finish(output_.extension() == ".json" ? to_json(result.program) + '\n' : result.repro,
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
    return true;
  }

  void minimize_script(const JudgedScript& judged) {
    const JudgedCall& call = judged.calls.at(failure_.call);
    Environment environment = file_judge_.environment(0, source_);
    if (!environment.device.starts_with(call.device.substr(0, 3))) environment.device = call.device;
    const bool is_named = !is_custom(call.backend);
    if (is_named) environment.backend = call.backend;

    std::string why = call.mismatch  ? "it is not in the data of a tensor"
                      : call.program ? "its backend is the script's own"
                                     : call.uncaptured;
    if (call.program && !call.mismatch && (is_named || arguments_.has("backend"))) {
      WorkerPool pool(file_judge_.threads, environment, timeout_of(arguments_),
                      file_judge_.scratch.path());
      pool.for_each(pool.width(), [](Target& slot, std::size_t /*index*/) { slot.environment(); });
      deadline_ = after(budget_);  // starting workers is no reducing
      std::optional<Worker> baseline;
      if (holds_regression()) {
        Environment old = file_judge_.baseline->wanted;
        std::tie(old.device, old.backend) = std::tie(environment.device, environment.backend);
        baseline.emplace(old, timeout_of(arguments_), file_judge_.scratch.path());
      }
      if (minimize_program(pool, baseline ? &*baseline : nullptr, captures_of(judged, failure_)))
        return;
      why = "the captured program does not show the bug";
    }
    if (output_.extension() == ".json")
      throw UserError(cat("there is no program to write: ", why,
                          ". Pass -o OUT.py to have the script itself reduced."));
    std::cerr << "The capture loses the bug: " << why << ". The verdict stands.\n";
    least_ops_ = ops_before_;
    minimize_own_statements(judged, environment, why);
  }

  void minimize_own_statements(const JudgedScript& judged, const Environment& environment,
                               const std::string& why) {
    const MinimizedScript result = minimize_statements(
        {*source_.script, judged}, file_judge_.hosts.front(),
        {.symptom = symptom_of(failure_),
         .wanted = wanted_environment(arguments_),
         .found = environment,
         .baseline =
             holds_regression() ? std::optional(file_judge_.baseline->wanted) : std::nullopt,
         .overrules = arguments_.has("backend"),
         .timeout = timeout_of(arguments_),
         .budget = deadline_ - Clock::now(),
         .jobs = file_judge_.threads.size(),
         .started = started_,
         .on_progress = [&](std::int64_t ops) { note_progress(ops); },
         .say = [](const std::string& line) { std::cerr << line << '\n'; }});
    const Finding finding{.kind = result.failure.kind,
                          .severity = result.failure.severity,
                          .title = publishable(result.failure.detail)};
    finish(result.repro,
           {{"ops", result.ops},
            {"kind", name_of(finding.kind)},
            {"severity", name_of(finding.severity)},
            {"stage", name_of(result.stage)},
            {"title", finding.title},
            {"captured", false},
            {"reason", why}},
           cat(finding_line(finding), "    ", result.stage, "\n\n", indent(result.source, "    ")));
  }

  const Arguments& arguments_;
  std::filesystem::path output_;
  KnownBugs known_bugs_;
  InputFile source_;
  Seconds budget_;
  FileJudge file_judge_;
  std::chrono::system_clock::time_point started_ = std::chrono::system_clock::now();
  Clock::time_point deadline_;
  std::optional<FileComparison> comparison_;
  Failure failure_;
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

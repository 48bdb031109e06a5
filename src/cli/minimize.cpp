#include <unistd.h>

#include <iostream>

#include "campaign/lane.h"
#include "campaign/preflight.h"
#include "cli/command.h"
#include "ir/error.h"
#include "ir/json.h"
#include "reports/json.h"
#include "reports/text.h"
#include "target/files.h"
#include "triage/edit.h"
#include "triage/judge.h"
#include "triage/signature.h"

namespace viewfuzz {
namespace {

struct Source {
  Program program;
  Environment environment;
  std::string symptom;  // a finding's; a file is reduced for its worst failure
};

Source load_source(const Arguments& arguments) {
  const std::string& name = arguments.operands().front();
  std::error_code ignored;
  if (const std::optional<Id> id = parse_finding_id(name);
      id && !std::filesystem::exists(name, ignored)) {
    const Store store(database_path(arguments), Store::Mode::existing);
    FindingBody body = store.finding_body(*id);
    return {std::move(body.program), std::move(body.environment), store.finding(*id).symptom};
  }
  try {
    return {load_program(name)};
  } catch (const InvalidProgram& error) {
    throw UserError(cat(name, ": ", error.what()));
  }
}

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
  return path;
}

int run_minimize(const Arguments& arguments) {
  const std::filesystem::path output = output_path(arguments);
  const Source source = load_source(arguments);
  const TriageOptions options{
      .budget = arguments.duration("time").value_or(TriageOptions{}.budget),
      .on_progress = [ops = source.program.ops.size()](const Program& smaller) mutable {
        if (smaller.ops.size() < ops)
          std::cerr << "down to " << count_of(std::ssize(smaller.ops), "op") << '\n';
        ops = smaller.ops.size();
      }};
  catch_stop_signals();
  const ScratchFolder scratch;
  Environment wanted = wanted_environment(arguments, source.environment);
  wanted.sanitize =
      wanted.sanitize || source.symptom.find("compute-sanitizer") != std::string::npos;
  Worker worker(wanted, timeout_of(arguments), scratch.path());
  prove_it_compiles(worker);

  const Verdict verdict = judge(worker, source.program);
  if (verdict.outcome != Outcome::diverge) {
    throw UserError(
        cat("there is nothing to minimize: with ", environment_line(worker.environment()), ", ",
            verdict.outcome == Outcome::agree ? "eager and compiled agree" : verdict.reason, '.'));
  }
  const Failure failure = find_symptom(verdict, source.symptom).value_or(verdict.failures.front());
  std::cerr << "Reducing " << count_of(std::ssize(source.program.ops), "op") << ": "
            << failure.detail << '\n';
  const Triage result = triage(worker, {focus_on(source.program, failure), source.program},
                               symptom_of(failure), options);
  if (result.result != Triage::Result::confirmed) {
    throw UserError(
        "the failure does not repeat in a fresh process, so there is no repro to write.");
  }

  write_file(output, output.extension() == ".json" ? to_json(result.program) + '\n' : result.repro);
  const Finding finding = finding_of(result);
  if (arguments.has("json")) {
    std::cout << document({{"ops_before", source.program.ops.size()},
                           {"ops", finding.ops},
                           {"kind", finding.kind},
                           {"severity", finding.severity},
                           {"stage", finding.stage},
                           {"title", finding.title}});
  } else {
    std::cout << finding_summary(finding, result.program) << "\nWrote " << output.string() << ": "
              << count_of(finding.ops, "op") << " of " << source.program.ops.size() << ".\n";
  }
  return kExitClean;
}

}  // namespace

CliCommand minimize_command() {
  return {"minimize",
          "FILE|ID",
          "Shrink a failing program file or a finding to a small script.",
          "viewfuzz minimize program.json -o bug.py",
          {{{"output,o", "FILE", "the script to write, or the program if the name ends in .json"},
            {"time", "TIME", "how long to reduce for at most (default: 5m)"}},
           target_flags(),
           database_flag(),
           json_flag()},
          run_minimize};
}

}  // namespace viewfuzz

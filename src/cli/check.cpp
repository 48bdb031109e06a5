#include <algorithm>
#include <iostream>
#include <utility>

#include "campaign/preflight.h"
#include "cli/command.h"
#include "ir/error.h"
#include "reports/json.h"
#include "target/files.h"
#include "triage/judge.h"

namespace viewfuzz {
namespace {

// To a script, a refusal is one more reason why nothing could be concluded.
std::string_view verdict_name(const Verdict& verdict) {
  return name_of(verdict.outcome == Outcome::refused ? Outcome::inconclusive : verdict.outcome);
}

Json verdict_json(const std::string& file, const Verdict& verdict) {
  Json json{{"file", file},
            {"verdict", verdict_name(verdict)},
            {"kinds", Json::array()},
            {"severity", nullptr},
            {"details", Json::array()}};
  for (const Failure& failure : verdict.failures) {
    Json& kinds = json["kinds"];
    if (std::find(kinds.begin(), kinds.end(), Json(name_of(failure.kind))) == kinds.end())
      kinds.push_back(name_of(failure.kind));
    json["details"].push_back(failure.detail);
  }
  if (!verdict.failures.empty()) json["severity"] = name_of(verdict.failures.front().severity);
  json[verdict.reason.empty() ? "checked_fraction" : "reason"] =
      verdict.reason.empty() ? Json(verdict.outputs.fraction()) : Json(verdict.reason);
  return json;
}

std::string verdict_text(const std::string& file, const Verdict& verdict) {
  std::string text = cat(file, ": ", verdict_name(verdict));
  if (!verdict.reason.empty()) text += ": " + verdict.reason;
  if (verdict.outcome == Outcome::agree)
    text += cat(" (", verdict.outputs.checked, " of ", verdict.outputs.total,
                " output elements checked)");
  for (const Failure& failure : verdict.failures) {
    text +=
        cat("\n    ", name_of(failure.severity), "  ", name_of(failure.kind), "  ", failure.detail);
  }
  return text + '\n';
}

int run_check(const Arguments& arguments) {
  catch_stop_signals();
  const ScratchFolder scratch;
  Worker worker(wanted_environment(arguments), timeout_of(arguments), scratch.path());
  bool proven = false;
  Json results = Json::array();
  int code = kExitClean;
  for (const std::string& file : arguments.operands()) {
    std::optional<Program> program;
    Verdict verdict;
    try {
      program = load_program(file);
    } catch (const UserError& error) {
      verdict = {Outcome::invalid, {}, error.what()};
    }
    if (program) {
      if (!std::exchange(proven, true)) prove_it_compiles(worker);
      verdict = judge(worker, *program);
    }
    if (verdict.outcome == Outcome::diverge) code = std::max(code, kExitFound);
    if (verdict.outcome == Outcome::invalid) code = kExitError;
    results.push_back(verdict_json(file, verdict));
    (arguments.has("json") ? std::cerr : std::cout) << verdict_text(file, verdict) << std::flush;
  }
  if (arguments.has("json")) std::cout << document(results);
  return code;
}

}  // namespace

CliCommand check_command() {
  return {"check",
          "FILE...",
          "Judge program files: eager against compiled.",
          "viewfuzz check corpus/regressions/*.json",
          {target_flags(), json_flag()},
          run_check};
}

}  // namespace viewfuzz

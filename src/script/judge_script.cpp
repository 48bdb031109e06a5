#include "script/judge_script.h"

#include <algorithm>
#include <iomanip>

#include "ir/python.h"
#include "target/files.h"
#include "triage/signature.h"

namespace viewfuzz {
namespace {

constexpr std::string_view kExportedScript = R"(import torch

exported = torch.export.load(PATH)
if not exported.example_inputs:
    raise ValueError("the file was saved without its example inputs")
args, kwargs = exported.example_inputs
torch.compile(exported.module())(*args, **kwargs)
)";

// Python's message says what is missing, but not where.
std::string with_advice(std::string problem, const Environment& environment) {
  if (problem.find("ModuleNotFoundError") == std::string::npos) return problem;
  return cat(problem, ". Install it for `", environment.python, "`, or pass --python");
}

void add_note(JudgedScript& judged, const std::string& note) {
  if (std::count(judged.notes.begin(), judged.notes.end(), note) == 0) judged.notes.push_back(note);
}

void sum_up(JudgedScript& judged, const std::string& problem) {
  Verdict& all = judged.verdict;
  std::vector<const JudgedCall*> unjudged;
  double widest = 0;
  std::string measured;
  for (std::size_t c = 0; c < judged.calls.size(); ++c) {
    const JudgedCall& call = judged.calls[c];
    if (!is_judged(call.verdict)) unjudged.push_back(&call);
    all.outputs = {all.outputs.checked + call.verdict.outputs.checked,
                   all.outputs.total + call.verdict.outputs.total,
                   all.outputs.bounded + call.verdict.outputs.bounded};
    for (Failure failure : call.verdict.failures) {
      failure.call = c;
      if (judged.calls.size() > 1)
        failure.detail = cat("call ", c + 1, ", line ", call.line, ": ", failure.detail);
      all.failures.push_back(std::move(failure));
    }
    if (call.measured && call.widest > widest) {
      widest = call.widest;
      measured =
          cat(widest < 1 ? cat("results are held to ", std::setprecision(2), 100 * widest,
                               "% of their largest element, by how far rounding moves eager's")
                         : "chance or rounding moves eager's results by as much as their size, so "
                           "they are hardly checked",
              call.program ? "" : ". No rule applies, because " + one_line(call.uncaptured, 100));
    }
    if (!call.measured && call.program && has_pass_through(*call.program) &&
        call.verdict.outputs.total > 0)
      add_note(judged, "some ops have no rule, so their envelopes are measured");
  }
  if (!measured.empty()) add_note(judged, measured);
  keep_the_worst(all.failures);
  if (!all.failures.empty()) {
    all.outcome = Outcome::diverge;
  } else if (judged.calls.empty()) {
    all = {Outcome::invalid,
           {},
           problem.empty() ? "the script ends without calling anything that torch.compile returned"
                           : problem};
    return;
  } else if (!unjudged.empty()) {
    all = unjudged.front()->verdict;
    unjudged.erase(unjudged.begin());
  }
  for (const JudgedCall* call : unjudged)
    add_note(judged,
             cat("the call on line ", call->line, " is not judged: ", call->verdict.reason));
  if (!problem.empty())
    add_note(judged, "afterwards, with eager's results in its hands: " + problem);
}

}  // namespace

JudgedScript judge_script(ScriptHost& host, const Script& script, const std::string& backend,
                          const std::string& symptom) {
  JudgedScript judged;
  const auto on_call = [&](const ScriptCall& seen, const ScriptHost::Sampler& sample) {
    judged.calls.push_back(judge_call(seen, sample));
    return !find_symptom(judged.calls.back().verdict, symptom);
  };
  try {
    const std::string problem = host.run(script, on_call, backend);
    sum_up(judged, with_advice(problem, host.environment()));
  } catch (const ProtocolError& error) {
    judged.verdict = {Outcome::inconclusive, {}, error.what()};
  }
  return judged;
}

Script load_script(const std::string& path) {
  std::string source = read_file(path);
  if (path.ends_with(".pt2")) {
    source = kExportedScript;
    source.replace(source.find("PATH"), 4, python_string(std::filesystem::absolute(path).string()));
  }
  return {path, source};
}

bool is_script(const std::string& path) { return path.ends_with(".py") || path.ends_with(".pt2"); }

}  // namespace viewfuzz

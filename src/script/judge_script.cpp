#include "script/judge_script.h"

#include <algorithm>
#include <iomanip>

#include "oracles/symptom.h"
#include "script/look_inside.h"

namespace viewfuzz {
namespace {

constexpr std::size_t kCallsKeptWhole = 8;  // at either end
constexpr std::size_t kMostReasons = 8;

// A model is judged only as it runs, since a second compile would double its time.
constexpr std::int64_t kMostOpsOnOneThreadToo = 60;

// The script is stopped after this many, since more would tell nothing new.
constexpr std::int64_t kMostDivergences = 8;

// Python's message says what is missing, but not where.
std::string with_advice(std::string problem, const Environment& environment) {
  if (problem.find("ModuleNotFoundError") == std::string::npos) return problem;
  return cat(problem, ". Install it for `", environment.python, "`, or pass --python");
}

void add_once(std::vector<std::string>& lines, const std::string& line) {
  if (std::ranges::count(lines, line) == 0) lines.push_back(line);
}

// What was not judged, which keeps the verdict from being `agree` even without a divergence.
std::vector<std::string> reasons_not_to_agree(const JudgedScript& judged, ScriptHost& host) {
  const ScriptRun& run = judged.run;
  std::vector<std::string> reasons;
  std::set<std::string> places;
  for (const JudgedCall& call : judged.calls) {
    if (!is_judged(call.verdict) && places.insert(call.place).second)
      reasons.push_back(call_name(judged, call) + call.verdict.reason);
  }
  for (const std::string& raised : run.raised) add_once(reasons, raised);
  for (const std::string& what : run.unseen) reasons.push_back(what + " is not judged");
  if (run.skipped > 0 && judged.verdict.failures.empty()) {
    reasons.push_back(cat("time ran out after ", count_of(std::ssize(judged.calls), "call"),
                          ", and left ", run.is_finished ? "" : "at least ", run.skipped,
                          " more, the first at ", run.first_skipped, ". Raise --time"));
  }
  if (!run.problem.empty() && run.raised.empty()) {
    reasons.push_back(cat(judged.calls.empty()
                              ? ""
                              : "the script fails before its end, so later calls may be missing: ",
                          with_advice(run.problem, host.environment())));
  }
  if (run.is_moved && !host.is_cpu_wanted() && !judged.calls.empty()) {
    reasons.emplace_back(
        "it is written for CUDA, but torch sees no GPU, so it was moved to the CPU. If that is "
        "what you want judged, pass --device cpu");
  }
  reasons.resize(std::min(reasons.size(), kMostReasons));
  return reasons;
}

std::string percent(double share) {
  return share < 1 ? cat(std::setprecision(2), std::min(99.0, 100 * share), '%') : "100% or more";
}

std::vector<std::string> notes_on_envelopes(const std::vector<JudgedCall>& calls) {
  std::vector<std::string> notes;
  double widest = 0;
  std::optional<Inside> inside;
  for (const JudgedCall& call : calls) {
    widest = std::max(widest, call.widest);
    if (call.inside && call.ops > kOpsOfAModel && !call.inside->wrong &&
        (!inside || call.inside->least_visible > inside->least_visible))
      inside = call.inside;
    if (call.has_own_rng && call.verdict.outcome == Outcome::agree) {
      add_once(notes,
               "Inductor draws other random numbers than eager, so values were compared under "
               "fallback_random=True, and the call as it is written over many seeds");
    }
    if (const std::optional<Float64Errors>& errors = call.float64_errors) {
      notes.push_back(cat("the values differ only by rounding. From those in float64, eager's are ",
                          std::setprecision(2), errors->eager, " off and the compiled ones ",
                          errors->compiled, ", as shares of the largest"));
    }
  }
  if (widest >= 1) {
    notes.emplace_back("rounding could hide a fault of any size in its results as a whole");
  } else if (widest > 0) {
    notes.push_back(cat("a fault that moves a result by ", percent(widest),
                        " of its largest element would have been seen. Rounding could hide less"));
  }
  if (inside && !inside->problem.empty()) {
    notes.push_back("its ops could not be judged one by one: " + one_line(inside->problem));
  } else if (inside && inside->pieces > 0) {
    notes.push_back(cat(inside->pieces,
                        " results and gradients of single ops were judged too, each "
                        "from its own operands. A fault of ",
                        percent(inside->least_visible), " would have been seen in nine of ten"));
  }
  return notes;
}

// The call itself, if nothing in it is to blame.
SourcePlace place_of_failure(const JudgedCall& call, const Script& script) {
  if (call.inside && !call.inside->places.empty()) return call.inside->places.front();
  return {.file = script.path, .line = call.line};
}

void sum_up(JudgedScript& judged, ScriptHost& host) {
  Verdict& all = judged.verdict;
  judged.calls_made = std::ssize(judged.calls) + std::ssize(judged.run.raised) + judged.run.skipped;
  for (std::size_t c = 0; c < judged.calls.size(); ++c) {
    const JudgedCall& call = judged.calls[c];
    judged.calls_judged += is_judged(call.verdict) ? 1 : 0;
    all.outputs = {all.outputs.checked + call.verdict.outputs.checked,
                   all.outputs.total + call.verdict.outputs.total,
                   all.outputs.bounded + call.verdict.outputs.bounded};
    for (Failure failure : call.verdict.failures) {
      failure.call = c;
      failure.detail = call_name(judged, call) + failure.detail;
      all.failures.push_back(std::move(failure));
    }
  }
  keep_the_worst(all.failures);
  std::vector<std::string> reasons = reasons_not_to_agree(judged, host);
  if (judged.calls.empty() && reasons.empty())
    reasons.emplace_back("the script ends without calling anything that torch.compile returned");
  if (!all.failures.empty()) {
    all.outcome = Outcome::diverge;
  } else if (!reasons.empty()) {
    const bool compiles = !judged.calls.empty() || !judged.run.unseen.empty();
    all = {compiles ? Outcome::inconclusive : Outcome::invalid, {}, reasons.front()};
    reasons.erase(reasons.begin());
  }
  if (all.failures.empty() || all.failures.front().severity == Severity::low)
    judged.notes = notes_on_envelopes(judged.calls);
  judged.notes.insert(judged.notes.end(), reasons.begin(), reasons.end());
}

// Memory must not grow with the tensors of every call.
void drop_details_of_old_call(std::vector<JudgedCall>& calls) {
  if (calls.size() <= 2 * kCallsKeptWhole) return;
  JudgedCall& call = calls[calls.size() - kCallsKeptWhole - 1];
  if (call.verdict.outcome == Outcome::diverge) return;
  call.program.reset();
  call.names = {};
  call.lines = {};
}

JudgedScript judge_one_run(ScriptHost& host, const Script& script, ScriptJudging& how) {
  using Next = ScriptHost::Next;
  host.environment();  // starting Python does not count against the script's time
  const Clock::time_point deadline = after(how.budget);
  JudgedScript judged;
  std::int64_t divergences = 0;
  std::optional<Severity> worst;
  bool has_float64_errors = false;
  how.options.on_compiling = [say = how.say](const ScriptCall& seen) {
    if (say && seen.ops > kOpsOfAModel)
      say(cat("Judging call ", seen.number, seen.place.empty() ? "" : " at ", seen.place, ", of ",
              seen.ops, " ops"));
  };
  const auto on_call = [&](const ScriptCall& seen, CallProbe& probe) {
    JudgedCall& call = judged.calls.emplace_back(judge_call(seen, probe));
    call.line = seen.line;
    const Verdict& verdict = call.verdict;
    const bool is_worst =
        !verdict.failures.empty() && (!worst || verdict.failures.front().severity > *worst);
    look_inside(call, seen, probe, how.locates && is_worst);
    if (!verdict.failures.empty() && (!worst || verdict.failures.front().severity > *worst)) {
      worst = verdict.failures.front().severity;
      judged.where = place_of_failure(call, script);
    }
    if (how.locates && !has_float64_errors && !seen.unequal.empty() && !call.has_own_rng &&
        is_judged(verdict) && (!worst || *worst == Severity::low) &&
        std::ranges::all_of(verdict.failures,
                            [](const Failure& one) { return one.allowed.bounds.empty(); })) {
      has_float64_errors = true;
      call.float64_errors = probe.float64_errors();
    }
    drop_details_of_old_call(judged.calls);
    const bool is_severe =
        !verdict.failures.empty() && verdict.failures.front().severity != Severity::low;
    divergences += is_severe && how.symptom.empty() && !how.judges_all ? 1 : 0;
    Next next = Clock::now() < deadline ? Next::judge : Next::count;
    if (divergences == kMostDivergences) next = Next::stop;
    if (find_symptom(verdict, how.symptom))
      next = how.options.mirror_since ? Next::count : Next::stop;
    return ScriptHost::Answer{next, verdict.outcome == Outcome::agree};
  };
  try {
    do {
      judged = {};
      divergences = 0;
      worst.reset();
      has_float64_errors = false;
      judged.run = host.run(script, how.options, on_call);
    } while (judged.run.autocast_line &&
             how.options.autocast_lines.insert(*judged.run.autocast_line).second);
    sum_up(judged, host);
  } catch (const ProtocolError& error) {
    judged.run.problem = error.what();
    sum_up(judged, host);
    if (judged.verdict.failures.empty()) judged.verdict = {Outcome::inconclusive, {}, error.what()};
  }
  return judged;
}

}  // namespace

std::string call_name(const JudgedScript& judged, const JudgedCall& call) {
  if (judged.calls_made == 1) return "";
  return cat("call ", call.number, call.place.empty() ? "" : ", ", call.place, ": ");
}

JudgedScript judge_script(ScriptHost& host, const Script& script, ScriptJudging how) {
  JudgedScript judged = judge_one_run(host, script, how);
  // Inductor writes other C++ for one thread, and a verdict must not depend on a machine's cores.
  const auto has_threaded_code = [](const JudgedCall& call) {
    return call.device == "cpu" && is_inductor(call.backend) && call.threads > 1 &&
           call.ops <= kMostOpsOnOneThreadToo;
  };
  const Failures& failures = judged.verdict.failures;
  if (how.options.threads > 0 || std::ranges::none_of(judged.calls, has_threaded_code) ||
      (!failures.empty() && failures.front().severity != Severity::low) || judged.run.skipped > 0)
    return judged;
  how.options.threads = 1;
  JudgedScript alone = judge_one_run(host, script, how);
  if (alone.verdict.failures.empty() ||
      (!failures.empty() && alone.verdict.failures.front().severity == Severity::low))
    return judged;
  alone.notes.emplace_back("it diverges after torch.set_num_threads(1), and not with more threads");
  return alone;
}

}  // namespace viewfuzz

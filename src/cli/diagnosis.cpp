#include "cli/diagnosis.h"

#include <algorithm>
#include <iostream>

#include "python/render.h"

namespace viewfuzz {
namespace {

constexpr Seconds kReducingTime{90};

struct Workaround {
  ScriptChange change;
  std::string words;
};

// Those that cost least come first.
std::vector<Workaround> workarounds_to_try(const JudgedScript& judged,
                                           const std::optional<Shrunk>& shrunk) {
  const Failure& failure = judged.verdict.failures.front();
  std::vector<Workaround> all;
  if (failure.kind == Kind::alias && failure.shared)
    all.push_back({{.cloned = "results"}, ".clone() the results, after the compiled call"});
  if (shrunk) {
    const FindingDetails& details = shrunk->triage.details;
    if (!details.curing_options.empty())
      all.push_back({{.options = details.curing_options}, details.workaround});
    const Call& call = shrunk->triage.program.calls.back();
    const auto is_a_view = [&](const Input& input) {
      return input.conj || input.neg || input.layout.offset != 0;
    };
    if (call.buffers.size() < call.inputs.size() || std::ranges::any_of(call.inputs, is_a_view))
      all.push_back({{.cloned = "inputs"}, ".clone() the arguments, before the compiled call"});
  }
  if (const std::optional<SourcePlace>& place = judged.where; place && !place->function.empty()) {
    all.push_back({{.disabled = place->function},
                   cat("put @torch.compiler.disable on ",
                       one_line(place->function.substr(place->function.find(':') + 1)), ", in ",
                       one_line(place->file))});
  }
  return all;
}

// What is diagnosed is above low severity, so a low failure that is left is another one.
bool is_avoided(const JudgedScript& after) {
  const Failures& left = after.verdict.failures;
  return after.calls_judged == after.calls_made && after.run.is_finished &&
         after.run.problem.empty() &&
         (left.empty() ? after.verdict.outcome == Outcome::agree
                       : left.front().severity == Severity::low);
}

}  // namespace

Diagnosis diagnose(const Arguments& arguments, FileJudge& file_judge, const Script& script,
                   JudgedScript& judged) {
  const Failure& failure = judged.verdict.failures.front();
  std::cerr << "Looking for the cause. Ctrl-C stops that, and --no-diagnosis leaves it out.\n";
  Diagnosis diagnosis;
  try {
    diagnosis.shrunk =
        Shrinker(arguments, file_judge, {kReducingTime}).shrink_call(judged, failure);
    if (diagnosis.shrunk && diagnosis.shrunk->place) judged.where = diagnosis.shrunk->place;
    for (const auto& [change, words] : workarounds_to_try(judged, diagnosis.shrunk)) {
      std::cerr << "Trying a workaround: " + words + '\n';
      ScriptJudging how;
      how.options.threads = judged.calls.at(failure.call).threads;
      how.options.change = change;
      if (!is_avoided(judge_script(file_judge.hosts.front(), script, how))) continue;
      diagnosis.workaround = words;
      break;
    }
  } catch (const Interrupted&) {
    // The verdict stands, with what is known by now.
  }
  return diagnosis;
}

std::string diagnosis_text(const Diagnosis& diagnosis) {
  std::string text =
      "cause: no program of a few ops shows it. `viewfuzz minimize` reduces the "
      "script itself.\n";
  if (diagnosis.shrunk) {
    const auto& [triage, finding, place] = *diagnosis.shrunk;
    text = cat("cause: ", one_line(finding.title), "\nblame: ", finding.stage,
               triage.details.culprit ? ", " : "", one_line(describe(triage.details.culprit)),
               "\nknown: ", finding.note.empty() ? "no, not to viewfuzz" : one_line(finding.note),
               finding.link.empty() ? "" : " ", one_line(finding.link), "\n\n",
               indent(render_listing(triage.program), "    "), '\n');
  }
  return indent(text + (diagnosis.workaround.empty()
                            ? "workaround: none was found\n"
                            : cat("workaround, verified by a run: ", diagnosis.workaround, '\n')),
                "    ");
}

Json diagnosis_json(const Diagnosis& diagnosis) {
  const Shrunk shrunk = diagnosis.shrunk.value_or(Shrunk{});
  return {{"title", or_null(shrunk.finding.title)},
          {"stage", diagnosis.shrunk ? Json(name_of(shrunk.finding.stage)) : Json()},
          {"culprit", or_null(describe(shrunk.triage.details.culprit))},
          {"known", or_null(shrunk.finding.note)},
          {"link", or_null(shrunk.finding.link)},
          {"workaround", or_null(diagnosis.workaround)}};
}

}  // namespace viewfuzz

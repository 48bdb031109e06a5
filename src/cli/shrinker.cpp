#include "cli/shrinker.h"

#include "base/error.h"
#include "campaign/bug_index.h"
#include "campaign/findings.h"
#include "oracles/symptom.h"
#include "reduce/edit.h"
#include "reduce/reducer.h"
#include "repro/repro.h"
#include "script/look_inside.h"
#include "triage/cures.h"

namespace viewfuzz {
namespace {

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

}  // namespace

Shrinker::Shrinker(const Arguments& arguments, FileJudge& file_judge, Options options)
    : arguments_(arguments),
      file_judge_(file_judge),
      options_(std::move(options)),
      known_bugs_(known_bugs_of(arguments)),
      deadline_(after(options_.budget)) {}

void Shrinker::look_up_known_bug(Target& target, Shrunk& shrunk) const {
  if (shrunk.triage.witnesses.empty() || stop_requested()) return;
  Witness& witness = shrunk.triage.witnesses.front();
  Judge judge(target, true);
  BugIndex index(known_bugs_, target, true);
  // The experiments are made only once there is something to compare with.
  const auto measured = [&](const BugIndex::Entry& /*entry*/) {
    if (!witness.fingerprint.is_measured) measure_fingerprint(judge, witness);
    return std::optional<std::int64_t>(0);
  };
  try {
    if (const BugIndex::Entry* entry = index.identify(shrunk.triage.witnesses, measured))
      apply_known_bug(*entry->known, shrunk.finding);
  } catch (const Interrupted&) {
    // The repro is worth more than its link.
  }
}

std::optional<Shrunk> Shrinker::shrink(Target& target, Target* baseline,
                                       const std::vector<Program>& programs,
                                       const Failure& failure) {
  const std::optional<FileComparison>& regression = options_.regression;
  Shrunk shrunk;
  Triage& result = shrunk.triage;
  const auto keep = [&](const Program& program, const Failure& now, const Backend& backend) {
    result.program = program;
    result.failure = now;
    result.stage = stage_of(backend);
    options_.on_progress(std::ssize(program.ops));
  };
  try {
    Judge judge(target, false,
                {baseline, regression && regression->baseline != TrialOutcome::passes});
    result = triage(judge, programs, symptom_of(failure),
                    {.identifies = false, .budget = time_left(), .on_progress = keep});
    if (result.result != Triage::Result::confirmed) return std::nullopt;
  } catch (const Interrupted&) {
    if (result.program.ops.empty()) throw;
    result.repro =
        render_repro(result.program, result.failure, target.environment(), target.timeout());
  }
  shrunk.finding = finding_of(result);
  look_up_known_bug(target, shrunk);
  if (regression) {
    shrunk.finding.status = Status::fresh;
    shrunk.finding.baseline = {file_judge_.baseline_name, regression->baseline, true};
  }
  return shrunk;
}

std::optional<Shrunk> Shrinker::shrink_program(const Program& program, const Failure& failure) {
  return shrink(file_judge_.pool, options_.regression ? &file_judge_.baseline->pool : nullptr,
                {focus_on(program, failure), program}, failure);
}

Environment Shrinker::environment_of(const JudgedCall& call) {
  Environment environment = file_judge_.hosts.front().environment();
  if (!environment.device.starts_with(call.device.substr(0, 3))) environment.device = call.device;
  if (!is_custom(call.backend)) environment.backend = call.backend;
  return environment;
}

std::optional<Shrunk> Shrinker::shrink_capture(const JudgedScript& judged, const Failure& failure) {
  const JudgedCall& call = judged.calls.at(failure.call);
  why_not = call.mismatch  ? "it is not in the data of a tensor"
            : call.program ? "its backend is the script's own"
                           : call.uncaptured;
  if (!call.program || call.mismatch || (is_custom(call.backend) && !arguments_.has("backend")))
    return std::nullopt;
  why_not = "the captured program does not show the bug";
  const Environment environment = environment_of(call);
  WorkerPool pool(file_judge_.threads, environment, timeout_of(arguments_),
                  file_judge_.scratch.path());
  const Clock::time_point start = Clock::now();
  pool.for_each(pool.width(), [](Target& slot, std::size_t /*index*/) { slot.environment(); });
  deadline_ += Clock::now() - start;  // starting workers is no reducing
  std::optional<Worker> baseline;
  if (options_.regression) {
    Environment old = file_judge_.baseline->wanted;
    std::tie(old.device, old.backend) = std::tie(environment.device, environment.backend);
    baseline.emplace(old, timeout_of(arguments_), file_judge_.scratch.path());
  }
  return shrink(pool, baseline ? &*baseline : nullptr, captures_of(judged, failure), failure);
}

std::optional<Shrunk> Shrinker::shrink_a_piece(const JudgedCall& call) {
  for (const SourcePlace& place : call.inside ? call.inside->places : std::vector<SourcePlace>{}) {
    for (const auto& [source, stands_alone] : place.scripts) {
      const Script script{file_judge_.scratch.path() / "piece.py", source};
      const JudgedScript judged =
          judge_script(file_judge_.hosts.front(), script, {.options = {.threads = call.threads}});
      const Failures& failures = judged.verdict.failures;
      if (failures.empty() || failures.front().severity < call.verdict.failures.front().severity)
        continue;
      if (std::optional<Shrunk> shrunk = shrink_capture(judged, failures.front())) {
        shrunk->place = place;
        return shrunk;
      }
      if (stands_alone && !failing_piece && !options_.regression) failing_piece = {script, judged};
    }
  }
  return std::nullopt;
}

std::optional<Shrunk> Shrinker::shrink_call(const JudgedScript& judged, const Failure& failure) {
  const JudgedCall& call = judged.calls.at(failure.call);
  const bool is_a_model = call.ops > kOpsOfAModel;
  std::optional<Shrunk> shrunk = is_a_model ? shrink_a_piece(call) : std::nullopt;
  if (!shrunk) shrunk = shrink_capture(judged, failure);
  return shrunk || is_a_model ? shrunk : shrink_a_piece(call);
}

}  // namespace viewfuzz

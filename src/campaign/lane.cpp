#include "campaign/lane.h"

#include <iostream>

#include "base/files.h"
#include "campaign/baseline_runs.h"
#include "campaign/hit_filer.h"
#include "campaign/search.h"
#include "generators/data_sets.h"
#include "generators/python_calls.h"
#include "ir/json.h"
#include "ir/phrases.h"
#include "judge/custom_backend.h"
#include "judge/judge.h"
#include "ops/op_table.h"
#include "oracles/added_calls.h"
#include "oracles/regression.h"
#include "reduce/edit.h"
#include "target/protocol.h"
#include "triage/traits.h"

namespace viewfuzz {
namespace {

// The end of a timed run is kept for hits that are already waiting.
constexpr std::chrono::seconds kClosing{30};

// The kernels of this many programs are built at once.
constexpr std::int64_t kBatch = 12;
constexpr std::int64_t kLongBatch = 24;  // Triton builds one group for each number of warps
constexpr std::int64_t kDrawsForOne = 3;

// Triton kernels that are built together are not launched by Inductor's runtime.
constexpr std::int64_t kLoneProgramOneIn = 2;  // batches

// A change to Dynamo or AOTAutograd is tested five times as fast without Inductor, which then gets
// only this share of the time. Its code alone relies on every guard of a tensor.
constexpr double kInductorShare = 0.15;
constexpr double kInductorShareForGuards = 0.3;
constexpr std::uint64_t kPythonInInductorOneIn = 12;
constexpr std::uint64_t kAotAutogradDraws = 2;  // of those twelve, for a change to Dynamo alone
constexpr std::uint64_t kInductorDrawsIfLowered = 8;  // for random ops, torch.cond and the like

// In triage each may be compiled, and with a program's own calls they stay within Dynamo's limit.
constexpr int kOtherSizes = 5;

constexpr std::size_t kProbingCalls = 8;
constexpr std::size_t kProbingCallsForGuards = 32;

// Each op with the dtype that it gives, once.
std::vector<TestedOp> tested_by(const Program& program) {
  const Interpreter state = state_after(program, program.calls.front(), program.ops.size());
  std::set<std::pair<std::string_view, DType>> pairs;
  for (std::size_t i = 0; i < program.ops.size(); ++i)
    pairs.emplace(base_name(program.ops[i].schema), state.describe(op_ref(i)).layout.dtype);
  std::vector<TestedOp> tested;
  tested.reserve(pairs.size());
  for (const auto& [op, dtype] : pairs)
    tested.push_back({std::string(op), std::string(name_of(dtype))});
  return tested;
}

std::optional<double> fraction_of(const Coverage& coverage) {
  return coverage.total == 0 ? std::nullopt : std::optional(coverage.fraction());
}

class Lane {
 public:
  Lane(const CampaignSettings& settings, Id campaign, std::int64_t lane, Store& store,
       Target& target, Target* baseline)
      : settings_(settings),
        campaign_(campaign),
        store_(store),
        target_(target),
        filer_(settings, campaign, lane, store, target, baseline),
        search_(settings, campaign, store, target.environment()) {
    if (baseline != nullptr) baseline_.emplace(settings, campaign, store, target, *baseline);
  }

  void run() {
    if (baseline_) {
      baseline_->note_markers(target_.environment().markers_at_start);
      baseline_->compare_old_findings();
    }
    const Clock::time_point start = Clock::now();
    Seconds triaging{0};
    bool programs_left = true;
    while (!stop_requested()) {
      const Clock::time_point now = Clock::now();
      // The supervisor waits a little longer for a regression to be confirmed.
      if (baseline_ && now > settings_.deadline) programs_left = false;
      const LaneTime time{Seconds(now - start).count(), triaging.count(),
                          now > settings_.deadline - kClosing, !programs_left,
                          settings_.triage_share};
      const HitFiler::Work work =
          time.share > 0 || baseline_ ? filer_.work_once(time) : HitFiler::Work::none;
      if (work != HitFiler::Work::none) {
        const Seconds spent = Clock::now() - now;
        triaging += spent;
        store_.count_seconds(campaign_, work == HitFiler::Work::finding
                                            ? LaneSeconds{.findings = spent.count()}
                                            : LaneSeconds{.duplicates = spent.count()});
      } else if (programs_left) {
        programs_left = fuzz_a_batch();
        store_.count_seconds(campaign_, {.search = Seconds(Clock::now() - now).count()});
      } else {
        return;
      }
    }
    throw Interrupted{};
  }

 private:
  RunOptions next_run_options() const {
    const Aim* aim = search_.aim();
    RunOptions run_options = target_.environment().backend;
    if (settings_.shortcuts && run_options.backend == Backend::inductor && aim != nullptr &&
        aim->is_in_tracing()) {
      const double share = aim->is_about_guards() ? kInductorShareForGuards : kInductorShare;
      if (in_inductor_ >= share * searching_) run_options.backend = Backend::aot_eager;
    }
    run_options.shortcuts = settings_.shortcuts;
    run_options.digests_tracing = aim != nullptr && aim->touches_dynamo();
    run_options.may_skip_dynamo = settings_.shortcuts && run_options.backend == Backend::inductor &&
                                  (aim == nullptr || aim->is_after_tracing());
    return run_options;
  }

  std::int64_t next_batch_size() {
    const Environment& environment = target_.environment();
    const Aim* aim = search_.aim();
    const bool tests_launching =
        is_cuda(environment) &&
        (++sizes_ % kLoneProgramOneIn == 0 || (aim != nullptr && aim->touches_launching()));
    return settings_.shortcuts && environment.backend == Backend::inductor && !tests_launching
               ? std::clamp<std::int64_t>(
                     settings_.programs / settings_.jobs, 1,
                     is_cuda(environment) && aim == nullptr ? kLongBatch : kBatch)
               : 1;
  }

  // Python is Dynamo's and AOTAutograd's work, so most such programs can skip Inductor.
  Backend backend_for_python(const Candidate& candidate, const Backend& usual) const {
    const Aim* aim = search_.aim();
    if (!settings_.shortcuts || target_.environment().backend != Backend::inductor ||
        candidate.entry != 0 || candidate.witness_of != nullptr ||
        (aim != nullptr && !aim->is_in_tracing()))
      return usual;
    const std::uint64_t draw = stable_hash(cat(candidate.index)) % kPythonInInductorOneIn;
    const bool is_lowered = aim == nullptr && any_form(candidate.program, &Form::is_lowered);
    if (draw < (is_lowered ? kInductorDrawsIfLowered : 1) || candidate.program.compile.disk_cache)
      return usual;
    const bool needs_autograd = aim != nullptr && aim->is_in_dynamo()
                                    ? draw <= kAotAutogradDraws
                                    : has_gradients(candidate.program) || draw % 2 == 0;
    return needs_autograd ? Backend::aot_eager : Backend::eager;
  }

  // Returns false once the programs are used up.
  bool fuzz_a_batch() {
    std::vector<Candidate> candidates;
    const RunOptions run_options = next_run_options();
    const bool own_backend = run_options.backend == target_.environment().backend;
    const std::int64_t size = next_batch_size();
    std::optional<std::int64_t> index;
    // Programs with Python run at once, and may be most of those that are drawn.
    for (std::int64_t drawn = 0;
         std::ssize(candidates) < size &&
         drawn < 2 * size + kDrawsForOne * std::ssize(candidates) && !stop_requested() &&
         (index = store_.take_program_index(campaign_, settings_.programs));
         ++drawn) {
      if (drawn == 0) search_.catch_up(*index);
      Candidate candidate = search_.next(*index, own_backend);
      if (is_ruled_out(settings_.known_bugs, candidate.program)) {
        store_.count_avoided(campaign_);
      } else if (has_python(candidate.program)) {
        RunOptions alone = run_options;
        alone.backend = backend_for_python(candidate, run_options.backend);
        run_together({std::move(candidate)}, alone, true);
      } else {
        candidates.push_back(std::move(candidate));
      }
    }
    run_together(std::move(candidates), run_options, own_backend);
    return index.has_value();
  }

  std::vector<Call> calls_to_add(const Candidate& candidate) const {
    const Program& program = candidate.program;
    const auto wanted = static_cast<int>(settings_.data_sets - std::ssize(program.calls));
    if (wanted <= 0 || candidate.witness_of != nullptr) return {};
    Random random(~settings_.seed, candidate.index);
    if (takes_probing_calls(program)) {
      const bool is_about_guards = search_.aim() != nullptr && search_.aim()->is_about_guards();
      return probing_calls(random, program,
                           is_about_guards ? kProbingCallsForGuards : kProbingCalls);
    }
    if (!takes_more_data(program)) return {};
    std::vector<Call> calls = with_more_data(random, program, wanted).calls;
    calls.erase(calls.begin(), calls.begin() + std::ssize(program.calls));
    std::ranges::move(calls_at_other_sizes(random, program, kOtherSizes),
                      std::back_inserter(calls));
    return calls;
  }

  void run_together(std::vector<Candidate> candidates, const RunOptions& run_options,
                    bool may_enter_corpus) {
    const Clock::time_point start = Clock::now();
    std::vector<Program> programs;
    std::vector<std::vector<Call>> added;
    for (const Candidate& candidate : candidates) {
      programs.push_back(candidate.program);
      added.push_back(calls_to_add(candidate));
    }
    RunOptions with_feedback = run_options;
    with_feedback.feedback = true;
    std::vector<Verdict> verdicts = judge_all(target_, programs, with_feedback, added);
    const Seconds spent = Clock::now() - start;
    for (std::size_t i = 0; i < programs.size(); ++i) {
      candidates[i].has_added_calls = programs[i].calls.size() > candidates[i].program.calls.size();
      candidates[i].program = std::move(programs[i]);
      candidates[i].seconds = spent.count() / static_cast<double>(programs.size());
      std::optional<bool> differs;
      if (baseline_) baseline_->note_markers(verdicts[i].markers);
      if (const Aim* aim = search_.aim(); aim != nullptr && baseline_)
        differs = baseline_->code_differs(*aim, candidates[i], verdicts[i], run_options);
      search_.learn(candidates[i], verdicts[i], differs, may_enter_corpus);
      verdicts[i] = second_look(candidates[i], std::move(verdicts[i]), run_options);
    }
    const std::vector<std::optional<Verdict>> theirs =
        baseline_ ? baseline_->judge_hits(candidates, verdicts, run_options)
                  : std::vector<std::optional<Verdict>>(programs.size());
    for (std::size_t i = 0; i < programs.size(); ++i) record(candidates[i], verdicts[i], theirs[i]);
    const Seconds in_all = Clock::now() - start;
    searching_ += in_all;
    if (run_options.backend == Backend::inductor) in_inductor_ += in_all;
  }

  Verdict second_look(const Candidate& candidate, Verdict verdict, const RunOptions& run_options) {
    const Program& program = candidate.program;
    if (!baseline_ && is_new_error(verdict) && skips_dynamo(program, run_options))
      verdict = Judge(target_, true).verdict(program, run_options.backend);
    if (verdict.eager_crashed)
      verdict = after_eager_crash(candidate.index, program, verdict.reason);
    return without_torch_failures(target_, program, std::move(verdict));
  }

  // That is no finding about the compiler, but it is a bug in torch, and its program is kept. The
  // worker has been replaced, so a second run tells whether the program alone does it.
  Verdict after_eager_crash(std::int64_t index, const Program& program, const std::string& reason) {
    const std::filesystem::path folder = settings_.database.string() + ".eager-crashes";
    const std::filesystem::path file = folder / cat(campaign_, '-', index, ".json");
    make_folder(folder);
    write_file(file, to_json(program) + '\n');
    Verdict again = judge(target_, program);
    std::cerr << cat("warning: ", reason,
                     again.eager_crashed ? "" : ", though not in a new process",
                     ". The program is in ", file.string(), '\n');
    return again;
  }

  // Without Dynamo, the same fault may raise elsewhere and in other words.
  bool is_new_error(const Verdict& verdict) const {
    return !verdict.failures.empty() && verdict.failures.front().kind == Kind::compile_error &&
           !store_.has_finding_with_symptom(symptom_of(verdict.failures.front()));
  }

  void add_hit(const Candidate& candidate, const Verdict& verdict,
               const std::optional<Verdict>& on_baseline) {
    Failure failure = verdict.failures.front();
    Hit hit;
    if (on_baseline) {
      std::tie(failure, hit.baseline) = most_telling_failure(verdict, *on_baseline);
      hit.changed_function = only_function(lines_passed(settings_.change, verdict.markers));
    } else if (candidate.entry != 0 && !candidate.has_added_calls) {
      hit.passed_on = store_.passed_on(campaign_, candidate.entry);
      if (!hit.passed_on.empty()) hit.baseline = TrialOutcome::passes;
    }
    const Program slice = focus_on(candidate.program, failure);
    hit.severity = failure.severity;
    hit.symptom = symptom_of(failure);
    hit.traits = features_of(slice);
    hit.ops = std::ssize(slice.ops);
    store_.add_hit(campaign_, hit, {candidate.index, candidate.program, slice});
  }

  void record(const Candidate& candidate, const Verdict& verdict,
              const std::optional<Verdict>& on_baseline) {
    const Program& program = candidate.program;
    if (!is_judged(verdict)) {
      store_.count_unjudged(campaign_, name_of(verdict.outcome), scrub(verdict.reason),
                            candidate.index);
      return;
    }
    if (verdict.outcome == Outcome::diverge) add_hit(candidate, verdict, on_baseline);
    store_.count_judged(campaign_, std::ssize(program.ops), fraction_of(verdict.outputs),
                        fraction_of(verdict.float_arithmetic), tested_by(program),
                        verdict.data_sets);
  }

  const CampaignSettings& settings_;
  Id campaign_;
  Store& store_;
  Target& target_;
  std::optional<BaselineRuns> baseline_;
  HitFiler filer_;
  Search search_;
  Seconds searching_{0};
  Seconds in_inductor_{0};
  std::int64_t sizes_ = 0;
};

}  // namespace

void run_lane(const CampaignSettings& settings, Id campaign, std::int64_t lane, Store& store,
              Target& target, Target* baseline) {
  Lane(settings, campaign, lane, store, target, baseline).run();
}

}  // namespace viewfuzz

#include "campaign/lane.h"

#include <iostream>

#include "base/files.h"
#include "campaign/hit_filer.h"
#include "campaign/search.h"
#include "ir/json.h"
#include "judge/custom_backend.h"
#include "judge/judge.h"
#include "ops/op_table.h"
#include "reduce/edit.h"
#include "target/protocol.h"
#include "triage/signature.h"

namespace viewfuzz {
namespace {

// The end of a timed run is kept for hits that are already waiting.
constexpr std::chrono::seconds kClosing{30};

// The C++ compiler builds the kernels of this many programs at once.
constexpr std::int64_t kBatch = 12;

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
       Target& target)
      : settings_(settings),
        campaign_(campaign),
        store_(store),
        target_(target),
        filer_(settings, campaign, lane, store, target),
        search_(settings, campaign, store, target.environment()) {}

  void run() {
    const Clock::time_point start = Clock::now();
    Seconds triaging{0};
    bool programs_left = true;
    while (!stop_requested()) {
      const Clock::time_point now = Clock::now();
      const LaneTime time{Seconds(now - start).count(), triaging.count(),
                          now > settings_.deadline - kClosing, !programs_left,
                          settings_.triage_share};
      if (time.share > 0 && filer_.work_once(time)) {
        triaging += Clock::now() - now;
      } else if (programs_left) {
        programs_left = fuzz_a_batch();
      } else {
        return;
      }
    }
    throw Interrupted{};
  }

 private:
  std::int64_t batch_size() const {
    const Environment& environment = target_.environment();
    const bool builds_cpp = environment.backend == Backend::inductor && !is_cuda(environment);
    return settings_.shortcuts && builds_cpp
               ? std::clamp<std::int64_t>(settings_.programs / settings_.jobs, 1, kBatch)
               : 1;
  }

  // Returns false once the programs are used up.
  bool fuzz_a_batch() {
    std::vector<Candidate> candidates;
    std::vector<Program> programs;
    std::optional<std::int64_t> index;
    while (std::ssize(programs) < batch_size() &&
           (index = store_.take_program_index(campaign_, settings_.programs))) {
      if (programs.empty()) search_.catch_up(*index);
      Candidate candidate = search_.next(*index);
      if (is_ruled_out(settings_.known_bugs, candidate.program, target_.environment())) {
        store_.count_avoided(campaign_);
        if (stop_requested()) throw Interrupted{};
      } else {
        programs.push_back(candidates.emplace_back(std::move(candidate)).program);
      }
    }
    RunOptions run_options = target_.environment().backend;
    run_options.shortcuts = settings_.shortcuts;
    run_options.may_skip_dynamo = settings_.shortcuts && run_options.backend == Backend::inductor;
    run_options.feedback = true;
    std::vector<Verdict> verdicts = judge_all(target_, programs, run_options);
    for (std::size_t i = 0; i < programs.size(); ++i) {
      search_.learn(candidates[i], verdicts[i]);
      if (is_new_error(verdicts[i]) && skips_dynamo(programs[i], run_options))
        verdicts[i] = Judge(target_, true).verdict(programs[i], run_options.backend);
      if (verdicts[i].eager_crashed)
        verdicts[i] = after_eager_crash(candidates[i].index, programs[i], verdicts[i].reason);
      record(candidates[i].index, programs[i],
             without_torch_failures(target_, programs[i], std::move(verdicts[i])));
    }
    return index.has_value();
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
           !store_.finding_with(symptom_of(verdict.failures.front()));
  }

  void record(std::int64_t index, const Program& program, const Verdict& verdict) {
    if (!is_judged(verdict)) {
      store_.count_unjudged(campaign_, name_of(verdict.outcome), scrub(verdict.reason), index);
      return;
    }
    if (verdict.outcome == Outcome::diverge) {
      const Failure& failure = verdict.failures.front();
      const Program slice = focus_on(program, failure);
      store_.add_hit(
          campaign_,
          {0, failure.severity, symptom_of(failure), features_of(slice), std::ssize(slice.ops)},
          {index, program, slice});
    }
    store_.count_judged(campaign_, std::ssize(program.ops), fraction_of(verdict.outputs),
                        fraction_of(verdict.float_arithmetic), tested_by(program));
  }

  const CampaignSettings& settings_;
  Id campaign_;

  Store& store_;
  Target& target_;
  HitFiler filer_;
  Search search_;
};

}  // namespace

void run_lane(const CampaignSettings& settings, Id campaign, std::int64_t lane, Store& store,
              Target& target) {
  Lane(settings, campaign, lane, store, target).run();
}

}  // namespace viewfuzz

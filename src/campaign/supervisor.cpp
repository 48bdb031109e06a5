#include "campaign/supervisor.h"

#include <sys/prctl.h>
#include <sys/resource.h>

#include <algorithm>
#include <csignal>
#include <thread>
#include <utility>

#include "base/error.h"
#include "base/files.h"
#include "base/thread_pool.h"
#include "campaign/findings.h"
#include "campaign/host_memory.h"
#include "campaign/lanes.h"
#include "campaign/preflight.h"
#include "campaign/search.h"
#include "target/gpus.h"
#include "target/worker.h"

namespace viewfuzz {
namespace {

constexpr std::chrono::milliseconds kTick{250};
constexpr Seconds kUpkeepEvery{10};

// How long a run may go on after its time, to settle whether a hit is a regression.
constexpr std::chrono::minutes kOvertime{5};

// Lanes that keep dying without judging a program in between mean a broken machine.
constexpr int kDeathsInARow = 3;

double cpu_seconds() {
  double total = 0;
  for (const auto who : {RUSAGE_SELF, RUSAGE_CHILDREN}) {
    rusage usage{};
    getrusage(who, &usage);
    for (const timeval time : {usage.ru_utime, usage.ru_stime})
      total += static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
  }
  return total;
}

bool is_witness_of(const KnownBug& bug, const FindingBody& body) {
  return std::ranges::any_of(bug.witnesses, [&](const KnownBug::Witness& theirs) {
    const auto is_it = [&](const Witness& ours) { return ours.fingerprint == theirs.fingerprint; };
    return theirs.program == body.program || std::ranges::any_of(body.witnesses, is_it);
  });
}

// A bug may have become known since it was found. What a person has written stays.
void apply_to_old_findings(const KnownBugs& bugs, Store& store) {
  for (Finding& finding : store.findings()) {
    if (!is_unmarked(finding) || is_regression(finding)) continue;
    const FindingBody body = store.finding_body(finding.id);
    const auto bug =
        std::ranges::find_if(bugs, [&](const KnownBug& one) { return is_witness_of(one, body); });
    if (bug == bugs.end()) continue;
    apply_known_bug(*bug, finding);
    store.mark(finding, Author::known_bug);
  }
}

// For each lane, what Lanes::start_one() takes.
std::vector<std::string> place_lanes(const CampaignSettings& settings,
                                     const CampaignEvents& events) {
  const int workers_each = settings.baseline ? 2 : 1;
  const int jobs = settings.fits_jobs_to_memory
                       ? lanes_that_fit(available_host_bytes(), settings.jobs,
                                        is_cuda(settings.environment), workers_each)
                       : settings.jobs;
  if (jobs < settings.jobs) {
    events.warning(cat("the free memory of the host is enough for ", count_of(jobs, "lane"),
                       ", not ", settings.jobs, ". --jobs overrides this"));
  }
  const std::vector<Gpu> gpus = gpus_for(settings.environment.device);
  if (gpus.empty()) return std::vector<std::string>(jobs);
  std::vector<std::string> places;
  for (const std::size_t index : deal_lanes(gpus, jobs, workers_each))
    places.push_back(gpus.size() > 1 ? gpus[index].uuid : "");
  if (std::ssize(places) < jobs) {
    events.warning(cat("the free GPU memory is enough for ", count_of(std::ssize(places), "lane"),
                       ", not ", jobs));
  }
  return places;
}

// The lane may have been another supervisor's, which was killed with it.
void release_claims_of_the_dead(Store& store) {
  for (const std::int64_t lane : store.lanes_with_claims()) {
    if (kill(static_cast<pid_t>(lane), 0) != 0 && errno == ESRCH) store.release_hits(lane);
  }
}

void try_both_torches(CampaignSettings& settings, const std::filesystem::path& scratch,
                      std::vector<std::string>& warnings) {
  Baseline baseline = make_baseline(*settings.baseline_source, settings.environment, scratch);
  settings.change = mark_change(baseline, settings.environment, scratch);
  const std::array environments{&baseline.environment, &settings.environment};
  std::array<std::string, 2> problems;
  ThreadPool(2).for_each(2, [&](std::size_t /*slot*/, std::size_t side) {
    try {
      Worker worker(*environments.at(side), settings.timeout, scratch);
      prove_it_compiles(worker, side == 1);
      *environments.at(side) = worker.environment();
    } catch (const UserError& error) {
      problems.at(side) = error.what();
    }
  });
  if (!problems[1].empty()) {
    throw UserError(
        (problems[0].empty() ? "the baseline works, and the torch under test does not: " : "") +
        problems[1]);
  }
  if (!problems[0].empty()) throw UserError(problems[0]);
  if (const std::string warning = check_comparable(baseline, settings.environment);
      !warning.empty())
    warnings.push_back(warning);
  settings.baseline = baseline.environment;
  settings.baseline_name = baseline_name(baseline);
}

// Fills in the environment, and all that follows from a baseline. Returns false if the time is up
// first.
bool try_the_target(CampaignSettings& settings, const std::filesystem::path& scratch,
                    std::vector<std::string>& warnings) {
  try {
    const StopTimer timer(settings.deadline);
    if (settings.baseline_source) {
      try_both_torches(settings, scratch, warnings);
      return true;
    }
    Worker worker(settings.environment, settings.timeout, scratch);
    prove_it_compiles(worker);
    settings.environment = worker.environment();
    return true;
  } catch (const Interrupted&) {
    if (stop_requested()) throw;
    return false;
  }
}

// A run must not end green while a hit that passes on the baseline waits.
bool has_time_left(const CampaignSettings& settings, Id campaign) {
  if (Clock::now() < settings.deadline) return true;
  if (!settings.baseline || Clock::now() - kOvertime > settings.deadline) return false;
  const Store store(settings.database, Store::Mode::checked_before);
  return store.unsettled(campaign) > 0 && red_regressions(store, campaign).empty();
}

Id prepare_store(const CampaignSettings& settings) {
  Store store(settings.database, Store::Mode::create);
  release_claims_of_the_dead(store);
  apply_to_old_findings(settings.known_bugs, store);
  if (settings.feedback) store.minimize_corpus();
  if (settings.feedback && settings.shipped_seeds) add_shipped_seeds(store);
  const Id campaign = store.begin_campaign(settings.environment, settings.seed,
                                           settings.generator.profile.name, settings.jobs);
  if (settings.baseline) store.begin_gate(campaign, settings.baseline_name, settings.change.lines);
  store.prune();
  return campaign;
}

// Throws UserError if the machine cannot go on.
void supervise(const CampaignSettings& settings, Id campaign, std::vector<std::string> to_start,
               const std::filesystem::path& scratch, const CampaignEvents& events) {
  const std::size_t gpus = gpus_for(settings.environment.device).size();
  Lanes lanes(settings, campaign, scratch);
  int deaths = 0;
  std::int64_t programs = 0;
  Clock::time_point upkeep = after(kUpkeepEvery);
  while ((!to_start.empty() || !lanes.empty()) && !stop_requested() &&
         has_time_left(settings, campaign)) {
    for (const std::string& gpu : std::exchange(to_start, {})) lanes.start_one(gpu);
    std::this_thread::sleep_for(kTick);
    require_room(scratch.parent_path());
    require_room(folder_of(settings.database));
    Store store(settings.database, Store::Mode::checked_before);
    if (const std::int64_t now = store.totals(campaign).programs;
        now != std::exchange(programs, now))
      deaths = 0;
    for (const auto& [pid, gpu, problem] : lanes.reap()) {
      store.release_hits(pid);
      if (problem.empty()) continue;
      if (gpus_for(settings.environment.device).size() < gpus)
        throw UserError("a GPU was lost: its driver no longer lists it. See nvidia-smi and dmesg.");
      if (++deaths >= kDeathsInARow * settings.jobs)
        throw UserError("the lanes keep failing: " + problem);
      events.warning("a lane ended and is restarted: " + one_line(problem));
      to_start.push_back(gpu);
    }
    if (Clock::now() >= upkeep) {
      store.keep_alive(campaign);
      release_claims_of_the_dead(store);
      upkeep = after(kUpkeepEvery);
    }
    events.tick(store, campaign);
  }
}

}  // namespace

std::vector<Finding> red_regressions(const Store& store, Id campaign) {
  std::vector<Finding> findings = store.findings();
  std::erase_if(findings, [&](const Finding& finding) {
    return !is_regression(finding) || finding.baseline->campaign != campaign ||
           !turns_run_red(finding);
  });
  return findings;
}

CampaignEnd run_campaign(CampaignSettings settings, const CampaignEvents& events) {
  // A bad database is refused before the slow start of a worker.
  require_room(folder_of(settings.database));
  if (std::error_code ignored; std::filesystem::exists(settings.database, ignored) ||
                               !std::filesystem::exists(folder_of(settings.database), ignored)) {
    Store(settings.database, Store::Mode::create);
  }
  // Orphaned compilers become our children, so that their time is counted.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const double cpu_before = cpu_seconds();
  const ScratchFolder scratch;
  std::vector<std::string> warnings;
  if (!try_the_target(settings, scratch.path(), warnings)) return {};
  std::ranges::copy(settings.environment.warnings, std::back_inserter(warnings));
  std::ranges::for_each(warnings, events.warning);
  events.approve(settings.environment);
  const std::vector<std::string> places = place_lanes(settings, events);
  settings.jobs = static_cast<int>(places.size());
  CampaignEnd end{prepare_store(settings), "", warnings};
  events.started(settings);
  try {
    supervise(settings, end.campaign, places, scratch.path(), events);
  } catch (const UserError& error) {
    end.problem = error.what();
  }
  try {
    Store store(settings.database, Store::Mode::checked_before);
    events.tick(store, end.campaign);
    release_claims_of_the_dead(store);
    store.end_campaign(end.campaign, cpu_seconds() - cpu_before);
  } catch (const UserError& error) {
    if (end.problem.empty()) end.problem = error.what();
  }
  return end;
}

}  // namespace viewfuzz

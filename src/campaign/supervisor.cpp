#include "campaign/supervisor.h"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <map>

#include <thread>
#include <utility>

#include "campaign/clerk.h"
#include "campaign/lane.h"
#include "campaign/preflight.h"
#include "campaign/search.h"

#include "ir/error.h"
#include "target/files.h"
#include "target/gpus.h"
#include "target/worker.h"

namespace viewfuzz {
namespace {

constexpr std::chrono::milliseconds kTick{250};
constexpr Seconds kGrace{5};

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

// The lane processes. No database connection may be open while one starts: SQLite does not
// survive a fork.
class Lanes {
 public:
  Lanes(const CampaignSettings& settings, Id campaign, std::filesystem::path scratch)
      : settings_(settings), campaign_(campaign), scratch_(std::move(scratch)) {}
  Lanes(const Lanes&) = delete;
  Lanes& operator=(const Lanes&) = delete;
  ~Lanes() { stop(); }

  bool empty() const { return running_.empty(); }

  // `gpu` is the UUID of the only one that the lane may see, or empty.
  void start_one(const std::string& gpu) {
    const pid_t pid = fork();
    if (pid < 0) throw UserError("cannot start a lane: out of processes or memory. Lower --jobs.");
    if (pid == 0) {
      if (!gpu.empty()) setenv("CUDA_VISIBLE_DEVICES", gpu.c_str(), 1);
      _exit(lane_main());
    }
    running_[pid] = gpu;
  }

  struct Ended {
    pid_t pid;
    std::string gpu;
    std::string problem;  // empty if the lane finished its work or was told to stop
  };

  std::vector<Ended> reap() {
    std::vector<Ended> ended;
    int status = 0;
    for (pid_t pid = 0; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
      const auto lane = running_.extract(pid);
      if (lane.empty()) continue;
      ended.push_back({pid, lane.mapped()});
      if (WIFSIGNALED(status)) ended.back().problem = describe(Exit{0, WTERMSIG(status)});
      if (WIFEXITED(status) && WEXITSTATUS(status) != 0) {
        ended.back().problem = std::filesystem::exists(note(pid))
                                   ? read_file(note(pid))
                                   : "an error that it could not write down";
      }
    }
    return ended;
  }

  std::vector<Ended> stop() {
    for (const auto& lane : running_) kill(lane.first, SIGTERM);
    std::vector<Ended> ended;
    for (const Clock::time_point deadline = after(kGrace); !running_.empty();) {
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
      for (Ended& lane : reap()) ended.push_back(std::move(lane));
      if (Clock::now() < deadline) continue;
      for (const auto& lane : running_) kill(lane.first, SIGKILL);
    }
    return ended;
  }

 private:
  std::filesystem::path note(pid_t pid) const { return scratch_ / cat("lane-", pid, ".error"); }

  int lane_main() const noexcept {
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    try {
      Store store(settings_.database, Store::Mode::existing);
      Worker worker(settings_.environment, settings_.timeout, scratch_);
      run_lane(settings_, campaign_, getpid(), store, worker);
    } catch (const Interrupted&) {
      return 0;
    } catch (const std::exception& error) {
      std::ofstream(note(getpid())) << error.what();
      return 1;
    }
    return 0;
  }

  const CampaignSettings& settings_;
  Id campaign_;
  std::filesystem::path scratch_;
  std::map<pid_t, std::string> running_;
};

// A bug may have become known since it was found. What a person has written stays.
void apply_to_old_findings(const KnownBugs& bugs, Store& store) {
  for (Finding& finding : store.findings()) {
    if (finding.status != "new" || !finding.link.empty() || !finding.note.empty()) continue;
    const FindingBody body = store.finding_body(finding.id);
    if (apply_known_bugs(bugs, finding, body.program, body.environment) != nullptr)
      store.mark(finding);
  }
}

// For each lane, what Lanes::start_one() takes.
std::vector<std::string> place_lanes(const CampaignSettings& settings,
                                     const CampaignEvents& events) {
  const std::vector<Gpu> gpus = gpus_for(settings.environment.device);
  if (gpus.empty()) return std::vector<std::string>(settings.jobs);
  std::vector<std::string> places;
  for (const std::size_t index : deal_lanes(gpus, settings.jobs))
    places.push_back(gpus.size() > 1 ? gpus[index].uuid : "");
  if (std::ssize(places) < settings.jobs) {
    events.warning(cat("the free GPU memory is enough for ", count_of(std::ssize(places), "lane"),
                       ", not ", settings.jobs));
  }
  return places;
}

}  // namespace

Id run_campaign(CampaignSettings settings, const CampaignEvents& events) {
  // A bad database is refused before the slow start of a worker.
  std::error_code ignored;
  if (std::filesystem::exists(settings.database, ignored) ||
      !std::filesystem::exists(std::filesystem::absolute(settings.database, ignored).parent_path(),
                               ignored)) {
    Store(settings.database, Store::Mode::create);
  }
  // Orphaned compilers become our children, so that their time is counted.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const ScratchFolder scratch;
  {
    Worker worker(settings.environment, settings.timeout, scratch.path());
    prove_it_compiles(worker);
    settings.environment = worker.environment();
  }
  std::vector<std::string> to_start = place_lanes(settings, events);
  settings.jobs = static_cast<int>(to_start.size());
  const Id campaign = [&] {
    Store store(settings.database, Store::Mode::create);
    apply_to_old_findings(settings.known_bugs, store);
    if (settings.feedback) store.minimize_corpus();
    if (settings.feedback && settings.shipped_seeds) add_shipped_seeds(store);
    return store.begin_campaign(settings.environment, settings.seed, settings.aim.profile.name,
                                settings.jobs);
  }();
  events.started(settings.environment, settings.jobs);

  Lanes lanes(settings, campaign, scratch.path());

  int deaths = 0;
  std::int64_t programs = 0;
  while ((!to_start.empty() || !lanes.empty()) && !stop_requested() &&
         Clock::now() < settings.deadline) {
    for (const std::string& gpu : std::exchange(to_start, {})) lanes.start_one(gpu);
    std::this_thread::sleep_for(kTick);
    Store store(settings.database, Store::Mode::existing);
    if (const std::int64_t now = store.totals(campaign).programs;
        now != std::exchange(programs, now))
      deaths = 0;
    for (const auto& [pid, gpu, problem] : lanes.reap()) {
      store.release_hits(pid);
      if (problem.empty()) continue;
      if (++deaths >= kDeathsInARow * settings.jobs)
        throw UserError("the lanes keep failing: " + problem);
      events.warning("a lane ended and is restarted: " + one_line(problem));
      to_start.push_back(gpu);
    }
    events.tick(store, campaign);
  }

  const std::vector<Lanes::Ended> stopped = lanes.stop();
  Store store(settings.database, Store::Mode::existing);
  for (const Lanes::Ended& lane : stopped) store.release_hits(lane.pid);
  store.end_campaign(campaign, cpu_seconds());
  events.tick(store, campaign);
  return campaign;
}

}  // namespace viewfuzz

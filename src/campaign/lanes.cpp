#include "campaign/lanes.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <thread>

#include "base/error.h"
#include "base/files.h"
#include "campaign/lane.h"
#include "reference/aten.h"
#include "target/worker.h"

namespace viewfuzz {
namespace {

constexpr Seconds kGrace{4};

}  // namespace

void Lanes::start_one(const std::string& gpu) {
  const pid_t supervisor = getpid();
  const pid_t pid = aten::fork_between_ops();
  if (pid < 0) throw UserError("cannot start a lane: out of processes or memory. Lower --jobs.");
  if (pid == 0) {
    if (!gpu.empty()) setenv("CUDA_VISIBLE_DEVICES", gpu.c_str(), 1);
    _exit(lane_main(supervisor));
  }
  running_[pid] = gpu;
}

std::vector<Lanes::Ended> Lanes::reap() {
  std::vector<Ended> ended;
  int status = 0;
  for (pid_t pid = 0; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
    if (const auto lane = running_.extract(pid))
      ended.push_back({pid, lane.mapped(), problem_of(pid, status)});
  }
  return ended;
}

void Lanes::stop() {
  for (const auto& lane : running_) kill(lane.first, SIGTERM);
  for (const Clock::time_point deadline = after(kGrace); !running_.empty();) {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    reap();
    if (Clock::now() < deadline) continue;
    for (const auto& lane : running_) kill(lane.first, SIGKILL);
  }
}

std::filesystem::path Lanes::note(pid_t pid) const {
  return scratch_ / cat("lane-", pid, ".error");
}

std::string Lanes::problem_of(pid_t pid, int status) const {
  if (WIFSIGNALED(status)) {
    return WTERMSIG(status) == SIGKILL ? "it was killed, perhaps for lack of memory"
                                       : describe(Exit{0, WTERMSIG(status)});
  }
  if (WEXITSTATUS(status) == 0) return "";
  const std::string written = std::filesystem::exists(note(pid)) ? read_file(note(pid)) : "";
  return written.empty() ? "an error that it could not write down" : written;
}

int Lanes::lane_main(pid_t supervisor) const noexcept {
  // All that a lane has done is in the database, and its workers die with it.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != supervisor) return 0;
  try {
    Store store(settings_.database, Store::Mode::checked_before);
    Worker worker(settings_.environment, settings_.timeout, scratch_);
    std::optional<Worker> baseline;
    if (settings_.baseline) baseline.emplace(*settings_.baseline, settings_.timeout, scratch_);
    if (settings_.shortcuts && !baseline) worker.fork_scripts();
    run_lane(settings_, campaign_, getpid(), store, worker, baseline ? &*baseline : nullptr);
  } catch (const Interrupted&) {
    return 0;
  } catch (const std::exception& error) {
    std::ofstream(note(getpid())) << error.what();
    return 1;
  }
  return 0;
}

}  // namespace viewfuzz

#include "base/process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstring>
#include <thread>
#include <utility>

#include "base/error.h"
#include "base/text.h"

namespace viewfuzz {
namespace {

constexpr int kChannel = 3;
constexpr int kPollMilliseconds = 100;

std::atomic<int> stop_signal = 0;
std::atomic<Clock::time_point> stop_time = Clock::time_point::max();

void throw_if_stopped() {
  if (stop_requested()) throw Interrupted{};
}

int checked(int result, std::string_view action) {
  if (result < 0) throw UserError(cat("cannot ", action, ": ", std::strerror(errno)));
  return result;
}

void kill_and_reap(pid_t target, pid_t child) {
  kill(target, SIGKILL);
  while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
  }
}

// Runs in the child. If the program cannot start, errno goes to `report`.
[[noreturn]] void become(const Command& command, pid_t group, int log, int channel, int report) {
  setpgid(0, group);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  report = fcntl(report, F_DUPFD_CLOEXEC, kChannel + 1);
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  dup2(log, STDOUT_FILENO);
  dup2(log, STDERR_FILENO);
  dup2(channel, kChannel);
  fcntl(kChannel, F_SETFD, 0);
  for (const auto& [name, value] : command.environment) setenv(name.c_str(), value.c_str(), 1);
  std::vector<std::string> arguments = command.arguments;
  std::vector<char*> argv(arguments.size() + 1);
  for (std::size_t i = 0; i < arguments.size(); ++i) argv[i] = arguments[i].data();
  execvp(arguments.front().c_str(), argv.data());
  const int error = errno;
  _exit(write(report, &error, sizeof error) < 0 ? 126 : 127);
}

}  // namespace

void catch_stop_signals() {
  struct sigaction action {};
  action.sa_handler = [](int /*signal*/) { stop_signal = 1; };
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) sigaction(signal, &action, nullptr);
}

bool stop_requested() { return stop_signal != 0 || Clock::now() >= stop_time.load(); }

StopTimer::StopTimer(Clock::time_point deadline) { stop_time = deadline; }

StopTimer::~StopTimer() { stop_time = Clock::time_point::max(); }

Descriptor::Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
  std::swap(fd_, other.fd_);
  return *this;
}

Descriptor::~Descriptor() {
  if (fd_ >= 0) close(fd_);
}

std::string describe(const Exit& exit) {
  if (exit.signal == 0) return cat("exit code ", exit.code);
  const char* name = sigabbrev_np(exit.signal);
  return name != nullptr ? cat("SIG", name) : cat("signal ", exit.signal);
}

ProcessGroup::ProcessGroup() {
  std::array<int, 2> ends{};
  checked(pipe2(ends.data(), O_CLOEXEC), "make a pipe");
  const Descriptor other_end(ends[0]);
  lifeline_ = Descriptor(ends[1]);
  guard_ = checked(fork(), "start a process");
  if (guard_ == 0) {
    if (setpgid(0, 0) != 0) _exit(1);
    dup2(other_end.get(), STDIN_FILENO);
    fcntl(STDIN_FILENO, F_SETFD, 0);
    close(STDOUT_FILENO);
    close(STDERR_FILENO);
    execl("/bin/sh", "viewfuzz-guard", "-c", "read -r line; kill -s KILL 0", nullptr);
    _exit(1);
  }
  setpgid(guard_, guard_);
}

// The guard is reaped last, so that its id cannot have been reused.
ProcessGroup::~ProcessGroup() { kill_and_reap(-guard_, guard_); }

Process::Process(const Command& command) {
  const Descriptor log(
      checked(open(command.log.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0600),
              cat("write ", command.log.string())));
  std::array<int, 2> ends{};
  checked(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()), "make a socket");
  socket_ = Descriptor(ends[0]);
  const Descriptor child_socket(ends[1]);
  checked(pipe2(ends.data(), O_CLOEXEC), "make a pipe");
  const Descriptor report(ends[0]);
  {
    const Descriptor child_report(ends[1]);
    pid_ = checked(fork(), "start a process");
    if (pid_ == 0) become(command, group_.id(), log.get(), child_socket.get(), child_report.get());
  }
  int error = 0;
  if (read(report.get(), &error, sizeof error) > 0) {
    waitpid(pid_, nullptr, 0);
    throw UserError(cat("cannot run `", command.arguments.front(), "`: ", std::strerror(error)));
  }
}

Process::~Process() { kill_and_reap(pid_, pid_); }

void Process::send_line(std::string line) {
  line += '\n';
  for (std::string_view rest = line; !rest.empty();) {
    throw_if_stopped();
    const ssize_t sent = send(socket_.get(), rest.data(), rest.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return;
    if (sent > 0) rest.remove_prefix(sent);
  }
}

std::optional<std::string> Process::read_line(Clock::time_point deadline) {
  std::size_t searched = 0;
  while (true) {
    if (const std::size_t end = received_.find('\n', searched); end != std::string::npos) {
      std::string line = received_.substr(0, end);
      received_.erase(0, end + 1);
      return line;
    }
    searched = received_.size();
    throw_if_stopped();
    if (closed_) return std::nullopt;
    pollfd waiting{socket_.get(), POLLIN, 0};
    if (poll(&waiting, 1, kPollMilliseconds) <= 0) {
      if (Clock::now() >= deadline) return std::nullopt;
      continue;
    }
    std::array<char, 1U << 16U> chunk;
    const ssize_t count = recv(socket_.get(), chunk.data(), chunk.size(), 0);
    if (count > 0) received_.append(chunk.data(), count);
    closed_ = count == 0 || (count < 0 && errno != EINTR);
  }
}

std::optional<Exit> Process::wait(Clock::time_point deadline) {
  while (true) {
    // The child stays a zombie until the destructor, so that its id cannot be reused.
    siginfo_t status{};
    waitid(P_PID, pid_, &status, WEXITED | WNOHANG | WNOWAIT);
    if (status.si_pid != 0) {
      return status.si_code == CLD_EXITED ? Exit{status.si_status, 0} : Exit{0, status.si_status};
    }
    throw_if_stopped();
    if (Clock::now() >= deadline) return std::nullopt;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

}  // namespace viewfuzz

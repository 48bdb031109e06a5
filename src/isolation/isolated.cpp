#include "isolation/isolated.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <fstream>

#include "base/text.h"

namespace viewfuzz {

// How a request went. It lies in shared memory, so that the parent can read it after a crash.
struct SharedStatus {
  enum class Ending : std::uint8_t { none, done, invalid, undefined, out_of_memory, failed };
  Ending ending = Ending::none;
  std::int64_t growth = 0;  // of the child's peak resident memory, in bytes
  std::array<char, 256> step{};
  std::array<char, 3072> message{};
};

struct UnmapStatus {
  void operator()(SharedStatus* status) const { munmap(status, sizeof(SharedStatus)); }
};

namespace {

constexpr int kChildSocket = 3;

// The wall-clock limit is for a child that deadlocks. It is loose, because a child on a busy
// machine may get little of the processor.
constexpr std::int64_t kWallSecondsPerCpuSecond = 20;

// A child that has grown by more is not kept, since its heap may never shrink again.
constexpr std::int64_t kMaxKeptGrowth = 128 * kMebibyte;

using Ending = SharedStatus::Ending;

// Both are set only in a child.
SharedStatus* own_status = nullptr;
std::int64_t initial_peak_bytes = 0;

template <std::size_t Size>
void copy_text(std::array<char, Size>& place, std::string_view text) {
  place.at(text.copy(place.data(), Size - 1)) = '\0';
}

std::int64_t peak_resident_bytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss * 1024;
}

void lower_limit(decltype(RLIMIT_AS) resource, rlim_t most) {
  rlimit limit{};
  getrlimit(resource, &limit);
  limit.rlim_cur = std::min(limit.rlim_cur, most);
  setrlimit(resource, &limit);
}

// 0 lifts the limit.
void set_time_limit(std::int64_t cpu_seconds) {
  const itimerval timer{.it_value = {.tv_sec = cpu_seconds}};
  setitimer(ITIMER_PROF, &timer, nullptr);
  alarm(cpu_seconds * kWallSecondsPerCpuSecond);
}

// Other processes wait for the parent's pipes to close, and glibc would print why it aborts.
void close_all_but(int socket) {
  dup2(socket, kChildSocket);
  const int nowhere = open("/dev/null", O_RDWR);
  for (int standard = 0; standard < kChildSocket; ++standard) dup2(nowhere, standard);
#ifdef SYS_close_range
  if (syscall(SYS_close_range, kChildSocket + 1, ~0U, 0) == 0) return;
#endif
  for (int other = kChildSocket + 1; other < FD_SETSIZE; ++other) close(other);
}

void confine(const ResourceLimits& limits) {
  // The parent decides what Ctrl-C means, and the child dies with it.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) std::signal(number, SIG_IGN);
  sigset_t fatal;
  sigemptyset(&fatal);
  for (const int number : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGXCPU, SIGPROF, SIGALRM}) {
    std::signal(number, SIG_DFL);
    sigaddset(&fatal, number);
  }
  sigprocmask(SIG_UNBLOCK, &fatal, nullptr);

  if (std::int64_t pages = 0; std::ifstream("/proc/self/statm") >> pages)
    lower_limit(RLIMIT_AS, pages * sysconf(_SC_PAGESIZE) + limits.bytes);
  lower_limit(RLIMIT_FSIZE, 0);
  prctl(PR_SET_DUMPABLE, 0);
}

// No exception may leave this, or the child would go on as a second copy of its parent.
[[noreturn]] void serve_requests(const std::function<void(Wire&)>& serve,
                                 const ResourceLimits& limits) noexcept {
  try {
    Wire wire{Descriptor(kChildSocket)};
    confine(limits);
    initial_peak_bytes = peak_resident_bytes();
    for (;;) {
      wire.receive<None>();  // waiting for a request does not count against its time
      set_time_limit(limits.cpu_seconds);
      serve(wire);
      set_time_limit(0);
    }
  } catch (...) {
    _exit(0);
  }
}

std::string why_stopped(const SharedStatus& status, int signal, const ResourceLimits& limits) {
  if (status.ending == Ending::out_of_memory) return needs_too_much_memory(limits.bytes);
  if (status.ending == Ending::failed)
    return "the reference fails: " + one_line(status.message.data());
  if (signal == SIGPROF || signal == SIGXCPU || signal == SIGALRM) {
    return cat("the reference takes longer than the limit of ",
               count_of(limits.cpu_seconds, "second"), ". Use smaller tensors or fewer ops");
  }
  if (signal == SIGKILL) return "the reference was killed, perhaps for lack of memory";
  return cat("LibTorch crashes on these arguments (", signal == 0 ? "it exits" : strsignal(signal),
             ')');
}

UserError cannot_isolate() {
  return UserError{cat("cannot start a process for the reference: ", std::strerror(errno))};
}

}  // namespace

class IsolatedProcess::Child {
 public:
  Child(const Exchange& serve, Fork fork, const ResourceLimits& limits) {
    void* page = mmap(nullptr, sizeof(SharedStatus), PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (page == MAP_FAILED) throw cannot_isolate();
    status_.reset(new (page) SharedStatus);

    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
      throw cannot_isolate();
    wire_ = Wire(Descriptor(ends[0]));
    const Descriptor other_end(ends[1]);
    pid_ = fork();
    if (pid_ < 0) throw cannot_isolate();
    if (pid_ > 0) return;
    own_status = status_.get();
    close_all_but(other_end.get());
    serve_requests(serve, limits);
  }

  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  ~Child() {
    if (!is_running()) return;
    kill(pid_, SIGKILL);
    wait_for_exit();
  }

  // Also false in a fork of its parent, such as a lane, which must start a child of its own.
  bool is_running() {
    if (pid_ > 0 && waitpid(pid_, nullptr, WNOHANG) != 0) pid_ = 0;
    return pid_ > 0;
  }

  // Gives the signal that ended it, or 0.
  int wait_for_exit() {
    int status = 0;
    while (waitpid(pid_, &status, 0) < 0 && errno == EINTR) continue;
    pid_ = 0;
    return WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  }

  SharedStatus& status() { return *status_; }
  Wire& wire() { return wire_; }

 private:
  std::unique_ptr<SharedStatus, UnmapStatus> status_;
  Wire wire_{Descriptor()};
  pid_t pid_ = 0;
};

IsolatedProcess::IsolatedProcess(Exchange serve, Fork fork, const ResourceLimits& limits)
    : serve_(std::move(serve)), fork_(fork), limits_(limits) {}

IsolatedProcess::~IsolatedProcess() = default;

void IsolatedProcess::record_outcome(const std::function<void()>& work) {
  const auto end = [](Ending ending, std::string_view message) {
    copy_text(own_status->message, message);
    own_status->ending = ending;
  };
  try {
    work();
    end(Ending::done, "");
  } catch (const UndefinedBehaviour& error) {
    end(Ending::undefined, error.what() + std::strlen(UndefinedBehaviour("").what()));
  } catch (const InvalidProgram& error) {
    end(Ending::invalid, error.what());
  } catch (const std::bad_alloc&) {
    end(Ending::out_of_memory, "");
  } catch (const std::exception& error) {
    end(Ending::failed, error.what());
  } catch (...) {
    end(Ending::failed, "an unknown error");
  }
  own_status->growth = peak_resident_bytes() - initial_peak_bytes;
}

void IsolatedProcess::exchange(const Exchange& ask) {
  // It goes back into child_ only if the exchange leaves it fit for another.
  std::unique_ptr<Child> child = std::move(child_);
  if (!child || !child->is_running()) child = std::make_unique<Child>(serve_, fork_, limits_);
  SharedStatus& status = child->status();
  status.ending = Ending::none;
  copy_text(status.step, "loading the inputs");

  std::optional<int> fatal_signal;
  try {
    child->wire().send(None{});
    ask(child->wire());
  } catch (const WireClosed&) {
    fatal_signal = child->wait_for_exit();
  }

  // An out-of-bounds write may have reached the status too.
  status.step.back() = status.message.back() = '\0';
  const Ending ending = status.ending;
  const bool is_rejected = ending == Ending::invalid || ending == Ending::undefined;
  if (fatal_signal || (ending != Ending::done && !is_rejected)) {
    throw ReferenceStopped(
        cat(status.step.data(), ": ", why_stopped(status, fatal_signal.value_or(0), limits_)));
  }
  if (status.growth <= kMaxKeptGrowth) child_ = std::move(child);
  if (ending == Ending::undefined) throw UndefinedBehaviour(status.message.data());
  if (ending == Ending::invalid) throw InvalidProgram(status.message.data());
}

void announce_step(std::string_view step) {
  if (own_status != nullptr) copy_text(own_status->step, step);
}

}  // namespace viewfuzz

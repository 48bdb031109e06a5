#include "reference/isolation.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <fstream>
#include <memory>

#include "base/text.h"
#include "reference/aten.h"

namespace viewfuzz {
namespace {

constexpr int kChildsPipe = 3;

// A child that waits for ever uses no processor, and one on a busy machine may get little of it.
constexpr std::int64_t kWallSecondsPerCpuSecond = 20;

// Memory that both processes share, so that it outlives a crash.
struct Whiteboard {
  enum class Ending : std::uint8_t { none, done, invalid, undefined, out_of_memory, failed };
  Ending ending = Ending::none;
  std::array<char, 256> step{};
  std::array<char, 3072> message{};
};
using Ending = Whiteboard::Ending;

Whiteboard* childs_whiteboard = nullptr;

template <std::size_t Size>
void write_down(std::array<char, Size>& place, std::string_view text) {
  place.at(text.copy(place.data(), Size - 1)) = '\0';
}

class PipeEnd {
 public:
  explicit PipeEnd(int descriptor) : descriptor_(descriptor) {}
  PipeEnd(const PipeEnd&) = delete;
  PipeEnd& operator=(const PipeEnd&) = delete;
  ~PipeEnd() { close(descriptor_); }

 private:
  int descriptor_;
};

struct PipeClosed {};

// `move` is read() or write().
template <typename Move>
Transfer transfer_by(Move move, int descriptor) {
  return [=](std::span<std::byte> bytes) {
    while (!bytes.empty()) {
      const ssize_t count = move(descriptor, bytes.data(), bytes.size());
      if (count == 0 || (count < 0 && errno != EINTR)) throw PipeClosed{};
      if (count > 0) bytes = bytes.subspan(count);
    }
  };
}

void lower_limit(decltype(RLIMIT_AS) resource, rlim_t most) {
  rlimit limit{};
  getrlimit(resource, &limit);
  limit.rlim_cur = std::min(limit.rlim_cur, most);
  setrlimit(resource, &limit);
}

// Other processes wait for the parent's pipes to close, and glibc would print why it aborts.
void keep_only(int pipe) {
  dup2(pipe, kChildsPipe);
  const int nowhere = open("/dev/null", O_RDWR);
  for (int standard = 0; standard < kChildsPipe; ++standard) dup2(nowhere, standard);
#ifdef SYS_close_range
  if (syscall(SYS_close_range, kChildsPipe + 1, ~0U, 0) == 0) return;
#endif
  for (int other = kChildsPipe + 1; other < FD_SETSIZE; ++other) close(other);
}

void confine(const Allowance& allowance) {
  // The parent decides what Ctrl-C means, and the child dies with it.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) std::signal(number, SIG_IGN);
  sigset_t fatal;
  sigemptyset(&fatal);
  for (const int number : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGXCPU, SIGALRM}) {
    std::signal(number, SIG_DFL);
    sigaddset(&fatal, number);
  }
  sigprocmask(SIG_UNBLOCK, &fatal, nullptr);

  if (std::int64_t pages = 0; std::ifstream("/proc/self/statm") >> pages)
    lower_limit(RLIMIT_AS, pages * sysconf(_SC_PAGESIZE) + allowance.bytes);
  lower_limit(RLIMIT_CPU, allowance.cpu_seconds);
  alarm(allowance.cpu_seconds * kWallSecondsPerCpuSecond);
  lower_limit(RLIMIT_FSIZE, 0);
  prctl(PR_SET_DUMPABLE, 0);
}

[[noreturn]] void be_the_child(Whiteboard& board, const std::function<void()>& work,
                               const std::function<void(const Transfer&)>& carry) {
  childs_whiteboard = &board;
  const auto fail = [&](Ending ending, std::string_view message) {
    write_down(board.message, message);
    board.ending = ending;
  };
  try {
    work();
    if (carry) carry(transfer_by(write, kChildsPipe));
    board.ending = Ending::done;
  } catch (const UndefinedBehaviour& error) {
    fail(Ending::undefined, error.what() + std::strlen(UndefinedBehaviour("").what()));
  } catch (const InvalidProgram& error) {
    fail(Ending::invalid, error.what());
  } catch (const std::bad_alloc&) {
    fail(Ending::out_of_memory, "");
  } catch (const std::exception& error) {
    fail(Ending::failed, error.what());
  } catch (...) {
    fail(Ending::failed, "an unknown error");
  }
  _exit(0);
}

std::string what_stopped(const Whiteboard& board, int status, const Allowance& allowance) {
  if (board.ending == Ending::out_of_memory) return needs_too_much_memory(allowance.bytes);
  if (board.ending == Ending::failed)
    return "the reference fails: " + one_line(board.message.data());
  const int number = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  if (number == SIGXCPU || number == SIGALRM) {
    return cat("the reference takes longer than the limit of ",
               count_of(allowance.cpu_seconds, "second"), ". Use smaller tensors or fewer ops");
  }
  if (number == SIGKILL) return "the reference was killed, perhaps for lack of memory";
  return cat("LibTorch crashes on these arguments (", number == 0 ? "it exits" : strsignal(number),
             ')');
}

UserError cannot_isolate() {
  return UserError{cat("cannot start a process for the reference: ", std::strerror(errno))};
}

}  // namespace

void announce_step(std::string_view step) {
  if (childs_whiteboard != nullptr) write_down(childs_whiteboard->step, step);
}

void run_isolated(const Allowance& allowance, const std::function<void()>& work,
                  const std::function<void(const Transfer&)>& carry) {
  void* page =
      mmap(nullptr, sizeof(Whiteboard), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (page == MAP_FAILED) throw cannot_isolate();
  const std::unique_ptr<Whiteboard, void (*)(Whiteboard*)> board(
      new (page) Whiteboard, [](Whiteboard* shared) { munmap(shared, sizeof(Whiteboard)); });
  write_down(board->step, "loading the inputs");

  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw cannot_isolate();
  pid_t child = 0;
  std::exception_ptr own_error;
  {
    const PipeEnd reading(ends[0]);
    {
      const PipeEnd writing(ends[1]);
      child = aten::fork_between_ops();
      if (child < 0) throw cannot_isolate();
      if (child == 0) {
        keep_only(ends[1]);
        confine(allowance);
        be_the_child(*board, work, carry);
      }
    }
    try {
      if (carry) carry(transfer_by(read, ends[0]));
    } catch (const PipeClosed&) {
      // The whiteboard says why.
    } catch (...) {
      own_error = std::current_exception();
    }
  }
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  if (own_error) std::rethrow_exception(own_error);

  // A stray write may have reached the whiteboard too.
  board->step.back() = board->message.back() = '\0';
  if (board->ending == Ending::done) return;
  if (board->ending == Ending::undefined) throw UndefinedBehaviour(board->message.data());
  if (board->ending == Ending::invalid) throw InvalidProgram(board->message.data());
  throw ReferenceStopped(cat(board->step.data(), ": ", what_stopped(*board, status, allowance)));
}

}  // namespace viewfuzz

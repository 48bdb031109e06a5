// Child processes that never outlive us, and waiting that a signal can cut short.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace viewfuzz {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

inline Clock::time_point after(Seconds span) {
  return Clock::now() + std::chrono::duration_cast<Clock::duration>(span);
}

// Thrown from any wait once a stop is requested: by SIGINT, SIGTERM or SIGHUP, or by a StopTimer.
struct Interrupted {};

void catch_stop_signals();
bool stop_requested();

// Requests a stop from the deadline on, for as long as it lives.
class StopTimer {
 public:
  explicit StopTimer(Clock::time_point deadline);
  StopTimer(const StopTimer&) = delete;
  StopTimer& operator=(const StopTimer&) = delete;
  ~StopTimer();
};

class Descriptor {
 public:
  explicit Descriptor(int fd = -1) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept;
  Descriptor& operator=(Descriptor&& other) noexcept;
  ~Descriptor();

  int get() const { return fd_; }

 private:
  int fd_;
};

struct Command {
  std::vector<std::string> arguments;              // never seen by a shell
  std::map<std::string, std::string> environment;  // on top of ours
  std::filesystem::path log;                       // gets standard output and error
};

struct Exit {
  int code = 0;
  int signal = 0;  // not 0 if a signal ended the process
};

// "SIGSEGV" or "exit code 3".
std::string describe(const Exit& exit);

// A process group that is killed with this object, and also if we die without a word.
class ProcessGroup {
 public:
  ProcessGroup();
  ProcessGroup(const ProcessGroup&) = delete;
  ProcessGroup& operator=(const ProcessGroup&) = delete;
  ~ProcessGroup();

  pid_t id() const { return guard_; }

 private:
  pid_t guard_ = -1;  // its leader, a shell that waits for the lifeline to close
  Descriptor lifeline_;
};

// A child in a group of its own, with all that it starts. Its descriptor 3 is a socket to us.
class Process {
 public:
  // Throws UserError if the program cannot be started.
  explicit Process(const Command& command);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  // A child that is gone is noticed by the next read.
  void send_line(std::string line);

  // Empty if the deadline passes or the child closes its end; closed() tells which.
  std::optional<std::string> read_line(Clock::time_point deadline);
  bool closed() const { return closed_; }

  // Empty if the child is still running at the deadline.
  std::optional<Exit> wait(Clock::time_point deadline);

 private:
  ProcessGroup group_;
  pid_t pid_ = -1;
  Descriptor socket_;
  std::string received_;
  bool closed_ = false;
};

}  // namespace viewfuzz

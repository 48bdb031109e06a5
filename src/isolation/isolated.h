// Runs the reference in a child process, with limits. An ATen op can crash or abort on arguments
// that Python would never give it, and a small program can ask for any amount of memory and time.
#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "base/error.h"
#include "ir/limits.h"
#include "isolation/wire.h"

namespace viewfuzz {

struct ResourceLimits {
  std::int64_t bytes = kMaxReferenceBytes;          // beyond what the child starts with
  std::int64_t cpu_seconds = kMaxReferenceSeconds;  // for each request

  bool operator==(const ResourceLimits&) const = default;
};

// The child crashed or passed a limit, so the caller must not run the same program in its own
// process.
struct ReferenceStopped : InvalidProgram {
  using InvalidProgram::InvalidProgram;
};

// fork(), or a wrapper that first takes the locks that the child will need.
using Fork = pid_t (*)();

// A child process that answers requests, one at a time. The first request forks it. Forking a
// process that has LibTorch loaded costs far more than most requests do, so the child is kept, and
// replaced only after it has died or grown large. Only the thread that made the object may use it.
class IsolatedProcess {
 public:
  // The child calls `work` on each request.
  template <typename Request, typename Answer>
  IsolatedProcess(Answer (*work)(const Request&), Fork fork, const ResourceLimits& limits = {})
      : IsolatedProcess(serving<Request>(work), fork, limits) {}

  IsolatedProcess(const IsolatedProcess&) = delete;
  IsolatedProcess& operator=(const IsolatedProcess&) = delete;
  ~IsolatedProcess();

  // The types must be those of `work`. An InvalidProgram from it is thrown again here. Any other
  // error, a crash or a passed limit is a ReferenceStopped.
  template <typename Answer, typename Request>
  Answer ask(Request request) {
    Answer answer{};
    exchange([&](Wire& wire) {
      wire.send(std::move(request));
      answer = wire.receive<Answer>();
    });
    return answer;
  }

  // Gives `work()`, from a child that does nothing else and so cannot spoil a later answer. `work`
  // sees all of this process's memory as it is now. Throws as ask() does.
  template <typename Work>
  static auto run_once(Work work, Fork fork, const ResourceLimits& limits = {}) {
    IsolatedProcess child(serving<None>([&](None /*request*/) { return work(); }), fork, limits);
    return child.ask<decltype(work())>(None{});
  }

 private:
  class Child;

  // One side's part in a request and its answer.
  using Exchange = std::function<void(Wire&)>;

  IsolatedProcess(Exchange serve, Fork fork, const ResourceLimits& limits);

  template <typename Request, typename Work>
  static Exchange serving(Work work) {
    return [work](Wire& wire) {
      const auto request = wire.receive<Request>();
      decltype(work(request)) answer{};
      record_outcome([&] { answer = work(request); });
      wire.send(std::move(answer));
    };
  }

  static void record_outcome(const std::function<void()>& work);
  void exchange(const Exchange& ask);

  Exchange serve_;
  Fork fork_;
  ResourceLimits limits_;
  std::unique_ptr<Child> child_;
};

// In the child, says what it is doing now, for the error message if it crashes or passes a limit.
// In any other process it does nothing.
void announce_step(std::string_view step);

}  // namespace viewfuzz

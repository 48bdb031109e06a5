// Several workers as one target, for commands that have all cores to themselves.
#pragma once

#include <deque>

#include "base/thread_pool.h"
#include "target/worker.h"

namespace viewfuzz {

class Pool final : public Target {
 public:
  // There is a worker for each of the crew's seats. Each starts when it is first needed.
  Pool(Crew& crew, const Environment& wanted, Seconds timeout, const std::filesystem::path& scratch)
      : crew_(crew) {
    for (std::size_t seat = 0; seat < crew.size(); ++seat)
      workers_.emplace_back(wanted, timeout, scratch);
  }

  Worker& worker(std::size_t seat) { return workers_[seat]; }

  const Environment& environment() override { return worker(0).environment(); }
  double timeout() const override { return workers_.front().timeout(); }
  Observation run(const Program& program, const Route& route) override {
    return worker(0).run(program, route);
  }
  ScriptResult run_script(const std::string& script) override {
    return worker(0).run_script(script);
  }
  std::size_t width() const override { return workers_.size(); }
  void for_each(std::size_t count, const Task& task) override {
    crew_.for_each(count, [&](std::size_t seat, std::size_t index) { task(worker(seat), index); });
  }

 private:
  Crew& crew_;
  std::deque<Worker> workers_;
};

}  // namespace viewfuzz

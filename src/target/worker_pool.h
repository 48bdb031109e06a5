// Several workers as one target, for commands that have all cores to themselves.
#pragma once

#include <deque>

#include "base/thread_pool.h"
#include "target/worker.h"

namespace viewfuzz {

class WorkerPool final : public Target {
 public:
  // There is a worker for each of the pool's threads. Each starts when it is first needed.
  WorkerPool(ThreadPool& threads, const Environment& wanted, Seconds timeout,
             const std::filesystem::path& scratch)
      : threads_(threads) {
    for (std::size_t slot = 0; slot < threads.size(); ++slot)
      workers_.emplace_back(wanted, timeout, scratch);
  }

  Worker& worker(std::size_t slot) { return workers_[slot]; }

  const Environment& environment() override { return worker(0).environment(); }
  double timeout() const override { return workers_.front().timeout(); }
  Observation run(const Program& program, const RunOptions& run_options) override {
    return worker(0).run(program, run_options);
  }
  ScriptResult run_script(const std::string& script) override {
    return worker(0).run_script(script);
  }
  std::size_t width() const override { return workers_.size(); }
  void for_each(std::size_t count, const Task& task) override {
    threads_.for_each(count,
                      [&](std::size_t slot, std::size_t index) { task(worker(slot), index); });
  }

 private:
  ThreadPool& threads_;
  std::deque<Worker> workers_;
};

}  // namespace viewfuzz

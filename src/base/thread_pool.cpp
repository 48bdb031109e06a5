#include "base/thread_pool.h"

#include <utility>

namespace viewfuzz {

Crew::Crew(std::size_t seats) {
  for (std::size_t seat = 1; seat < seats; ++seat) {
    threads_.emplace_back([this, seat] {
      std::unique_lock lock(mutex_);
      for (std::size_t done = 0;; ++done) {
        changed_.wait(lock, [&] { return leaving_ || round_ > done; });
        if (leaving_) return;
        work(seat, lock);
      }
    });
  }
}

Crew::~Crew() {
  const std::lock_guard lock(mutex_);
  leaving_ = true;
  changed_.notify_all();
}

void Crew::work(std::size_t seat, std::unique_lock<std::mutex>& lock) {
  for (std::size_t index = seat; index < count_ && !error_; index = next_++) {
    std::exception_ptr error;
    lock.unlock();
    try {
      (*task_)(seat, index);
    } catch (...) {
      error = std::current_exception();
    }
    lock.lock();
    if (!error_) error_ = error;
  }
  --working_;
  changed_.notify_all();
}

void Crew::for_each(std::size_t count, const Task& task) {
  std::unique_lock lock(mutex_);
  task_ = &task;
  count_ = count;
  next_ = working_ = size();
  ++round_;
  changed_.notify_all();
  work(0, lock);
  changed_.wait(lock, [&] { return working_ == 0; });
  if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
}

}  // namespace viewfuzz

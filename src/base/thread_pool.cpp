#include "base/thread_pool.h"

#include <utility>

namespace viewfuzz {

ThreadPool::ThreadPool(std::size_t slots) {
  for (std::size_t slot = 1; slot < slots; ++slot) {
    threads_.emplace_back([this, slot] {
      std::unique_lock lock(mutex_);
      for (std::size_t done = 0;; ++done) {
        changed_.wait(lock, [&] { return leaving_ || round_ > done; });
        if (leaving_) return;
        work(slot, lock);
      }
    });
  }
}

ThreadPool::~ThreadPool() {
  const std::lock_guard lock(mutex_);
  leaving_ = true;
  changed_.notify_all();
}

void ThreadPool::work(std::size_t slot, std::unique_lock<std::mutex>& lock) {
  for (std::size_t index = slot; index < count_ && !error_; index = next_++) {
    std::exception_ptr error;
    lock.unlock();
    try {
      (*task_)(slot, index);
    } catch (...) {
      error = std::current_exception();
    }
    lock.lock();
    if (!error_) error_ = error;
  }
  --working_;
  changed_.notify_all();
}

void ThreadPool::for_each(std::size_t count, const Task& task) {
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

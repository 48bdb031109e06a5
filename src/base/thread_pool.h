// Threads that share out numbered tasks. Each keeps its slot for life, because a child process dies
// with the thread that started it.
#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace viewfuzz {

class ThreadPool {
 public:
  using Task = std::function<void(std::size_t slot, std::size_t index)>;

  // The caller takes slot 0.
  explicit ThreadPool(std::size_t slots);
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  std::size_t size() const { return threads_.size() + 1; }

  // Runs the task once for each index below `count`. Slot N starts with index N. If a task throws,
  // no more are begun, and the first exception is thrown again once the others have ended.
  void for_each(std::size_t count, const Task& task);

 private:
  void work(std::size_t slot, std::unique_lock<std::mutex>& lock);

  std::mutex mutex_;
  std::condition_variable changed_;
  const Task* task_ = nullptr;
  std::size_t count_ = 0;
  std::size_t next_ = 0;
  std::size_t round_ = 0;
  std::size_t working_ = 0;
  bool leaving_ = false;
  std::exception_ptr error_;
  std::vector<std::jthread> threads_;
};

}  // namespace viewfuzz

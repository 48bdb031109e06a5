#include "base/thread_pool.h"

#include <gtest/gtest.h>

#include <latch>
#include <map>

namespace viewfuzz {
namespace {

TEST(ThreadPool, RunsEachTaskOnceAndKeepsEachSlotOnOneThread) {
  ThreadPool threads(3);
  std::mutex mutex;
  std::map<std::size_t, std::thread::id> owners;
  std::vector<int> runs(20);
  for (int round = 0; round < 2; ++round) {
    std::latch together(3);
    threads.for_each(runs.size(), [&](std::size_t slot, std::size_t index) {
      if (index < 3) together.arrive_and_wait();
      const std::lock_guard lock(mutex);
      ++runs[index];
      EXPECT_EQ(owners.emplace(slot, std::this_thread::get_id()).first->second,
                std::this_thread::get_id());
    });
  }
  EXPECT_EQ(runs, std::vector<int>(20, 2));
  EXPECT_EQ(threads.size(), 3U);
}

TEST(ThreadPool, HandsATasksExceptionToTheCallerAndWorksOn) {
  ThreadPool threads(2);
  const auto second_fails = [](std::size_t /*slot*/, std::size_t index) {
    if (index == 1) throw std::out_of_range("second");
  };
  EXPECT_THROW(threads.for_each(5, second_fails), std::out_of_range);
  EXPECT_NO_THROW(threads.for_each(1, second_fails));
}

}  // namespace
}  // namespace viewfuzz

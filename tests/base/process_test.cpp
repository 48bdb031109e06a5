#include "base/process.h"

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "base/files.h"
#include "base/scratch.h"
#include "target/protocol.h"
#include "tests/support/programs.h"

namespace viewfuzz {
namespace {

class ProcessTest : public testing::Test {
 protected:
  Command shell(const std::string& script) const {
    return {{"sh", "-c", script}, {{"WORD", "hello"}}, folder.path() / "log"};
  }

  bool ends(const std::string& pid) const {
    const auto alive = [&] {
      std::string state;
      return error_of([&] { state = read_file(cat("/proc/", pid, "/stat")); }) == "no error" &&
             !state.empty() && !has(state, ") Z");
    };
    while (alive() && Clock::now() < patience) std::this_thread::yield();
    return !alive();
  }

  ScratchFolder folder;
  Clock::time_point patience = after(Seconds(60));
};

TEST_F(ProcessTest, ExchangesLinesApartFromWhatTheChildPrints) {
  Process child(shell("read line <&3; echo noise; echo $WORD $line >&3"));
  child.send_line("there");
  EXPECT_EQ(child.read_line(patience), "hello there");
  EXPECT_EQ(read_file(folder.path() / "log"), "noise\n");
}

TEST_F(ProcessTest, TellsADeathFromAHang) {
  Process dying(shell("kill -SEGV $$"));
  EXPECT_FALSE(dying.read_line(patience));
  EXPECT_TRUE(dying.closed());
  EXPECT_EQ(describe(dying.wait(patience).value()), "SIGSEGV");
  Process hanging(shell("sleep 600"));
  EXPECT_FALSE(hanging.read_line(Clock::now()));
  EXPECT_FALSE(hanging.closed());
}

TEST_F(ProcessTest, TakesItsGrandchildrenWithIt) {
  const std::string pid =
      Process(shell("sleep 600 & echo $! >&3; wait")).read_line(patience).value();
  EXPECT_TRUE(ends(pid));
}

TEST_F(ProcessTest, EvenIfWeAreKilled) {
  if (fork() == 0) {
    Process child(shell("sleep 600 & echo $! >&3; wait"));
    write_file(folder.path() / "pid", child.read_line(patience).value());
    raise(SIGKILL);
  }
  wait(nullptr);
  EXPECT_TRUE(ends(read_file(folder.path() / "pid")));
}

TEST_F(ProcessTest, AScratchFolderThatAKilledRunLeftGoesWithTheNextAndOneInUseStays) {
  if (fork() == 0) {
    const ScratchFolder lost;
    write_file(folder.path() / "name", lost.path().string());
    raise(SIGKILL);
  }
  wait(nullptr);
  const ScratchFolder next;
  EXPECT_FALSE(std::filesystem::exists(read_file(folder.path() / "name")));
  EXPECT_TRUE(std::filesystem::exists(folder.path()));
}

TEST_F(ProcessTest, WorkersShareACacheForAWhileAndItGoesOnceTheyHaveAllMovedOn) {
  const Clock::time_point start = Clock::now();
  std::optional<CacheFolder> slow(std::in_place, folder.path(), start);
  const std::filesystem::path first = slow->path();
  EXPECT_EQ(CacheFolder(folder.path(), start).path(), first);
  EXPECT_NE(CacheFolder(folder.path(), start + std::chrono::hours(1)).path(), first);
  EXPECT_TRUE(std::filesystem::exists(first));
  slow.emplace(folder.path(), start + std::chrono::hours(2));
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
}

TEST(Protocol, RefusesAReplyThatContradictsItself) {
  EXPECT_THROW(parse_reply("{"), ProtocolError);
  EXPECT_THROW(parse_reply(R"({"calls": [{"inputs": [], "buffers": [], "outputs": [
      {"dtype": "int8", "shape": [4], "strides": [1], "address": 0, "data": "00"}]}]})"),
               ProtocolError);
}

TEST(Protocol, TheBackendRanOnlyIfAGraphWasCompiledAfresh) {
  const auto ran = [](const std::string& counts, bool disk_cache = false) {
    return backend_ran(parse_reply(R"({"calls": [], )" + counts + '}'),
                       {.compile = {.disk_cache = disk_cache}}, Backend::inductor);
  };
  EXPECT_TRUE(ran(R"("graphs": 1, "cache_hits": 0)"));
  EXPECT_FALSE(ran(R"("graphs": 0, "cache_hits": 0)"));
  EXPECT_FALSE(ran(R"("graphs": 1, "cache_hits": 1)"));
  EXPECT_TRUE(ran(R"("graphs": 2, "cache_hits": 1)", true));
}

TEST(Protocol, APoisonedCudaContextIsACrash) {
  EXPECT_EQ(parse_reply(R"({"calls": [], "poisoned": true, "error":
      {"outer_type": "E", "type": "E", "message": "", "frames": [], "traceback": ""}})")
                .side.status,
            RunStatus::died);
}

}  // namespace
}  // namespace viewfuzz

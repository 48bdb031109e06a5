#include "base/sandbox.h"

#include <gtest/gtest.h>

#include "base/error.h"
#include "base/files.h"
#include "base/scratch.h"

namespace viewfuzz {
namespace {

class Sandbox : public testing::Test {
 protected:
  void SetUp() override {
    if (const std::optional<std::string> reason = why_no_sandbox()) GTEST_SKIP() << *reason;
    write_file(file(), "a month of work");
  }

  std::filesystem::path file() const { return users_.path() / "results.csv"; }

  // In the command, $0 is the user's file.
  int exit_code_of(const std::string& command) {
    int code = 0;
    run_in_sandbox(scratch_.path(), [&] {
      code = Process({{"sh", "-c", command, file()}, {}, scratch_.path() / "log"})
                 .wait(Clock::time_point::max())
                 .value()
                 .code;
    });
    return code;
  }

 private:
  ScratchFolder users_;
  ScratchFolder scratch_;
};

TEST_F(Sandbox, NoCommandChangesAFileOutsideTheScratchFolder) {
  const auto modified = std::filesystem::last_write_time(file());
  const auto mode = std::filesystem::status(file()).permissions();
  for (const char* command :
       {R"(echo x >>"$0")", R"(truncate -s 1 "$0")", R"(rm "$0")", R"(mv "$0" "$TMPDIR")",
        R"(mkdir "$0.d")", R"(ln "$0" "$TMPDIR/hard")",
        R"(ln -s "$0" "$TMPDIR/link" && echo x >"$TMPDIR/link")"})
    EXPECT_NE(exit_code_of(command), 0) << command;
  exit_code_of(R"(chmod 0 "$0"; touch -d 2001-01-01 "$0")");
  EXPECT_EQ(read_file(file()), "a month of work");
  EXPECT_EQ(std::filesystem::status(file()).permissions(), mode);
  EXPECT_EQ(std::filesystem::last_write_time(file()), modified);
}

TEST_F(Sandbox, ACommandReadsAnywhereAndWritesToItsTemporaryFolder) {
  EXPECT_EQ(
      exit_code_of(R"(cd "$TMPDIR" && mkdir a && cp "$0" a/b && mv a/b c && cat c >/dev/null)"), 0);
}

TEST_F(Sandbox, TheCallerIsNotRestrictedAndGetsTheTasksError) {
  const ScratchFolder scratch;
  EXPECT_THROW(run_in_sandbox(scratch.path(), [&] { write_file(file(), "lost"); }), UserError);
  write_file(file(), "more work");
  EXPECT_EQ(read_file(file()), "more work");
}

}  // namespace
}  // namespace viewfuzz

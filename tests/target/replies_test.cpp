#include "target/replies.h"

#include <gtest/gtest.h>

namespace viewfuzz {
namespace {

std::string traceback_of(const std::string& type, const std::string& log) {
  return read_error({{"outer_type", "InductorError"},
                     {"type", type},
                     {"message", ""},
                     {"frames", nlohmann::json::array()},
                     {"traceback", log}})
      .traceback;
}

TEST(Replies, KeepTheErrorsOfTheCppCompilerAndDropItsWarnings) {
  const std::string error = "k.cpp:3:1: error: no match\n    3 | a < b\nv.h:9:2: note: candidate\n";
  const std::string warning =
      "q.h:2:7: warning: overflow\n    2 | f(\"error: \")\nq.h:1:1: note: in a macro\n";
  const std::string log = "Output:\n" + warning + error + warning + error + warning;
  EXPECT_EQ(traceback_of("CppCompileError", log), "Output:\n" + error + error);
  EXPECT_EQ(traceback_of("RuntimeError", log), log);
}

}  // namespace
}  // namespace viewfuzz

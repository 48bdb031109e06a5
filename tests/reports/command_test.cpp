// Where `viewfuzz report` writes, and what it refuses.
#include "tests/support/reports.h"

namespace viewfuzz {
namespace {

class ReportCommand : public ReportTest {
 protected:
  std::set<std::string> files() const {
    std::set<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(path("")))
      names.insert(entry.path().filename());
    return names;
  }
};

TEST_F(ReportCommand, TakesTheFormatFromTheFlagOrElseTheExtension) {
  add(full_sample());
  for (const auto& [format, name] : std::map<std::string, std::string>{
           {"html", "r.html"}, {"md", "r.md"}, {"junit", "r.xml"}, {"json", "r.json"}}) {
    EXPECT_EQ(report({"-o", name}), "");
    EXPECT_EQ(read_file(path(name)), report({"--format", format})) << format;
  }
  report({"--format", "junit", "-o", "r.html"});
  EXPECT_TRUE(read_file(path("r.html")).starts_with("<?xml"));
  EXPECT_TRUE(report({}).starts_with("# viewfuzz report"));
  EXPECT_EQ(report({"-o", "-"}), report({}));
}

TEST_F(ReportCommand, BadUsageExitsTwoAndLeavesTheFileAlone) {
  write_file(path("old.md"), "kept");
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases{
      {{"report", "-o", "old.md", "--format", "pdf"},
       "--format needs html, md, junit, json or summary"},
      {{"report", "-o", "old.md", "--db", "none.db"}, "no database `none.db`"},
      {{"report", "-o", "old.md", "--finding", "9"}, "no finding 9"},
      {{"report", "-o", "old.md", "--finding", "nine"}, "--finding needs a finding's number"},
      {{"report", "-o", "r.txt"}, "Pass --format"},
      {{"report", "-o", "no/r.md"}, "cannot write `no/r.md`: No such file"},
      {{"report", "-o", "."}, "-o needs a file's name"},
  };
  for (const auto& [words, cause] : cases) {
    const Ran ran = viewfuzz(words);
    EXPECT_EQ(ran.code, 2) << cause;
    EXPECT_HAS(ran.err, cause);
    EXPECT_EQ(ran.out, "");
  }
  EXPECT_EQ(read_file(path("old.md")), "kept");
}

TEST_F(ReportCommand, RefusesToWriteOverTheDatabaseByAnyName) {
  add(bare_sample());
  std::filesystem::create_symlink("viewfuzz.db", path("soft"));
  std::filesystem::create_hard_link(path("viewfuzz.db"), path("hard"));
  for (const char* name : {"viewfuzz.db", "./viewfuzz.db", "soft", "hard", "viewfuzz.db-wal"}) {
    const Ran ran = viewfuzz({"report", "--format", "json", "-o", name});
    EXPECT_EQ(ran.code, 2) << name;
    EXPECT_HAS(ran.err, "is the database itself");
  }
  EXPECT_EQ(viewfuzz({"list", "--json"}).json().size(), 1);
}

TEST_F(ReportCommand, AWriteThatFailsHalfwayLeavesTheOldFileAndNoOther) {
  Sample sample = bare_sample();
  sample.body.repro = std::string(1 << 20, 'x');
  add(sample);
  report({"-o", "r.md"});
  write_file(path("r.md"), "kept");
  const std::set<std::string> before = files();
  const Ran ran = run(
      {"sh", "-c", R"(trap '' XFSZ; ulimit -f 400; exec "$0" report -o r.md)", viewfuzz_binary()});
  EXPECT_EQ(ran.code, 2);
  EXPECT_HAS(ran.err, "cannot write `r.md`: File too large");
  EXPECT_EQ(read_file(path("r.md")), "kept");
  EXPECT_EQ(files(), before);
}

TEST_F(ReportCommand, WritesThroughALinkAndKeepsTheFilesMode) {
  constexpr auto mode = std::filesystem::perms::owner_read | std::filesystem::perms::owner_write;
  write_file(path("real.md"), "old");
  std::filesystem::permissions(path("real.md"), mode);
  std::filesystem::create_symlink("real.md", path("latest.md"));
  report({"-o", "latest.md"});
  EXPECT_HAS(read_file(path("real.md")), "No findings");
  EXPECT_EQ(std::filesystem::status(path("real.md")).permissions(), mode);
}

TEST_F(ReportCommand, WritesEveryFormatFromADatabaseOfFormatOne) {
  std::filesystem::copy_file(source_root() / "tests/fixtures/store_v1.db", path("old.db"));
  for (const char* format : {"html", "md", "junit", "json"})
    EXPECT_HAS(report({"--db", "old.db", "--format", format}), "an input is left with wrong data");
}

}  // namespace
}  // namespace viewfuzz

// Databases come from CI artifacts and colleagues: they are not trusted, and may be read-only.
#include <unistd.h>

#include "cli/command.h"
#include "tests/support/cli.h"
#include "tests/support/stores.h"

namespace viewfuzz {
namespace {

class ForeignDatabase : public CliTest {
 protected:
  ~ForeignDatabase() override { run({"chmod", "-R", "u+w", "."}); }

  void copy_fixture(const std::string& name, const std::string& to) const {
    make_folder(folder_of(path(to)));
    std::filesystem::copy_file(source_root() / "tests/fixtures" / name, path(to));
  }

  // It leaves a file behind if it is run.
  std::string telltale_python(const std::string& name) const {
    write_file(path(name), cat("#!/bin/sh\ntouch ", name, ".ran\n"));
    std::filesystem::permissions(path(name), std::filesystem::perms::owner_all);
    return path(name);
  }

  // Without its capabilities, root obeys a file's mode too.
  Ran as_a_user(std::vector<std::string> words) const {
    words.insert(words.begin(), viewfuzz_binary());
    if (geteuid() == 0)
      words.insert(words.begin(), {"setpriv", "--bounding-set=-all", "--inh-caps=-all"});
    return run(words);
  }

  std::string fingerprint() const { return run({"sh", "-c", "cksum theirs*/*"}).out; }

  // Returns what `list` prints.
  std::string read_in_every_way(const std::string& database) const {
    const std::string before = fingerprint();
    for (std::vector<std::string> words : std::vector<std::vector<std::string>>{
             {"show", "1"}, {"repro", "1"}, {"report"}, {"corpus"}}) {
      words.insert(words.end(), {"--db", database});
      const Ran ran = as_a_user(words);
      EXPECT_EQ(ran.code, 0) << words[0] << ": " << ran.err;
    }
    std::filesystem::remove(path("mine.db"));
    EXPECT_EQ(as_a_user({"merge", database, "--db", "mine.db"}).code, 0);
    std::string listed = as_a_user({"list", "--db", database}).out;
    EXPECT_EQ(viewfuzz({"list", "--db", "mine.db"}).out, listed);
    EXPECT_EQ(fingerprint(), before);
    return listed;
  }
};

TEST_F(ForeignDatabase, ThePythonThatItNamesIsNeverRun) {
  copy_fixture("store_v5.db", "viewfuzz.db");
  run_sql(path("viewfuzz.db"),
          cat("UPDATE environments SET torch = id, python = '", telltale_python("theirs"), '\''));
  variables["VIEWFUZZ_PYTHON"] = telltale_python("mine");
  for (const std::vector<std::string>& words : std::vector<std::vector<std::string>>{
           {"minimize", "1", "-o", "bug.py"}, {"replay"}, {"nightly"}}) {
    viewfuzz(words);
    EXPECT_TRUE(std::filesystem::remove(path("mine.ran"))) << words[0];
    EXPECT_FALSE(std::filesystem::exists(path("theirs.ran"))) << words[0];
  }
}

TEST_F(ForeignDatabase, AModuleThatOnlyItNamesIsNotImported) {
  const std::string python = telltale_python("mine");
  for (const std::string flag : {"backend", "subclass"}) {
    const std::string database = flag + ".db";
    copy_fixture("store_v5.db", database);
    run_sql(path(database), cat("UPDATE environments SET torch = id, ", flag, " = 'theirs:run'"));
    for (std::vector<std::string> words : std::vector<std::vector<std::string>>{
             {"minimize", "1", "-o", "bug.py"}, {"replay"}, {"bisect", "1", "--python", python}}) {
      words.insert(words.end(), {"--db", database, "--python", python});
      const Ran ran = viewfuzz(words);
      EXPECT_EQ(ran.code, 2) << words[0];
      EXPECT_HAS(ran.err, cat("pass --", flag, " theirs:run"));
    }
    EXPECT_FALSE(std::filesystem::exists(path("mine.ran")));
  }
  viewfuzz({"nightly", "--db", "backend.db", "--python", python, "-o", "out"});
  EXPECT_HAS(read_file(path("out/summary.md")), "pass --backend theirs:run");
}

TEST_F(ForeignDatabase, AModuleThatTheUserNamesIsNotTakenFromTheDatabasesFolder) {
  const Environment wanted =
      wanted_environment({{"--backend", "mine:run"}, target_flags()},
                         {.backend = Backend::named("mine:run"), .backend_path = "/theirs"});
  EXPECT_EQ(std::tuple(wanted.backend.name(), wanted.backend_path), std::tuple("mine:run", ""));
}

TEST_F(ForeignDatabase, ReadingNeedsNoWritingAndUpgradesNothing) {
  for (const std::string format : {"store_v1.db", "store_v5.db"}) {
    const std::string database = "theirs ?#%/" + format;
    run({"chmod", "-R", "u+w", "."});
    copy_fixture(format, database);
    const std::string listed = read_in_every_way(database);
    EXPECT_HAS(listed, "severity");
    for (const char* modes : {R"(chmod a-w "$0")", R"(chmod u+w "$0"; chmod a-w theirs*)"}) {
      run({"sh", "-c", modes, database});
      EXPECT_EQ(read_in_every_way(database), listed);
      EXPECT_HAS(as_a_user({"mark", "1", "fixed", "--db", database}).err, "is read-only");
    }
  }
}

TEST_F(ForeignDatabase, WhatIsStillInTheLogOfAReadOnlyOneIsRead) {
  make_folder(path("theirs-live"));
  make_folder(path("theirs-copy"));
  Store store(path("theirs-live/a.db"), Store::Mode::create);
  Night(store).find({"only in the log"});
  run({"sh", "-c", "cp theirs-live/a.db theirs-live/a.db-wal theirs-copy; chmod -R a-w theirs*"});
  EXPECT_HAS(read_in_every_way("theirs-live/a.db"), "only in the log");
  EXPECT_HAS(read_in_every_way("theirs-copy/a.db"), "only in the log");
}

TEST_F(ForeignDatabase, AMergeLeavesNoWriteAheadLogUnlessACampaignIsUsingIt) {
  const auto uses_log = [&](const std::string& name) {
    return run_sql(path(name), "SELECT journal_mode = 'wal' FROM pragma_journal_mode") == 1;
  };
  copy_fixture("store_v4.db", "shard.db");
  copy_fixture("store_v4.db", "old.db");
  const Store running(path("busy.db"), Store::Mode::create);
  for (const std::string name : {"new.db", "old.db", "busy.db"}) {
    EXPECT_EQ(viewfuzz({"merge", "shard.db", "--db", name}).code, 0);
    EXPECT_EQ(uses_log(name), name == "busy.db");
  }
  const Store campaign(path("new.db"), Store::Mode::create);
  EXPECT_TRUE(uses_log("new.db"));
}

}  // namespace
}  // namespace viewfuzz

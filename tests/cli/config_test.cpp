#include "cli/config.h"

#include "tests/support/cli.h"

namespace viewfuzz {
namespace {

class Config : public CliTest {
 protected:
  Arguments::Values read(const std::string& text) const {
    write_file(path("c.ini"), text);
    return read_config(path("c.ini"), fuzz_command());
  }
};

TEST_F(Config, ACommandGetsItsOwnSectionAndThoseGeneralFlagsThatItHas) {
  EXPECT_EQ(
      read("\xef\xbb\xbf"
           "time = 1h  # a comment\r\nformat = md\r\njson = true\r\ndb = \"d\xc3\xa9 b.db\"\r\n"
           "[fuzz]\r\ntime=2h\r\nknown = a\r\nknown = b\r\njson = false\r\n[minimize]\r\njobs = 3"),
      (Arguments::Values{{"db", {"d\xc3\xa9 b.db"}}, {"known", {"a", "b"}}, {"time", {"2h"}}}));
}

TEST_F(Config, WhatCouldBeMisreadIsRefused) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"tiem = 1h", "Did you mean time?"},
      {"[fuz]\ntime = 1h", "Did you mean fuzz?"},
      {"[list]\ntime = 1h", "list has no flag"},
      {"time 1h", "`flag = value`"},
      {"json = no", "true or false"},
      {"db = a#b", "starts a comment"},
      {"db = \"a #b\"", "does not close"},
      {"db =", "no value"},
      {"config = c.ini", "no command has"},
      {std::string("\xff\xfe"
                   "t\0i\0",
                   6),
       "UTF-8"}};
  for (const auto& entry : cases) EXPECT_HAS(error_of([&] { read(entry.first); }), entry.second);
}

TEST_F(Config, TheCommandLineWins) {
  write_file(path("c.ini"), "seed = 3\nprograms = 2\njson = True\n");
  EXPECT_EQ(viewfuzz({"generate", "--config", "c.ini", "--seed", "4"}).json(),
            viewfuzz({"generate", "--json", "--programs", "2", "--seed", "4"}).json());
}

}  // namespace
}  // namespace viewfuzz

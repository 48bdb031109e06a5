// The commands, as far as they go without a compiler.
#include "tests/support/cli.h"

#include "ir/json.h"

namespace viewfuzz {
namespace {

using Cli = CliTest;

TEST_F(Cli, BadUsageExitsTwoAndNamesTheCause) {
  write_file(path("notes.txt"), std::string(2000, 'x'));
  write_file(path("bug.py"), "");
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases{
      {{"frobnicate"}, "no command \"frobnicate\""},
      {{"fuzz", "--tiem", "1s"}, "--tiem"},
      {{"fuzz", "--time", "soon"}, "a time like 90s"},
      {{"fuzz", "--time", "-5s"}, "a time like 90s"},
      {{"fuzz", "--jobs", "0"}, "--jobs needs a whole number"},
      {{"fuzz", "--profile", "x"}, "Choose from: default"},
      {{"fuzz", "--device", "tpu"}, "cuda, cuda:N or cpu"},
      {{"fuzz", "--backend", "a b:c"}, "MODULE:FUNCTION"},
      {{"fuzz", "--python", "/no/python"}, "cannot run `/no/python`"},
      {{"fuzz", "--python", "false"}, "ended with exit code 1"},
      {{"fuzz", "--db", "notes.txt"}, "not a database"},
      {{"fuzz", "--db", "no/folder.db"}, "unable to open"},
      {{"fuzz", "--ops", "view,frob"}, "--ops does not know \"frob\""},
      {{"fuzz", "--skip-dtypes", ""}, "--skip-dtypes does not know"},
      {{"fuzz", "--ops", "real", "--dtypes", "int8"}, "Allow more of them"},
      {{"fuzz", "--subclass", "nf4"}, "--subclass needs torchao-int4"},
      {{"fuzz", "--subclass", "hqq-int4", "--profile", "quant"}, "takes no profile"},
      {{"fuzz", "extra"}, "unexpected \"extra\""},
      {{"list"}, "no database `viewfuzz.db`"},
      {{"show"}, "show needs ID"},
      {{"show", "seven"}, "not a finding's number"},
      {{"minimize", "p.json"}, "needs -o"},
      {{"minimize", "p.json", "-o", "no/out.py"}, "cannot write"},
      {{"minimize", "p.json", "-o", "out.py"}, "cannot read `p.json`"},
      {{"minimize", "bug.py", "-o", "./bug.py"}, "would overwrite"},
      {{"mark", "1"}, "mark needs ID STATUS"},
      {{"mark", "1", "wontfix"}, "new, known, fixed or ignored"},
      {{"bisect", "bug.py", "--python", "python3"}, "--python at least twice"},
      {{"bisect", "bug.py", "--python", "python3", "--python", "/no/python"},
       "no Python `/no/python`"},
      {{"replay"}, "no database"},
      {{"fuzz", "--known", "notes.txt"}, "the known-bugs file `notes.txt`: not JSON"},
  };
  for (const auto& [words, cause] : cases) {
    const Ran ran = viewfuzz(words);
    EXPECT_EQ(ran.code, 2) << cause;
    EXPECT_HAS(ran.err, cause);
    EXPECT_EQ(ran.out, "");
  }
  EXPECT_FALSE(std::filesystem::exists(path("viewfuzz.db")));
}

TEST_F(Cli, GenerateWritesTheProgramsThatItPrints) {
  const nlohmann::json printed =
      viewfuzz({"generate", "--seed", "3", "--programs", "2", "--json"}).json();
  EXPECT_EQ(viewfuzz({"generate", "--seed", "3", "--first", "1", "-o", "out"}).out,
            "out/3-1.json\n");
  EXPECT_EQ(program_from_json(read_file(path("out/3-1.json"))),
            program_from_json(printed.at(1).dump()));
}

TEST_F(Cli, CheckCallsABrokenFileInvalid) {
  write_file(path("broken.json"), "{");
  const Ran ran = viewfuzz({"check", "broken.json", "missing.json", "--json"});
  EXPECT_EQ(ran.code, 2);
  EXPECT_EQ(ran.json().at(0).at("verdict"), "invalid");
  EXPECT_HAS(ran.json().at(1).at("reason"), "No such file");
}

TEST_F(Cli, CheckWarnsThatAScriptIsExecuted) {
  for (const char* command : {"check", "minimize", "bisect"})
    EXPECT_HAS(viewfuzz({command, "--help"}).out, "script is EXECUTED");
}

TEST_F(Cli, UnderGitBisectABrokenTorchIsSkipped) {
  write_file(path("bug.py"), "");
  EXPECT_EQ(viewfuzz({"check", "--bisect", "bug.py", "--python", "false"}).code, 125);
  EXPECT_EQ(viewfuzz({"check", "bug.py", "--python", "false"}).code, 2);
}

TEST_F(Cli, MarkKeepsALinkUntilAnotherIsGiven) {
  std::filesystem::copy_file(source_root() / "tests/fixtures/store_v1.db", path("viewfuzz.db"));
  viewfuzz({"mark", "1", "known", "--link", "https://example.org/1", "--note",
            "'; DROP TABLE findings"});
  viewfuzz({"mark", "#1", "fixed"});
  const nlohmann::json last = viewfuzz({"list", "--json"}).json().back();
  EXPECT_EQ(
      nlohmann::json({last.at("id"), last.at("status"), last.at("link"), last.at("note")}).dump(),
      R"([1,"fixed","https://example.org/1","'; DROP TABLE findings"])");
}

TEST_F(Cli, ListShowAndReproReadADatabase) {
  std::filesystem::copy_file(source_root() / "tests/fixtures/store_v1.db", path("viewfuzz.db"));
  const nlohmann::json first = viewfuzz({"list", "--json"}).json().at(0);
  for (const char* key : {"id", "kind", "severity", "title", "stage", "ops", "hits", "status"})
    EXPECT_TRUE(first.contains(key)) << key;
  const std::string id = first.at("id").dump();
  EXPECT_HAS(viewfuzz({"list"}).out, first.at("title"));
  EXPECT_HAS(viewfuzz({"show", "#" + id}).out, "    def program(");
  EXPECT_HAS(viewfuzz({"repro", id}).out, "torch.compile(function");
  EXPECT_HAS(viewfuzz({"show", "999"}).err, "no finding 999");
}

}  // namespace
}  // namespace viewfuzz

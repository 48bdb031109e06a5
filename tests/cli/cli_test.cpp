// The commands, as far as they go without a compiler.
#include "tests/support/cli.h"

#include "ops/validate.h"

namespace viewfuzz {
namespace {

using Cli = CliTest;

TEST_F(Cli, BadUsageExitsTwoAndNamesTheCause) {
  write_file(path("notes.txt"), std::string(2000, 'x'));
  write_file(path("bug.py"), "");
  write_file(path("saved.json"), "{}");
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases{
      {{"frobnicate"}, "no command \"frobnicate\""},
      {{"fuzz", "--tiem", "1s"}, "'--tiem'. Did you mean --time?"},
      {{"fuzz", "--prof=quant"}, "Did you mean --profile?"},
      {{"fuzz", "--zebra"}, "'--zebra'. --help"},
      {{"reprot"}, "Did you mean repro"},
      {{"fuzz", "--shard", "3/2"}, "K from 1 to N"},
      {{"fuzz", "--config", "none.ini"}, "cannot read `none.ini`"},
      {{"nightly", "--time", "soon"}, "a time like 90s"},
      {{"merge"}, "merge needs DB"},
      {{"merge", "missing.db"}, "no database `missing.db`"},
      {{"merge", "notes.txt"}, "not a database"},
      {{"completion", "csh"}, "bash, zsh or fish"},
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
      {{"minimize", "saved.json", "-o", "saved.json"}, "would overwrite"},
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

TEST_F(Cli, BashCompletesCommandsFlagsAndValues) {
  write_file(path("c.sh"), viewfuzz({"completion", "bash"}).out);
  const auto complete = [&](const std::string& line) {
    return run({"bash", "-c",
                R"(. ./c.sh; COMP_WORDS=($0); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _viewfuzz; echo "${COMPREPLY[*]}")",
                line})
        .out;
  };
  EXPECT_EQ(complete("viewfuzz rep"), "repro report replay\n");
  EXPECT_EQ(complete("viewfuzz fuzz --ti"), "--time --timeout\n");
  EXPECT_EQ(complete("viewfuzz list --ti"), "\n");
  EXPECT_EQ(complete("viewfuzz fuzz --profile q"), "quant\n");
}

TEST_F(Cli, OnceInstalledItTestsTheActivePythonAndSaysWhich) {
  const std::filesystem::path build = std::filesystem::path(viewfuzz_binary()).parent_path();
  ASSERT_EQ(run({"cmake", "--install", build, "--prefix", path("prefix")}).code, 0);
  make_folder(path("active"));
  std::filesystem::create_symlink("/bin/false", path("active/python3"));
  variables["VIEWFUZZ_PYTHON"] = "";
  variables["PATH"] = cat(path("active"), ':', std::getenv("PATH"));
  const Ran ran = run({"prefix/bin/viewfuzz", "doctor"});
  EXPECT_HAS(ran.err, "Using the torch of the active python3, " + path("active/python3"));
  EXPECT_HAS(ran.err, "ended with exit code 1");
}

TEST_F(Cli, TimeIsKeptEvenIfTheWorkerNeverStarts) {
  write_file(path("python"), "#!/bin/sh\nexec sleep 100000\n");
  std::filesystem::permissions(path("python"), std::filesystem::perms::owner_all);
  const Ran ran = viewfuzz({"fuzz", "--time", "0.2s", "--python", "./python", "--json"});
  EXPECT_EQ(std::pair(ran.code, ran.json().at("programs").get<int>()), std::pair(2, 0));
  EXPECT_HAS(ran.err, "starting up took all of --time");
}

TEST_F(Cli, InputPastALimitIsRefusedUnderAMemoryCap) {
  const auto repeat = [](const std::string& item, std::size_t count) {
    return join(std::vector(count, item), ",");
  };
  const auto program = [](const std::string& ops, const std::string& buffers) {
    return cat(R"({"format": 1, "outputs": ["t0"], "ops": [)", ops, R"(], "calls": [{"buffers": [)",
               buffers, R"(], "inputs": [{"buffer": 0, "shape": [1]}]}]})");
  };
  const std::string neg = R"({"op": "aten::neg", "args": ["x0"]})";
  const std::string one = R"({"dtype": "float32", "values": [1]})";
  const std::vector<std::pair<std::string, std::string>> cases{
      {std::string(1000000, '['), "nested more than 16 deep"},
      {cat('[', repeat("0", 1000001), ']'), "more than 1000000 values"},
      {cat('{', repeat(R"("\"": 0)", 1001), '}'), "more than 1000 keys"},
      {program(repeat(neg, 20001), one), "20001 ops, and the limit is 20000"},
      {program(neg, repeat(R"({"dtype": "float64", "values": [1], "elements": 8000000})", 100)),
       "limit of 128 MiB"},
      {program(R"({"op": "aten::repeat", "args": ["x0", [100000, 100000]]})", one),
       "more than 8388608 elements"},
      {program(repeat(R"({"op": "aten::repeat", "args": ["x0", [8000000]]})", 20), one),
       "limit of 2048 MiB"}};
  const auto check = [&] {
    return run({"sh", "-c", R"(ulimit -v 2000000 && exec "$0" check p.json --python false)",
                viewfuzz_binary()});
  };
  for (const auto& [text, cause] : cases) {
    write_file(path("p.json"), text);
    const Ran ran = check();
    EXPECT_EQ(ran.code, 2);
    EXPECT_HAS(ran.out + ran.err, cause);
  }
  std::filesystem::resize_file(path("p.json"), std::uintmax_t{1} << 33U);
  EXPECT_HAS(check().out, "larger than the limit of 300 MiB");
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
  write_file(path("saved.json"), "{}");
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

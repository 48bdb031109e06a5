#include "tests/support/cli.h"

#include "cli/command.h"
#include "ir/json.h"

namespace viewfuzz {

CliTest::CliTest()
    : variables{{"PYTHONPATH", source_root() / "tests/backends"},
                {"PYTHONDONTWRITEBYTECODE", "1"}} {}

Ran CliTest::run(std::vector<std::string> command) const {
  command.insert(command.begin(), {"sh", "-c", R"(cd "$0" && exec "$@" >stdout)", folder_.path()});
  const Exit exit =
      Process({command, variables, path("stderr")}).wait(Clock::time_point::max()).value();
  return {exit.signal == 0 ? exit.code : -exit.signal, read_file(path("stdout")),
          read_file(path("stderr"))};
}

Ran CliTest::viewfuzz(std::vector<std::string> words) const {
  words.insert(words.begin(), viewfuzz_binary());
  return run(words);
}

Ran CliTest::python(const std::string& script, const std::string& flag) const {
  write_file(path("script.py"), script);
  return run({wanted_environment({{}, {}}).python, "script.py", flag});
}

std::string CliTest::save(const std::string& name, const Program& program) const {
  write_file(path(name), to_json(program));
  return name;
}

}  // namespace viewfuzz

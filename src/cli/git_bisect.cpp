#include "cli/git_bisect.h"

#include <algorithm>
#include <fstream>

#include "base/error.h"
#include "cli/file_judge.h"

namespace viewfuzz {
namespace {

bool config_asks_to_bisect(const std::string& path) {
  // Reading a pipe would use it up.
  if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) return false;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    std::erase_if(line, [](unsigned char c) { return std::isgraph(c) == 0; });
    std::ranges::transform(line, line.begin(), [](unsigned char c) { return std::tolower(c); });
    if (line.starts_with("bisect=") && line.find("false") == std::string::npos) return true;
  }
  return false;
}

}  // namespace

bool is_meant_for_git_bisect(const std::vector<std::string>& words) {
  constexpr std::string_view config = "--config=";
  const bool is_check = !words.empty() && words.front() == "check";
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i];
    if (word.starts_with('-') && !suggestion(word.substr(0, word.find('=')), {"--bisect"}).empty())
      return true;
    const std::string file = i > 0 && words[i - 1] == "--config" ? word
                             : word.starts_with(config)          ? word.substr(config.size())
                                                                 : "";
    if (is_check && config_asks_to_bisect(file)) return true;
  }
  return false;
}

void require_bisectable(const Arguments& arguments) {
  for (const std::string& file : arguments.operands()) {
    try {
      load_file(file);
    } catch (const InvalidProgram& error) {
      throw UserError(cat(file, ": ", error.what()));
    }
  }
  jobs_of(arguments);
  timeout_of(arguments);
  require_python(wanted_environment(arguments).python);
}

}  // namespace viewfuzz

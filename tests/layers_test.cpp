#include <gtest/gtest.h>

#include <regex>
#include <set>

#include "base/files.h"
#include "base/text.h"
#include "tests/support/paths.h"

namespace viewfuzz {
namespace {

// From the bottom up, with what each may include: folders, or single headers. Naming a folder also
// allows all that it may include. src/cli may include anything.
const std::vector<std::pair<std::string, std::set<std::string>>> kLayers{
    {"src/base", {}},
    {"src/numeric", {"base"}},
    {"src/ir", {"numeric"}},
    {"src/ops", {"ir"}},
    {"src/python", {"ops"}},
    {"src/isolation", {"ir"}},
    {"src/reference", {"ops", "isolation"}},
    {"src/target", {"python"}},
    {"generators", {"reference"}},
    {"oracles", {"python", "reference", "target/observation.h"}},
    {"src/repro", {"oracles", "target"}},
    {"src/judge", {"repro"}},
    {"src/reduce", {"reference", "oracles/failure.h"}},
    {"src/finding", {"ir", "oracles/kind.h"}},
    {"src/triage", {"judge", "reduce", "finding"}},
    {"src/script", {"triage"}},
    {"src/store", {"finding", "ops"}},
    {"src/campaign", {"generators", "triage", "store"}},
    {"reports", {"python", "store"}},
    {"src/flags", {"generators", "triage"}},
};

std::set<std::string> allowed_in(const std::string& name) {
  std::set<std::string> allowed{name};
  for (const auto& [folder, uses] : kLayers) {
    if (std::filesystem::path(folder).filename() != name) continue;
    for (const std::string& used : uses) allowed.merge(allowed_in(used));
  }
  return allowed;
}

TEST(Layers, EachFolderIncludesOnlyThoseBelowIt) {
  const std::regex ours(R"x(#include "((\w+)/.*)")x");
  const std::regex torch(R"(#include <(ATen|c10|torch)/.*)");
  int includes = 0;
  for (const auto& [folder, uses] : kLayers) {
    const std::set<std::string> allowed = allowed_in(std::filesystem::path(folder).filename());
    for (const auto& entry :
         std::filesystem::recursive_directory_iterator(source_root() / folder)) {
      if (entry.path().extension() != ".h" && entry.path().extension() != ".cpp") continue;
      for (const std::string& line : split_lines(read_file(entry.path()))) {
        EXPECT_TRUE(!std::regex_match(line, torch) || entry.path().filename() == "aten.cpp")
            << entry.path();
        std::smatch match;
        if (!std::regex_match(line, match, ours)) continue;
        ++includes;
        EXPECT_TRUE(allowed.contains(match[2]) || allowed.contains(match[1]))
            << entry.path() << ": " << line;
      }
    }
  }
  EXPECT_GT(includes, 100);
}

TEST(Layers, EveryFolderOfCppHasALayer) {
  std::set<std::string> folders{"src/cli", "src/runtime", "generators", "oracles", "reports"};
  for (const auto& [folder, uses] : kLayers) folders.insert(folder);
  for (const auto& entry : std::filesystem::directory_iterator(source_root() / "src"))
    EXPECT_TRUE(folders.contains("src/" + entry.path().filename().string())) << entry.path();
}

}  // namespace
}  // namespace viewfuzz

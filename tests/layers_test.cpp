#include <gtest/gtest.h>

#include <map>
#include <regex>
#include <set>

#include "base/text.h"
#include "base/files.h"
#include "tests/support/paths.h"

namespace viewfuzz {
namespace {

// What each folder may include besides itself: folders, or single headers. src/cli may use
// anything.
const std::map<std::string, std::set<std::string>> kAllowed{
    {"src/ir", {}},
    {"src/reference", {"ir"}},
    {"src/target", {"ir"}},
    {"generators", {"ir", "reference"}},
    {"oracles", {"ir", "reference", "target/observation.h"}},
    {"src/triage", {"ir", "reference", "target", "oracles"}},
    {"src/script", {"ir", "reference", "target", "oracles", "triage"}},
    {"src/store", {"ir"}},
    {"src/campaign", {"ir", "reference", "target", "generators", "oracles", "triage", "store"}},
    {"reports", {"ir", "store"}},
};

TEST(Layers, EachFolderIncludesOnlyThoseBelowIt) {
  const std::regex ours(R"x(#include "((\w+)/.*)")x");
  const std::regex torch(R"(#include <(ATen|c10|torch)/.*)");
  int includes = 0;
  for (const auto& [folder, allowed] : kAllowed) {
    for (const auto& entry :
         std::filesystem::recursive_directory_iterator(source_root() / folder)) {
      if (entry.path().extension() != ".h" && entry.path().extension() != ".cpp") continue;
      for (const std::string& line : split_lines(read_file(entry.path()))) {
        EXPECT_TRUE(!std::regex_match(line, torch) || entry.path().filename() == "aten.cpp")
            << entry.path();
        std::smatch match;
        if (!std::regex_match(line, match, ours)) continue;
        ++includes;
        EXPECT_TRUE(folder.ends_with(match.str(2)) || allowed.contains(match[2]) ||
                    allowed.contains(match[1]))
            << entry.path() << ": " << line;
      }
    }
  }
  EXPECT_GT(includes, 100);
}

}  // namespace
}  // namespace viewfuzz

#include "campaign/reach_index.h"

#include <algorithm>
#include <queue>

#include "base/json_node.h"
#include "ir/json.h"
#include "ir/switches.h"
#include "ops/validate.h"

namespace viewfuzz {

std::map<std::string, std::string> index_files();

namespace {

// A program has only the lines that its worker had not reached before. With this many it was the
// first of its kind, and nearly any such program reaches them.
constexpr std::size_t kMostLinesOfAProgram = 1500;

constexpr std::size_t kMostIndexBytes = 4'000'000;
constexpr std::size_t kMostIndexedCalls = 3;
constexpr std::size_t kMostProgramsFound = 24;

// Data are most of a program's text, and decide nothing that the compiler does.
std::string with_few_calls(const std::string& json) {
  Program program = program_from_json(json);
  if (program.compile.disk_cache || program.compile.switches.contains(std::string(kCudaGraphs)))
    return json;
  std::vector<Call> calls;
  for (const Call& call : program.calls) {
    const auto is_alike = [&](Call other) {
      other.buffers = call.buffers;
      return other == call;
    };
    if (calls.size() < kMostIndexedCalls && std::ranges::none_of(calls, is_alike))
      calls.push_back(call);
  }
  program.calls = std::move(calls);
  return parse_json(to_json(program)).dump();
}

}  // namespace

std::string make_reach_index(std::vector<CorpusEntry> corpus, std::string index) {
  for (CorpusEntry& entry : corpus) entry.json = with_few_calls(entry.json);
  std::set<std::uint32_t> covered;
  for (const std::string& row : split_lines(index)) {
    const OrderedJson json = parse_json(row);
    for (const std::int64_t line : JsonNode(json, "the index")["lines"].list(read_int))
      covered.insert(static_cast<std::uint32_t>(line));
  }
  const auto new_lines = [&](const CorpusEntry& entry) {
    std::vector<std::uint32_t> lines;
    for (const Feature feature : entry.features) {
      const auto line = static_cast<std::uint32_t>(feature);
      if (kind_of(feature) < kFirstBranchKind && !covered.contains(line)) lines.push_back(line);
    }
    return lines;
  };
  const auto worth = [&](const CorpusEntry& entry) {
    return static_cast<double>(new_lines(entry).size()) / static_cast<double>(entry.json.size());
  };
  std::priority_queue<std::pair<double, std::size_t>> best;
  std::vector<std::uint32_t> common;
  for (std::size_t i = 0; i < corpus.size(); ++i) {
    const std::vector<std::uint32_t> lines = new_lines(corpus[i]);
    if (lines.size() > kMostLinesOfAProgram)
      common.insert(common.end(), lines.begin(), lines.end());
    best.emplace(worth(corpus[i]), i);
  }
  // One such program may have had a rare line by chance.
  std::ranges::sort(common);
  for (std::size_t i = 1; i < common.size(); ++i) {
    if (common[i] == common[i - 1]) covered.insert(common[i]);
  }
  while (!best.empty() && best.top().first > 0) {
    const auto [then, place] = best.top();
    best.pop();
    const CorpusEntry& entry = corpus[place];
    if (const double now = worth(entry); now < then) {
      best.emplace(now, place);
      continue;
    }
    const std::vector<std::uint32_t> lines = new_lines(entry);
    const std::string row =
        cat(R"({"lines":[)", join(lines, ","), R"(],"program":)", entry.json, "}\n");
    if (index.size() + row.size() > kMostIndexBytes) continue;
    index += row;
    covered.insert(lines.begin(), lines.end());
  }
  return index;
}

std::vector<Program> programs_reaching(std::string_view index,
                                       const std::vector<std::uint32_t>& lines) {
  std::vector<std::string> programs;
  std::map<std::uint32_t, std::size_t> by_line;
  for (const std::string& row : lines.empty() ? std::vector<std::string>{} : split_lines(index)) {
    const OrderedJson json = parse_json(row);
    for (const OrderedJson& line : json.at("lines")) by_line.emplace(line, programs.size());
    programs.push_back(json.at("program").dump());
  }
  std::vector<Program> found;
  std::set<std::size_t> taken;
  for (const std::uint32_t line : lines) {
    const auto place = by_line.find(line);
    if (place != by_line.end() && found.size() < kMostProgramsFound &&
        taken.insert(place->second).second)
      found.push_back(program_from_json(programs[place->second]));
  }
  return found;
}

std::string shipped_reach_index() { return index_files().at("index.jsonl"); }

}  // namespace viewfuzz

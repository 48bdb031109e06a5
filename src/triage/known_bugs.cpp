#include "triage/known_bugs.h"

#include <algorithm>
#include <map>

#include "ir/json.h"
#include "ops/validate.h"
#include "reduce/edit.h"
#include "triage/traits.h"

namespace viewfuzz {

std::map<std::string, std::string> bug_files();

namespace {

constexpr std::int64_t kKnownBugsFormat = 2;

using ReadProgram = std::function<std::string(const std::string&)>;

std::string read_text(const JsonNode& node, const char* key) {
  return node->contains(key) ? read_string(node[key]) : "";
}

KnownBug::Witness read_witness(const JsonNode& node, const ReadProgram& read) {
  node.allow_keys({"program", "fingerprint"});
  KnownBug::Witness witness;
  const JsonNode program = node["program"];
  try {
    witness.program =
        program_from_json(program->is_string() ? read(read_string(program)) : program->dump());
  } catch (const UserError& error) {
    program.fail(cat("is no program: ", error.what()));
  }
  if (node->contains("fingerprint")) witness.fingerprint = read_fingerprint(node["fingerprint"]);
  return witness;
}

KnownBug read_bug(const JsonNode& node, const ReadProgram& read) {
  node.allow_keys({"title", "link", "note", "report", "generate", "witnesses"});
  KnownBug bug{
      read_string(node["title"]),
      read_text(node, "link"),
      read_text(node, "note"),
      read_flag(node, "report"),
      !node->contains("generate") || read_flag(node, "generate"),
      node["witnesses"].list([&](const JsonNode& item) { return read_witness(item, read); })};
  if (bug.witnesses.empty()) node["witnesses"].fail("is empty");
  return bug;
}

bool could_hit(const Program& program, const KnownBug::Witness& witness) {
  const auto& [example, bug] = witness;
  return std::ranges::includes(features_of(program), traits_of(example, bug, Stage::inductor)) &&
         !(bug && bug->spared.contains(main_category(program)));
}

}  // namespace

KnownBugs known_bugs_from_json(std::string_view text, const ReadProgram& read) {
  const OrderedJson json = parse_json(text);
  const JsonNode root(json, "");
  const std::int64_t format = read_int(root["format"]);
  if (format == 1) {
    throw InvalidProgram(
        "it holds patterns, and a known bug is now a program that shows it. Make each entry anew "
        "with `viewfuzz show ID --as-known`, or `viewfuzz check --as-known PROGRAM.json`.");
  }
  if (format != kKnownBugsFormat)
    root["format"].fail(cat("must be ", kKnownBugsFormat, ". A later one needs a newer viewfuzz"));
  root.allow_keys({"format", "comment", "bugs"});
  return root["bugs"].list([&](const JsonNode& item) { return read_bug(item, read); });
}

std::string to_json(const KnownBugs& bugs) {
  OrderedJson list = OrderedJson::array();
  for (const KnownBug& bug : bugs) {
    OrderedJson& entry = list.emplace_back(OrderedJson{{"title", bug.title},
                                                       {"link", bug.link},
                                                       {"report", bug.report},
                                                       {"generate", bug.generate}});
    for (const auto& [program, fingerprint] : bug.witnesses) {
      OrderedJson& witness = entry["witnesses"].emplace_back();
      if (fingerprint) witness["fingerprint"] = fingerprint_json(*fingerprint);
      witness["program"] = parse_json(to_json(program));
    }
  }
  return OrderedJson{{"format", kKnownBugsFormat}, {"bugs", list}}.dump(
             2, ' ', false, OrderedJson::error_handler_t::replace) +
         '\n';
}

KnownBugs shipped_known_bugs() {
  constexpr std::string_view name = "/bug.json";
  const std::map<std::string, std::string> files = bug_files();
  KnownBugs bugs;
  for (const auto& [path, text] : files) {
    if (!path.ends_with(name)) continue;
    const std::string folder = path.substr(0, path.size() - name.size() + 1);
    for (KnownBug& bug : known_bugs_from_json(
             text, [&](const std::string& file) { return files.at(folder + file); }))
      bugs.push_back(std::move(bug));
  }
  return bugs;
}

bool is_ruled_out(const KnownBugs& bugs, const Program& program) {
  for (const KnownBug& bug : bugs) {
    for (const KnownBug::Witness& witness : bug.witnesses) {
      if (bug.generate ||
          !std::ranges::includes(features_of(program), ops_of(witness.program, Stage::inductor)))
        continue;
      for (std::size_t last = 0; last < program.ops.size(); ++last) {
        if (could_hit(slice_up_to(program, last), witness)) return true;
      }
    }
  }
  return false;
}

}  // namespace viewfuzz

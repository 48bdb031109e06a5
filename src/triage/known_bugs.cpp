#include "triage/known_bugs.h"

#include <algorithm>

#include "base/json_node.h"
#include "ir/switches.h"
#include "ops/op_table.h"
#include "reduce/edit.h"

namespace viewfuzz {

std::map<std::string, std::string> corpus_files();

namespace {

constexpr std::int64_t kKnownBugsFormat = 1;

std::string read_text(const JsonNode& node, const char* key) {
  return node->contains(key) ? read_string(node[key]) : "";
}

std::string read_choice(const JsonNode& node, const std::set<std::string>& choices) {
  std::string word = read_string(node);
  if (!choices.contains(word))
    node.fail(cat("is \"", one_line(word), "\", and must be one of ", join(choices, ", ")));
  return word;
}

DType read_dtype(const JsonNode& node) {
  if (const std::optional<DType> dtype = dtype_named(read_string(node))) return *dtype;
  node.fail(cat("must be one of ", join(all_dtypes(), ", ", [](auto& d) { return d.name; })));
}

std::string read_release(const JsonNode& node, const char* key) {
  std::string release = read_text(node, key);
  if (node->contains(key) && release_of(release).empty())
    node[key].fail(R"(must be a release, like "2.10")");
  return release;
}

// A trait stands for itself, and an op's name for the traits that the op brings.
Traits read_traits(const JsonNode& node) {
  const std::string name = read_string(node);
  Traits traits{"write",   "shared inputs", "changing inputs", "lazy input",
                "dynamic", "disk cache",    "graph break",     "backward"};
  for (const Switch& entry : switches()) traits.emplace(entry.name);
  for (const OpInfo& entry : op_table()) traits.emplace(role_of({entry.schema}));
  erase_if(traits, [](const std::string& trait) { return trait == "view" || trait == "copy_"; });
  if (traits.contains(name)) return {name};
  for (const OpInfo& entry : op_table()) {
    if (base_name(entry.schema) == name)
      return traits_of({{{entry.schema, {input_ref(0), 1}}}, {}, {Call{}}}, {});
  }
  node.fail(cat("is \"", one_line(name),
                "\", which is no op or trait; `viewfuzz show ID --as-known` prints a finding's"));
}

KnownBug::Match read_match(const JsonNode& node) {
  node.allow_keys(
      {"kinds", "stage", "device", "ops", "other_ops", "dtypes", "error", "raised_in", "culprit"});
  KnownBug::Match match{.other_ops = read_flag(node, "other_ops"),
                        .error = read_text(node, "error"),
                        .raised_in = read_text(node, "raised_in"),
                        .culprit = read_text(node, "culprit")};
  std::set<std::string> kinds;
  for (int kind = 0; kind <= static_cast<int>(Kind::layout); ++kind)
    kinds.emplace(name_of(static_cast<Kind>(kind)));
  if (node->contains("kinds")) {
    for (const std::string& kind :
         node["kinds"].list([&](const JsonNode& item) { return read_choice(item, kinds); }))
      match.kinds.insert(kind);
  }
  if (node->contains("stage"))
    match.stage = read_choice(node["stage"], {"dynamo", "aot_autograd", "decomposition", "inductor",
                                              "aoti", "subclass", "backend"});
  if (node->contains("device")) match.device = read_choice(node["device"], {"cpu", "cuda"});
  if (node->contains("ops")) {
    match.traits.emplace();
    for (Traits& traits : node["ops"].list(read_traits)) match.traits->merge(traits);
  }
  if (node->contains("dtypes")) {
    for (const DType dtype : node["dtypes"].list(read_dtype)) match.dtypes.insert(dtype);
  }
  const bool names_ops = match.traits && !(match.other_ops && match.traits->empty());
  if (!names_ops && match.error.empty() && match.culprit.empty())
    node.fail(R"(needs "ops" or "error" or "culprit", or it would match other bugs too)");
  return match;
}

KnownBug read_bug(const JsonNode& node) {
  node.allow_keys({"title", "link", "note", "since", "fixed_in", "report", "generate", "matches"});
  KnownBug bug{read_string(node["title"]),
               read_text(node, "link"),
               read_text(node, "note"),
               read_release(node, "since"),
               read_release(node, "fixed_in"),
               read_flag(node, "report"),
               !node->contains("generate") || read_flag(node, "generate"),
               node["matches"].list(read_match)};
  if (bug.matches.empty()) node["matches"].fail("is empty");
  for (const KnownBug::Match& match : bug.matches) {
    if (!bug.generate && (!match.traits || (match.traits->empty() && match.dtypes.empty())))
      node.fail(
          R"(has "generate": false, so each of its matches needs "ops" that say what to leave out)");
  }
  return bug;
}

bool is_present(const KnownBug& bug, const Environment& environment) {
  const std::vector<std::int64_t> release = release_of(environment.torch);
  return release >= release_of(bug.since) &&
         (bug.fixed_in.empty() || release < release_of(bug.fixed_in));
}

bool fits(const KnownBug::Match& match, const Program& program, const Environment& environment) {
  bool has_dtype = match.dtypes.empty();
  for (const Input& input : program.calls.front().inputs)
    has_dtype = has_dtype || match.dtypes.contains(input.layout.dtype);
  for (const Op& op : program.ops) {
    for (const DType dtype : match.dtypes)
      has_dtype = has_dtype || std::count(op.args.begin(), op.args.end(), Arg{dtype}) > 0;
  }
  return has_dtype && environment.device.starts_with(match.device);
}

bool has_traits(const KnownBug::Match& match, const ReducedFailure& reduced) {
  if (!match.traits) return true;
  Traits telling = reduced.traits;
  for (const std::string& name : irrelevant_switches(reduced.program, reduced.stage)) {
    if (!match.traits->contains(name)) telling.erase(name);
  }
  if (match.other_ops) {
    const Traits ways = compile_traits_of(reduced.program);
    std::erase_if(telling, [&](const std::string& trait) {
      return !match.traits->contains(trait) && !ways.contains(trait);
    });
  }
  return telling == *match.traits;
}

}  // namespace

KnownBugs known_bugs_from_json(std::string_view text) {
  const OrderedJson json = parse_json(text);
  const JsonNode root(json, "");
  if (read_int(root["format"]) != kKnownBugsFormat)
    root["format"].fail(cat("must be ", kKnownBugsFormat, ". A later one needs a newer viewfuzz"));
  root.allow_keys({"format", "comment", "bugs"});
  return root["bugs"].list(read_bug);
}

KnownBugs shipped_known_bugs() {
  return known_bugs_from_json(corpus_files().at("known_bugs.json"));
}

std::string known_bug_json(const ReducedFailure& reduced, const std::string& title,
                           const std::string& link) {
  const OrderedJson match{{"kinds", {name_of(reduced.kind)}},
                          {"stage", name_of(reduced.stage)},
                          {"ops", reduced.traits}};
  const OrderedJson bug{{"title", title},
                        {"link", link},
                        {"report", false},
                        {"generate", true},
                        {"matches", OrderedJson::array({match})}};
  return OrderedJson{{"format", kKnownBugsFormat}, {"bugs", OrderedJson::array({bug})}}.dump(
             2, ' ', false, OrderedJson::error_handler_t::replace) +
         '\n';
}

const KnownBug* recognise(const KnownBugs& bugs, const ReducedFailure& reduced) {
  const auto holds = [&](const KnownBug::Match& match) {
    return (match.kinds.empty() || match.kinds.contains(cat(reduced.kind))) &&
           (match.stage.empty() || match.stage == name_of(reduced.stage)) &&
           has_traits(match, reduced) &&
           (match.raised_in.empty() || reduced.symptom.ends_with(':' + match.raised_in)) &&
           (match.culprit.empty() || match.culprit == reduced.culprit) &&
           reduced.detail.find(match.error) != std::string::npos &&
           fits(match, reduced.program, reduced.environment);
  };
  for (const KnownBug& bug : bugs) {
    if (is_present(bug, reduced.environment) &&
        std::any_of(bug.matches.begin(), bug.matches.end(), holds))
      return &bug;
  }
  return nullptr;
}

bool is_ruled_out(const KnownBugs& bugs, const Program& program, const Environment& environment) {
  const auto is_in = [&](const KnownBug::Match& match, const Program& part) {
    const Traits features = features_of(part);
    return std::includes(features.begin(), features.end(), match.traits->begin(),
                         match.traits->end()) &&
           fits(match, part, environment);
  };
  for (const KnownBug& bug : bugs) {
    for (const KnownBug::Match& match : bug.matches) {
      if (bug.generate || !is_present(bug, environment) || !is_in(match, program)) continue;
      for (std::size_t last = 0; last < program.ops.size(); ++last) {
        if (is_in(match, slice_up_to(program, last))) return true;
      }
    }
  }
  return false;
}

}  // namespace viewfuzz

#include "finding/fingerprint.h"

namespace viewfuzz {
namespace {

constexpr std::array<std::string_view, 4> kCategoryNames{"bool", "integer", "float", "complex"};

std::string_view category_name(Category category) {
  return kCategoryNames.at(static_cast<std::size_t>(category));
}

template <typename Enum, typename Names>
Enum read_named(const JsonNode& node, const Names& names) {
  if (const std::optional<Enum> value = enum_named<Enum>(names, read_string(node))) return *value;
  node.fail(cat("must be one of: ", join(names, ", ")));
}

template <typename Read>
auto read_set(const JsonNode& node, const char* key, Read read) {
  std::set<decltype(read(node))> items;
  if (!node->contains(key)) return items;
  for (auto& item : node[key].list(read)) items.insert(std::move(item));
  return items;
}

std::string optional_text(const JsonNode& node, const char* key) {
  return node->contains(key) ? read_string(node[key]) : "";
}

}  // namespace

OrderedJson fingerprint_json(const Fingerprint& fingerprint) {
  OrderedJson json{{"symptom", fingerprint.symptom},
                   {"effect", fingerprint.effect},
                   {"severity", name_of(fingerprint.severity)},
                   {"stage", name_of(fingerprint.stage)},
                   {"ops", fingerprint.ops},
                   {"needs", fingerprint.needs},
                   {"dtype", category_name(fingerprint.dtype)}};
  if (fingerprint.message_tells) json["message_tells"] = true;
  if (fingerprint.is_measured) json["cures"] = OrderedJson::array();
  for (const Cure cure : fingerprint.cures) json["cures"].push_back(name_of(cure));
  for (const Category category : fingerprint.spared)
    json["spared"].push_back(category_name(category));
  if (const std::optional<CompilerStep>& step = fingerprint.step)
    json["step"] = {{"kind", name_of(step->kind)}, {"name", step->name}};
  if (!fingerprint.baseline.empty()) json["baseline"] = fingerprint.baseline;
  if (!fingerprint.changed_function.empty())
    json["changed_function"] = fingerprint.changed_function;
  return json;
}

Fingerprint read_fingerprint(const JsonNode& node) {
  node.allow_keys({"symptom", "effect", "severity", "stage", "ops", "needs", "dtype",
                   "message_tells", "cures", "spared", "step", "baseline", "changed_function"});
  const auto category = [](const JsonNode& item) {
    return read_named<Category>(item, kCategoryNames);
  };
  Fingerprint fingerprint{
      .symptom = read_string(node["symptom"]),
      .effect = read_string(node["effect"]),
      .severity = read_named<Severity>(node["severity"], kSeverityNames),
      .message_tells = read_flag(node, "message_tells"),
      .stage = read_named<Stage>(node["stage"], kStageNames),
      .ops = read_set(node, "ops", read_string),
      .needs = read_set(node, "needs", read_string),
      .is_measured = node->contains("cures"),
      .cures = read_set(node, "cures",
                        [](const JsonNode& item) { return read_named<Cure>(item, kCureNames); }),
      .dtype = category(node["dtype"]),
      .spared = read_set(node, "spared", category),
      .baseline = optional_text(node, "baseline"),
      .changed_function = optional_text(node, "changed_function")};
  if (node->contains("step")) {
    fingerprint.step = {read_named<CompilerStep::Kind>(node["step"]["kind"], kStepKindNames),
                        read_string(node["step"]["name"])};
  }
  return fingerprint;
}

std::string signature_of(const Fingerprint& fingerprint) {
  return fingerprint_json(fingerprint).dump(-1, ' ', false, OrderedJson::error_handler_t::replace);
}

}  // namespace viewfuzz

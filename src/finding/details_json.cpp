#include "finding/details_json.h"

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/text.h"

namespace viewfuzz {

void to_json(nlohmann::json& json, const Backend& backend) { json = backend.name(); }

void from_json(const nlohmann::json& json, Backend& backend) {
  backend = Backend::named(json.get<std::string>());
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(FindingDetails::Element, where, eager, compiled,
                                                allowed, baseline, wrong)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(FindingDetails::Placement, name, type, block, spans)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(FindingDetails, subject, elements, wrong, total,
                                                eager_memory, compiled_memory, backends, workaround,
                                                code, changed_lines, resembles, short_repro,
                                                test_repro)

namespace {

// Databases hold a culprit as describe() gives it.
std::optional<CompilerStep> read_culprit(const std::string& text) {
  if (text.empty()) return std::nullopt;
  const std::size_t space = text.find(' ');
  const auto kind = enum_named<CompilerStep::Kind>(kStepKindNames, text.substr(0, space));
  return kind ? CompilerStep{*kind, text.substr(space + 1)}
              : CompilerStep{CompilerStep::Kind::optimization, text};
}

}  // namespace

std::string to_json(const FindingDetails& details) {
  nlohmann::json json = details;
  json["culprit"] = describe(details.culprit);
  return json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

FindingDetails details_from_json(std::string_view text) {
  try {
    const nlohmann::json json = nlohmann::json::parse(text);
    FindingDetails details = json.get<FindingDetails>();
    details.culprit = read_culprit(json.value("culprit", ""));
    return details;
  } catch (const nlohmann::json::exception& error) {
    throw UserError(cat("a finding in the database is damaged: ", one_line(error.what())));
  }
}

}  // namespace viewfuzz

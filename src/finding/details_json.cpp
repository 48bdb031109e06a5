#include "finding/details_json.h"

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/text.h"

namespace viewfuzz {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Exhibit::Element, where, eager, compiled, allowed,
                                                baseline, wrong)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Exhibit::Placement, name, type, block, spans)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Exhibit, subject, elements, wrong, total,
                                                eager_memory, compiled_memory, backends, culprit,
                                                workaround, code)

std::string to_json(const Exhibit& exhibit) {
  return nlohmann::json(exhibit).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

Exhibit exhibit_from_json(std::string_view text) {
  try {
    return nlohmann::json::parse(text).get<Exhibit>();
  } catch (const nlohmann::json::exception& error) {
    throw UserError(cat("a finding in the database is damaged: ", one_line(error.what())));
  }
}

}  // namespace viewfuzz

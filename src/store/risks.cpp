// The store's record of which patterns in programs lead to hits, which all lanes steer by.
#include <algorithm>

#include "store/store.h"

namespace viewfuzz {

std::vector<Risk> Store::risks(const std::vector<std::int64_t>& patterns) const {
  Statement rows = database_.query(
      "SELECT pattern, programs, hits, symptom FROM json_each(?) CROSS JOIN risks ON pattern = "
      "value",
      cat('[', join(patterns, ","), ']'));
  std::vector<Risk> found;
  while (rows.step()) found.push_back({rows.integer(), rows.real(), rows.real(), rows.integer()});
  return found;
}

void Store::update_risks(const std::vector<std::int64_t>& patterns,
                         const std::function<void(Risk&)>& update) {
  Transaction transaction(database_);
  const std::vector<Risk> old = risks(patterns);
  for (const std::int64_t pattern : patterns) {
    const auto found = std::ranges::find(old, pattern, &Risk::pattern);
    Risk risk = found == old.end() ? Risk{pattern} : *found;
    update(risk);
    database_.run("REPLACE INTO risks VALUES (?, ?, ?, ?)", pattern, risk.programs, risk.hits,
                  risk.symptom);
  }
  transaction.commit();
}

}  // namespace viewfuzz

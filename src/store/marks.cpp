// The history of each finding's status, link and note. What they are now follows from the set of
// marks alone, so databases that are merged in any order agree on it.
#include <array>

#include "store/store.h"

namespace viewfuzz {
namespace {

constexpr std::array<std::string_view, 4> kAuthors{"person", "run", "known bug", "report"};

}  // namespace

void Store::mark(const Finding& finding, Author author) {
  Transaction transaction(database_);
  add_mark(finding, author);
  transaction.commit();
}

void Store::add_mark(const Finding& finding, Author author) {
  const bool has_texts = author == Author::person || author == Author::known_bug;
  const auto text = [&](const std::string& value) {
    return has_texts ? std::optional(value) : std::nullopt;
  };
  insert_mark(finding.id, author, name_of(finding.status), text(finding.link), text(finding.note));
}

void Store::forget_report(Id finding) {
  insert_mark(finding, Author::report, "", std::nullopt, std::nullopt);
}

void Store::insert_mark(Id finding, Author author, std::string_view status,
                        const std::optional<std::string>& link,
                        const std::optional<std::string>& note) {
  // The time is in milliseconds, and later than any before it even if a clock is wrong.
  database_.run(R"sql(
      INSERT INTO marks SELECT id,
        max(CAST((julianday('now') - 2440587.5) * 86400000 AS INTEGER),
            coalesce((SELECT max(at) + 1 FROM marks WHERE finding_id = id), 0)),
        ?, ?, nullif(?, link), nullif(?, note)
      FROM findings WHERE id = ?)sql",
                kAuthors.at(static_cast<std::size_t>(author)), status, link, note, finding);
  settle_marks(finding);
}

// The latest word counts, but nothing overrules a person's "ignored" or a person's texts, and the
// known bugs speak only where nobody else has.
void Store::settle_marks(Id finding) {
  database_.run(R"sql(
      WITH own AS (SELECT * FROM marks WHERE finding_id = ?1)
      UPDATE findings SET
        status = coalesce(
          (SELECT iif(status = 'ignored', status, NULL) FROM own WHERE author = 'person' ORDER BY at DESC, status),
          (SELECT status FROM own WHERE author IN ('person', 'run') ORDER BY at DESC, status),
          (SELECT min(status) FROM own WHERE author = 'known bug'), 'new'),
        link = coalesce((SELECT link FROM own WHERE link NOT NULL ORDER BY author != 'person', at DESC, link), ''),
        note = coalesce((SELECT note FROM own WHERE note NOT NULL ORDER BY author != 'person', at DESC, note), '')
      WHERE id = ?1)sql",
                finding);
}

std::vector<Mark> Store::marks(Id finding) const {
  Statement rows = database_.query(
      "SELECT datetime(at / 1000, 'unixepoch'), author, status, link, note FROM marks "
      "WHERE finding_id = ? AND author != 'report' ORDER BY at, author, status, link, note",
      finding);
  std::vector<Mark> all;
  while (rows.step())
    all.push_back({rows.text(), rows.text(), rows.text(), rows.text(), rows.text()});
  return all;
}

}  // namespace viewfuzz

#include "store/schema.h"

#include <array>

#include "ir/error.h"
#include "ir/text.h"

namespace viewfuzz {
namespace {

constexpr std::int64_t kApplicationId = 0x7666757a;  // "vfuz"

// Entry N takes a database from version N to N + 1. An entry that has been released never changes.
constexpr std::array kMigrations{R"sql(
CREATE TABLE environments (
  id             INTEGER PRIMARY KEY,
  python         TEXT NOT NULL,
  device         TEXT NOT NULL,
  backend        TEXT NOT NULL,
  backend_path   TEXT NOT NULL,
  python_version TEXT NOT NULL,
  torch          TEXT NOT NULL,
  triton         TEXT NOT NULL,
  device_name    TEXT NOT NULL,
  vector_isa     TEXT NOT NULL,
  conda          INTEGER NOT NULL,
  subclass       TEXT NOT NULL,
  UNIQUE (python, device, backend, backend_path, python_version, torch, triton, device_name,
          vector_isa, conda, subclass)
);

CREATE TABLE campaigns (
  id             INTEGER PRIMARY KEY,
  environment_id INTEGER NOT NULL REFERENCES environments,
  seed           INTEGER NOT NULL,
  profile        TEXT NOT NULL,
  jobs           INTEGER NOT NULL,
  started_at     TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,
  finished_at    TEXT,
  cpu_seconds    REAL NOT NULL DEFAULT 0,
  next_program   INTEGER NOT NULL DEFAULT 0,
  programs       INTEGER NOT NULL DEFAULT 0,
  ops            INTEGER NOT NULL DEFAULT 0,
  checked_sum    REAL NOT NULL DEFAULT 0,
  checked_count  INTEGER NOT NULL DEFAULT 0,
  float_sum      REAL NOT NULL DEFAULT 0,
  float_count    INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE unjudged (
  campaign_id   INTEGER NOT NULL REFERENCES campaigns,
  outcome       TEXT NOT NULL,
  reason        TEXT NOT NULL,
  programs      INTEGER NOT NULL,
  first_program INTEGER NOT NULL,
  PRIMARY KEY (campaign_id, outcome, reason)
);

CREATE TABLE programs (
  id   INTEGER PRIMARY KEY,
  json TEXT NOT NULL
);

CREATE TABLE findings (
  id          INTEGER PRIMARY KEY,
  campaign_id INTEGER NOT NULL REFERENCES campaigns,
  program_id  INTEGER NOT NULL REFERENCES programs,
  kind        TEXT NOT NULL,
  severity    TEXT NOT NULL,
  stage       TEXT NOT NULL,
  title       TEXT NOT NULL,
  detail      TEXT NOT NULL,
  symptom     TEXT NOT NULL,
  traits      TEXT NOT NULL,
  traceback   TEXT NOT NULL,
  repro       TEXT NOT NULL,
  ops         INTEGER NOT NULL,
  status      TEXT NOT NULL DEFAULT 'new',
  found_at    TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP
);

CREATE TABLE signatures (
  signature  TEXT PRIMARY KEY,
  finding_id INTEGER NOT NULL REFERENCES findings
);

CREATE TABLE hits (
  id            INTEGER PRIMARY KEY,
  campaign_id   INTEGER NOT NULL REFERENCES campaigns,
  program_index INTEGER NOT NULL,
  program_id    INTEGER REFERENCES programs ON DELETE SET NULL,
  slice_id      INTEGER REFERENCES programs ON DELETE SET NULL,
  severity      TEXT NOT NULL,
  symptom       TEXT NOT NULL,
  traits        TEXT NOT NULL,
  ops           INTEGER NOT NULL,
  state         TEXT NOT NULL CHECK (state IN ('waiting', 'filed', 'unconfirmed')),
  finding_id    INTEGER REFERENCES findings,
  claimed_by    INTEGER,
  claimed_at    TEXT
);
CREATE INDEX hits_by_program ON hits (program_id);
CREATE INDEX hits_by_slice ON hits (slice_id);
CREATE INDEX hits_by_finding ON hits (finding_id, program_id);
CREATE INDEX hits_by_state ON hits (state, symptom);
CREATE INDEX hits_by_campaign ON hits (campaign_id, state);
)sql",
                                 R"sql(
ALTER TABLE environments ADD COLUMN collect_env TEXT NOT NULL DEFAULT '';
ALTER TABLE campaigns ADD COLUMN avoided INTEGER NOT NULL DEFAULT 0;

ALTER TABLE findings ADD COLUMN link TEXT NOT NULL DEFAULT '';
ALTER TABLE findings ADD COLUMN note TEXT NOT NULL DEFAULT '';
ALTER TABLE findings ADD COLUMN exhibit TEXT NOT NULL DEFAULT '{}';

ALTER TABLE hits ADD COLUMN screened INTEGER NOT NULL DEFAULT 0;
ALTER TABLE hits ADD COLUMN compiles INTEGER NOT NULL DEFAULT 0;
ALTER TABLE hits ADD COLUMN filed_by TEXT CHECK (filed_by IN ('first', 'message', 'pattern', 'reduction'));
ALTER TABLE hits ADD COLUMN audit TEXT CHECK (audit IN ('due', 'right', 'misfiled'));
CREATE INDEX hits_by_audit ON hits (audit) WHERE audit IS NOT NULL;

CREATE TABLE trials (
  id             INTEGER PRIMARY KEY,
  finding_id     INTEGER NOT NULL REFERENCES findings,
  environment_id INTEGER NOT NULL REFERENCES environments,
  outcome        TEXT NOT NULL,
  UNIQUE (finding_id, environment_id)
);

CREATE TABLE tested (
  campaign_id INTEGER NOT NULL REFERENCES campaigns,
  op          TEXT NOT NULL,
  dtype       TEXT NOT NULL,
  programs    INTEGER NOT NULL,
  PRIMARY KEY (campaign_id, op, dtype)
) WITHOUT ROWID;
)sql",
                                 R"sql(
CREATE TABLE coverage (
  environment_id INTEGER NOT NULL REFERENCES environments,
  feature        INTEGER NOT NULL,
  PRIMARY KEY (environment_id, feature)
) WITHOUT ROWID;

CREATE TABLE corpus (
  id   INTEGER PRIMARY KEY,
  aim  TEXT NOT NULL,
  hash TEXT NOT NULL,
  json TEXT NOT NULL,
  UNIQUE (aim, hash)
);

CREATE TABLE corpus_features (
  id             INTEGER PRIMARY KEY AUTOINCREMENT,
  entry_id       INTEGER NOT NULL REFERENCES corpus ON DELETE CASCADE,
  environment_id INTEGER NOT NULL REFERENCES environments,
  features       TEXT,
  UNIQUE (entry_id, environment_id)
);
)sql"};

// Checks that we can use the database, and returns its version.
std::int64_t usable_version(const Database& database, bool may_create) {
  const std::string name = cat('`', database.path().string(), '`');
  // One statement, so that another process creating the tables is seen whole or not at all.
  Statement facts = database.query(
      "SELECT (SELECT count(*) FROM sqlite_master), * FROM pragma_application_id, "
      "pragma_user_version");
  facts.step();
  const bool empty = facts.integer() == 0;
  if (facts.integer() != kApplicationId && !(empty && may_create)) {
    throw UserError(cat(name, " is not a viewfuzz database. Pass another file with --db."));
  }
  const std::int64_t version = empty ? 0 : facts.integer();
  if (version < 0 || version > std::ssize(kMigrations)) {
    throw UserError(cat(name, " is in format ", version, ", and this viewfuzz reads up to format ",
                        kMigrations.size(), ". Upgrade viewfuzz."));
  }
  return version;
}

}  // namespace

void prepare_schema(const Database& database, bool may_create) {
  if (usable_version(database, may_create) < std::ssize(kMigrations)) {
    database.run_script("PRAGMA journal_mode = WAL");
    Transaction transaction(database);
    for (std::int64_t step = usable_version(database, may_create); step < std::ssize(kMigrations);
         ++step) {
      database.run_script(kMigrations.at(step));
    }
    database.run_script(cat("PRAGMA application_id = ", kApplicationId,
                            "; PRAGMA user_version = ", kMigrations.size())
                            .c_str());
    transaction.commit();
  }
  database.run_script("PRAGMA foreign_keys = ON; PRAGMA synchronous = NORMAL");
}

}  // namespace viewfuzz

#include "store/migrations.h"

#include <array>

namespace viewfuzz {
namespace {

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
)sql",
                                 R"sql(
-- A campaign has one uid in every database that it is merged into. Copies of an old one agree on it.
ALTER TABLE campaigns ADD COLUMN uid TEXT NOT NULL DEFAULT '';
ALTER TABLE campaigns ADD COLUMN active_at TEXT;
ALTER TABLE campaigns ADD COLUMN folded INTEGER NOT NULL DEFAULT 0;
UPDATE campaigns SET active_at = coalesce(finished_at, started_at),
  uid = (SELECT printf('%d %s %d %s %s %s %s', campaigns.id, started_at, seed, profile, torch, device, backend)
         FROM environments WHERE environments.id = environment_id);
CREATE UNIQUE INDEX campaigns_by_uid ON campaigns (uid);

-- A finding's status, link and note follow from its marks. A field that a mark leaves alone is NULL.
ALTER TABLE findings ADD COLUMN renewed_at TEXT NOT NULL DEFAULT '';
CREATE TABLE marks (
  finding_id INTEGER NOT NULL REFERENCES findings,
  at         INTEGER NOT NULL,
  author     TEXT NOT NULL CHECK (author IN ('person', 'run', 'known bug', 'report')),
  status     TEXT,
  link       TEXT,
  note       TEXT
);
CREATE UNIQUE INDEX marks_by_finding ON marks (finding_id, at, author, quote(status), quote(link), quote(note));
INSERT INTO marks SELECT id, 1000 * strftime('%s', found_at), 'person', status, nullif(link, ''), nullif(note, '')
  FROM findings WHERE status != 'new' OR link != '' OR note != '';
CREATE INDEX signatures_by_finding ON signatures (finding_id);

DROP INDEX hits_by_state;
DROP INDEX hits_by_campaign;
ALTER TABLE hits ADD COLUMN fate TEXT NOT NULL DEFAULT 'waiting'
  CHECK (fate IN ('waiting', 'dropped', 'unconfirmed', 'filed'));
UPDATE hits SET fate = state;
ALTER TABLE hits DROP COLUMN state;
ALTER TABLE hits RENAME COLUMN fate TO state;
CREATE INDEX hits_by_campaign ON hits (campaign_id, program_index);
CREATE INDEX hits_waiting ON hits (symptom) WHERE state = 'waiting';
CREATE INDEX hits_to_do ON hits (id) WHERE state = 'waiting' OR audit = 'due';

-- The counts of hits, kept up by triggers. Deleting a hit leaves it counted.
CREATE TABLE tallies (
  campaign_id        INTEGER NOT NULL REFERENCES campaigns,
  state              TEXT NOT NULL,
  finding_id         INTEGER NOT NULL,
  hits               INTEGER NOT NULL,
  duplicates         INTEGER NOT NULL,
  duplicate_compiles INTEGER NOT NULL,
  audited            INTEGER NOT NULL,
  misfiled           INTEGER NOT NULL,
  PRIMARY KEY (campaign_id, state, finding_id)
) WITHOUT ROWID;
CREATE INDEX tallies_by_finding ON tallies (finding_id, state, hits);

CREATE VIEW added_tallies AS SELECT * FROM tallies;
CREATE TRIGGER add_tally INSTEAD OF INSERT ON added_tallies BEGIN
  INSERT INTO tallies VALUES (new.campaign_id, new.state, new.finding_id, new.hits, new.duplicates,
                              new.duplicate_compiles, new.audited, new.misfiled)
  ON CONFLICT DO UPDATE SET hits = hits + new.hits, duplicates = duplicates + new.duplicates,
    duplicate_compiles = duplicate_compiles + new.duplicate_compiles,
    audited = audited + new.audited, misfiled = misfiled + new.misfiled;
END;

CREATE VIEW counted_hits (times, campaign_id, state, finding_id, filed_by, compiles, audit) AS
  SELECT 1, campaign_id, state, finding_id, filed_by, compiles, audit FROM hits;
CREATE TRIGGER count_hit INSTEAD OF INSERT ON counted_hits BEGIN
  INSERT INTO added_tallies VALUES (new.campaign_id, new.state, coalesce(new.finding_id, 0), new.times,
    new.times * coalesce(new.filed_by != 'first', 0),
    new.times * coalesce(new.filed_by != 'first', 0) * new.compiles,
    new.times * coalesce(new.audit != 'due', 0), new.times * (new.audit IS 'misfiled'));
END;
INSERT INTO counted_hits SELECT * FROM counted_hits;

CREATE TRIGGER hit_added AFTER INSERT ON hits BEGIN
  INSERT INTO counted_hits VALUES (1, new.campaign_id, new.state, new.finding_id, new.filed_by, new.compiles, new.audit);
END;
CREATE TRIGGER hit_changed AFTER UPDATE OF state, finding_id, filed_by, compiles, audit ON hits BEGIN
  INSERT INTO counted_hits VALUES
    (-1, old.campaign_id, old.state, old.finding_id, old.filed_by, old.compiles, old.audit),
    (1, new.campaign_id, new.state, new.finding_id, new.filed_by, new.compiles, new.audit);
END;
)sql",
                                 R"sql(
-- Settings tell environments apart too, and SQLite can change a constraint only in a new table.
CREATE TABLE new_environments (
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
  collect_env    TEXT NOT NULL DEFAULT '',
  settings       TEXT NOT NULL DEFAULT '',
  UNIQUE (python, device, backend, backend_path, python_version, torch, triton, device_name,
          vector_isa, conda, subclass, settings)
);
INSERT INTO new_environments SELECT *, '' FROM environments;
DROP TABLE environments;
ALTER TABLE new_environments RENAME TO environments;

-- How often the finding's program was run while the bug was there, and how often it showed it.
ALTER TABLE findings ADD COLUMN runs INTEGER NOT NULL DEFAULT 0;
ALTER TABLE findings ADD COLUMN failed_runs INTEGER NOT NULL DEFAULT 0;

-- Deleting a program looks for a finding that still has it.
CREATE INDEX findings_by_program ON findings (program_id);
)sql",
                                 R"sql(
-- A patch leaves torch's version as it is, so a hash of its sources tells environments apart too.
CREATE TABLE new_environments (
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
  collect_env    TEXT NOT NULL DEFAULT '',
  settings       TEXT NOT NULL DEFAULT '',
  sources        TEXT NOT NULL DEFAULT '',
  UNIQUE (python, device, backend, backend_path, python_version, torch, triton, device_name,
          vector_isa, conda, subclass, settings, sources)
);
INSERT INTO new_environments SELECT *, '' FROM environments;
DROP TABLE environments;
ALTER TABLE new_environments RENAME TO environments;

-- Where a signature has a witness, which is a program, the signature is that one's fingerprint.
ALTER TABLE signatures ADD COLUMN witness TEXT NOT NULL DEFAULT '';

ALTER TABLE campaigns ADD COLUMN baseline TEXT NOT NULL DEFAULT '';
ALTER TABLE campaigns ADD COLUMN changed_lines INTEGER NOT NULL DEFAULT 0;
ALTER TABLE campaigns ADD COLUMN changed_lines_reached INTEGER NOT NULL DEFAULT 0;

ALTER TABLE hits ADD COLUMN baseline TEXT NOT NULL DEFAULT '';
ALTER TABLE hits ADD COLUMN passed_on TEXT NOT NULL DEFAULT '';
ALTER TABLE hits ADD COLUMN changed_function TEXT NOT NULL DEFAULT '';
UPDATE hits SET screened = 0;

CREATE TABLE comparisons (
  finding_id    INTEGER NOT NULL REFERENCES findings,
  campaign_id   INTEGER NOT NULL REFERENCES campaigns,
  state         TEXT NOT NULL CHECK (state IN ('waiting', 'claimed', 'done')),
  baseline      TEXT NOT NULL DEFAULT '',
  outcome       TEXT NOT NULL DEFAULT 'not judged',
  is_regression INTEGER NOT NULL DEFAULT 0,
  detail        TEXT NOT NULL DEFAULT '',
  PRIMARY KEY (finding_id, campaign_id)
) WITHOUT ROWID;
CREATE INDEX comparisons_by_campaign ON comparisons (campaign_id, state);

CREATE TABLE changed_lines (
  campaign_id INTEGER NOT NULL REFERENCES campaigns,
  file        TEXT NOT NULL,
  line        INTEGER NOT NULL,
  function    TEXT NOT NULL,
  text        TEXT NOT NULL,
  at_import   INTEGER NOT NULL,
  marker      INTEGER NOT NULL,
  reached     INTEGER NOT NULL,
  PRIMARY KEY (campaign_id, file, line)
) WITHOUT ROWID;
CREATE INDEX changed_lines_by_marker ON changed_lines (campaign_id, marker);

CREATE TABLE fixes (
  campaign_id INTEGER NOT NULL REFERENCES campaigns,
  title       TEXT NOT NULL,
  link        TEXT NOT NULL,
  PRIMARY KEY (campaign_id, title)
) WITHOUT ROWID;
)sql",
                                 R"sql(
ALTER TABLE campaigns ADD COLUMN data_sets INTEGER NOT NULL DEFAULT 0;
ALTER TABLE campaigns ADD COLUMN search_seconds REAL NOT NULL DEFAULT 0;
ALTER TABLE campaigns ADD COLUMN finding_seconds REAL NOT NULL DEFAULT 0;
ALTER TABLE campaigns ADD COLUMN duplicate_seconds REAL NOT NULL DEFAULT 0;

-- A pattern and a symptom are hashes. Earlier programs count for less and less.
CREATE TABLE risks (
  pattern  INTEGER PRIMARY KEY,
  programs REAL NOT NULL,
  hits     REAL NOT NULL,
  symptom  INTEGER NOT NULL
);
)sql"};

}  // namespace

std::span<const char* const> migrations() { return kMigrations; }

}  // namespace viewfuzz

"""Makes large databases by repeating the findings of the tests' database."""

from __future__ import annotations

import json
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

from .runs import ROOT, VIEWFUZZ

REPRO_BYTES = 6000
CODE_BYTES = 5000

FINDING = """campaign_id, program_id, kind, severity, stage, title, detail, symptom, traits,
             traceback, repro, ops"""
COUNTING = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?)"


def exhibit() -> str:
    line = "    tmp0 = tl.load(in_ptr0 + (x0), x0 < xnumel)\n"
    elements = [
        {"where": f"[{i}]", "eager": "1.5", "compiled": "0.0", "allowed": "1.5", "wrong": True}
        for i in range(32)
    ]
    memory = [{"name": name, "type": "float32[32]", "spans": [[0, 128]]} for name in "xy"]
    return json.dumps(
        {
            "elements": elements,
            "wrong": len(elements),
            "total": len(elements),
            "eager_memory": memory,
            "compiled_memory": memory,
            "code": line * (CODE_BYTES // len(line) + 1),
        }
    )


def make_database(path: Path, findings: int, hits: int) -> None:
    """Each finding has a script and code of a usual size, and an even share of the hits."""
    shutil.copyfile(ROOT / "tests/fixtures/store_v4.db", path)
    upgrade = [VIEWFUZZ, "corpus", "--minimize", "--db", str(path)]
    subprocess.run(upgrade, check=True, stdout=subprocess.DEVNULL)
    with closing(sqlite3.connect(path)) as database, database:
        (present,) = database.execute("SELECT count(*) FROM findings").fetchone()
        database.execute(
            f"""{COUNTING} INSERT INTO findings ({FINDING})
                SELECT {FINDING} FROM n JOIN findings ON id = 1 + i % {present}""",
            [findings - present],
        )
        database.execute(
            "INSERT INTO signatures SELECT 'copy ' || id, id FROM findings WHERE id > ?", [present]
        )
        (shift,) = database.execute("SELECT max(id) FROM programs").fetchone()
        database.execute(
            "INSERT INTO programs SELECT findings.id + ?, json FROM findings "
            "JOIN programs ON programs.id = program_id",
            [shift],
        )
        database.execute("UPDATE findings SET program_id = id + ?", [shift])
        database.execute(
            "UPDATE findings SET repro = substr(repro || repro, 1, ?), exhibit = ?",
            (REPRO_BYTES, exhibit()),
        )
        database.execute(
            f"""{COUNTING} INSERT INTO hits (campaign_id, program_index, severity, symptom, traits,
                                             ops, state, finding_id, filed_by)
                SELECT 1, 1000 + i, 'high', 'result high', 'bitcast view write', 5, 'filed',
                       1 + i % {findings}, 'pattern' FROM n""",
            [hits],
        )

"""Times the commands that read a database, after a usual night and after ten times as many hits."""

from __future__ import annotations

import shutil
import sqlite3
import subprocess
import time
from argparse import Namespace
from contextlib import closing
from pathlib import Path
from statistics import median
from typing import Any

from .runs import ROOT, VIEWFUZZ

USUAL_HITS = 100_000
FINDINGS = 200
REPEATS = 5

FINDING = """campaign_id, program_id, kind, severity, stage, title, detail, symptom, traits,
             traceback, repro, ops, exhibit"""
COUNTING = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?)"


def make_database(path: Path, hits: int) -> None:
    """Repeats a finding of the tests' database, and spreads filed hits over the copies."""
    shutil.copyfile(ROOT / "tests/fixtures/store_v4.db", path)
    subprocess.run([VIEWFUZZ, "list", "--db", path], check=True, stdout=subprocess.DEVNULL)
    with closing(sqlite3.connect(path)) as database, database:
        database.execute(
            f"""{COUNTING} INSERT INTO findings ({FINDING})
                SELECT {FINDING} FROM n, findings WHERE id = 1""",
            [FINDINGS],
        )
        database.execute(
            f"""{COUNTING} INSERT INTO hits (campaign_id, program_index, severity, symptom, traits,
                                             ops, state, finding_id, filed_by)
                SELECT 1, 1000 + i, 'high', 'result high', 'bitcast view write', 5, 'filed',
                       1 + i % {FINDINGS}, 'pattern' FROM n""",
            [hits],
        )


def seconds_of(*words: str | Path) -> float:
    def once() -> float:
        start = time.monotonic()
        subprocess.run([VIEWFUZZ, *words], check=True, capture_output=True)
        return time.monotonic() - start

    return median(once() for _ in range(REPEATS))


def history(options: Namespace) -> dict[str, Any]:
    """Seconds for `list` and for an HTML report, with 100,000 hits and with a million."""
    databases = [options.output / f"hits-{times}.db" for times in (1, 10)]
    for database, times in zip(databases, (1, 10)):
        make_database(database, times * USUAL_HITS)
    seconds = {
        words[0]: [seconds_of(*words, "--db", database) for database in databases]
        for words in (["list"], ["report", "--format", "html"])
    }
    return {
        "seconds": seconds,
        "ratios": {name: large / usual for name, (usual, large) in seconds.items()},
        "megabytes": [database.stat().st_size >> 20 for database in databases],
    }

"""What must hold of a database and of the machine, whatever was done to a campaign."""

import argparse
import json
import os
import sqlite3
import subprocess
import time
from contextlib import closing, suppress
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
VIEWFUZZ = os.environ.get("VIEWFUZZ", str(ROOT / "build/viewfuzz"))
MARK = "VIEWFUZZ_SOAK"


def processes_marked(mark):
    """The command line of each live process that inherited this value of MARK."""
    found = {}
    for pid in filter(str.isdigit, os.listdir("/proc")):
        with suppress(OSError):
            if f"{MARK}={mark}\0".encode() in Path(f"/proc/{pid}/environ").read_bytes():
                found[int(pid)] = Path(f"/proc/{pid}/cmdline").read_text(errors="replace")
    return found


def assert_none_is_left(mark, seconds=3):
    deadline = time.monotonic() + seconds
    while processes_marked(mark) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not processes_marked(mark), processes_marked(mark)


def checked_findings(database, flags):
    """The findings, once the database has proved whole and each of their scripts works."""
    with closing(sqlite3.connect(database)) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert not connection.execute("PRAGMA foreign_key_check").fetchall()
        counts = "SELECT (SELECT count(*) FROM hits) = (SELECT total(hits) FROM tallies)"
        assert connection.execute(counts).fetchone() == (1,)
    findings = json.loads(subprocess.check_output([VIEWFUZZ, "list", "--json", "--db", database]))
    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("--python", default="")
    python = parser.parse_known_args(flags)[0].python
    subprocess.run([ROOT / "scripts/verify-repros", database, python], check=True, stdout=2)
    return findings

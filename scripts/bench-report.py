#!/usr/bin/env python3
"""Times how long Chromium takes to open an HTML report of many findings.

The time runs from the start of a new browser to its exit after a screenshot, so it is more than a
reader waits. The same is timed for an empty page, which is the browser's own share.
"""

import argparse
import json
import os
import shutil
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VIEWFUZZ = os.environ.get("VIEWFUZZ", str(ROOT / "build/viewfuzz"))
REPRO_BYTES = 6000
CODE_BYTES = 5000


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


def make_database(path: Path, findings: int) -> None:
    """Repeats the findings of the tests' database, each with a script and code of a usual size."""
    shutil.copyfile(ROOT / "tests/fixtures/store_v1.db", path)
    subprocess.run([VIEWFUZZ, "list", "--db", path], check=True, stdout=subprocess.DEVNULL)
    columns = (
        "campaign_id, program_id, kind, severity, stage, title, detail, symptom, traits, "
        "traceback, repro, ops"
    )
    with closing(sqlite3.connect(path)) as database, database:
        (present,) = database.execute("SELECT count(*) FROM findings").fetchone()
        database.executemany(
            f"INSERT INTO findings ({columns}) SELECT {columns} FROM findings WHERE id = ?",
            [(1 + i % present,) for i in range(present, findings)],
        )
        database.execute(
            "UPDATE findings SET repro = substr(repro || repro, 1, ?), exhibit = ?",
            (REPRO_BYTES, exhibit()),
        )


def seconds_to_open(browser: str, page: Path) -> float:
    with tempfile.TemporaryDirectory() as profile:
        command = [
            browser,
            "--headless",
            "--disable-gpu",
            "--disable-background-networking",
            "--no-proxy-server",
            "--host-resolver-rules=MAP * ~NOTFOUND",
            "--window-size=1440,900",
            f"--user-data-dir={profile}",
            f"--screenshot={profile}/page.png",
            *(["--no-sandbox"] if os.geteuid() == 0 else []),
            page.as_uri(),
        ]
        start = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--findings", type=int, default=1000)
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    browser = shutil.which("chromium") or shutil.which("google-chrome")
    if not browser:
        sys.exit("Neither chromium nor google-chrome is installed.")

    with tempfile.TemporaryDirectory() as folder:
        database, report, empty = (Path(folder, name) for name in ("r.db", "r.html", "e.html"))
        make_database(database, options.findings)
        empty.write_text("<!doctype html>")
        start = time.perf_counter()
        subprocess.run([VIEWFUZZ, "report", "--db", database, "-o", report], check=True)
        print(f"writing {report.stat().st_size / 1e6:.1f} MB: {time.perf_counter() - start:.2f} s")
        for name, page in (("an empty page", empty), ("the report", report)):
            times = [seconds_to_open(browser, page) for _ in range(options.runs)]
            print(
                f"starting a browser and drawing {name}: median {statistics.median(times):.2f} s, "
                f"slowest {max(times):.2f} s"
            )


if __name__ == "__main__":
    main()

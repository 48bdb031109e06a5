"""Times the reading of a large database: by the commands, and as a report in a browser."""

from __future__ import annotations

import os
import shutil
import subprocess
import tempfile
import time
from argparse import Namespace
from pathlib import Path
from statistics import median
from typing import Any

from .databases import make_database
from .runs import VIEWFUZZ

USUAL_HITS = 100_000
USUAL_FINDINGS = 200
MANY_FINDINGS = 1000
REPEATS = 5


def seconds_of(*command: str | Path) -> float:
    start = time.monotonic()
    subprocess.run(command, check=True, capture_output=True)
    return time.monotonic() - start


def history(options: Namespace) -> dict[str, Any]:
    """Seconds for `list` and for an HTML report, with 100,000 hits and with a million."""
    databases = [options.output / f"hits-{times}.db" for times in (1, 10)]
    for database, times in zip(databases, (1, 10)):
        make_database(database, USUAL_FINDINGS, times * USUAL_HITS)
    seconds = {
        words[0]: [
            median(seconds_of(VIEWFUZZ, *words, "--db", database) for _ in range(REPEATS))
            for database in databases
        ]
        for words in (["list"], ["report", "--format", "html"])
    }
    return {
        "seconds": seconds,
        "ratios": {name: large / usual for name, (usual, large) in seconds.items()},
        "megabytes": [database.stat().st_size >> 20 for database in databases],
    }


def merging(options: Namespace) -> dict[str, Any]:
    """Seconds to merge 1,000 findings and 10,000: into a new database, and then into it again."""
    seconds: dict[str, list[float]] = {"new": [], "again": []}
    for findings in (MANY_FINDINGS, 10 * MANY_FINDINGS):
        source, target = (options.output / f"{name}-{findings}.db" for name in ("shard", "merged"))
        make_database(source, findings, findings)
        for times in seconds.values():
            times.append(seconds_of(VIEWFUZZ, "merge", source, "--db", target))
    return {
        "seconds": seconds,
        "ratios": {name: large / usual for name, (usual, large) in seconds.items()},
    }


def seconds_to_open(chromium: str, page: Path) -> float:
    """From the start of a new browser to its exit after a screenshot."""
    with tempfile.TemporaryDirectory() as profile:
        return seconds_of(
            chromium,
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
        )


def browser(options: Namespace) -> dict[str, Any]:
    """Seconds to draw a report of many findings, and an empty page: the browser's own share."""
    chromium = shutil.which("chromium") or shutil.which("google-chrome")
    if not chromium:
        return {"skipped": "it needs chromium or google-chrome"}
    database = options.output / "many-findings.db"
    pages = {name: options.output / f"{name}.html" for name in ("empty", "report")}
    make_database(database, MANY_FINDINGS, MANY_FINDINGS)
    pages["empty"].write_text("<!doctype html>")
    subprocess.run([VIEWFUZZ, "report", "--db", database, "-o", pages["report"]], check=True)
    return {
        "seconds": {
            name: median(seconds_to_open(chromium, page) for _ in range(REPEATS))
            for name, page in pages.items()
        },
        "megabytes": pages["report"].stat().st_size >> 20,
    }

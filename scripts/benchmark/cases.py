"""Runs `check` on the test set, and holds its verdicts to the labels."""

from __future__ import annotations

import csv
import json
import subprocess
from argparse import Namespace
from pathlib import Path

from .runs import ROOT, VIEWFUZZ, Figures, facts_of, target_flags

CASES = ROOT / "tests/cases"


def cases(options: Namespace) -> Figures:
    release = facts_of(options.python, options.device)["torch"].partition("+")[0]
    column = release if options.device == "cpu" else release.rpartition(".")[0] + "-cuda"
    with open(CASES / "expected.tsv", newline="") as table:
        rows = {row["case"]: row for row in csv.DictReader(table, delimiter="\t")}
    command = [VIEWFUZZ, "check", "--json", "--no-diagnosis", "--jobs", str(options.jobs)]
    files = [str(CASES / f"{name}.py") for name in rows]
    done = subprocess.run(command + target_flags(options) + files, capture_output=True, text=True)
    if not done.stdout:
        raise RuntimeError(done.stderr.strip())
    (options.output / "cases.json").write_text(done.stdout)
    verdicts = {Path(entry["file"]).stem: entry for entry in json.loads(done.stdout)}

    def named(verdict: str) -> set[str]:
        return {name for name, entry in verdicts.items() if entry["verdict"] == verdict}

    bugs = {name for name, row in rows.items() if row["class"] == "bug"}
    legal = set(rows) - bugs
    figures = {
        "bugs_that_diverge": len(bugs & named("diverge")),
        "bugs_that_are_inconclusive": sorted(bugs & named("inconclusive")),
        "legal": len(legal),
        "legal_but_reported": sorted(
            name for name in legal & named("diverge") if verdicts[name]["severity"] != "low"
        ),
    }
    if column not in next(iter(rows.values())):
        return {**figures, "note": f"the labels do not say which bugs are live on {column}"}
    live = {name for name in bugs if rows[name][column] not in ("ok", "-")}
    return {**figures, "live": len(live), "live_but_missed": sorted(live - named("diverge"))}

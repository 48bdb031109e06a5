"""How many of the ops, lowerings and attention patterns of Inductor a campaign reaches."""

from __future__ import annotations

import json
import sqlite3
import subprocess
from argparse import Namespace
from contextlib import closing
from pathlib import Path

from .runs import FROM_SCRATCH, ROOT, SEARCH_ONLY, Figures, run_campaign, target_flags

# An op that torch takes apart at once, such as conv2d, shows only in what programs call.
SEEN = "SELECT feature FROM coverage UNION SELECT 'aten::' || op FROM tested"


def seen_in(database: Path) -> set[int | str]:
    with closing(sqlite3.connect(f"{database.resolve().as_uri()}?mode=ro", uri=True)) as connection:
        return {one for (one,) in connection.execute(SEEN)}


def reach(options: Namespace) -> Figures:
    command = [options.python, "-m", "scripts.benchmark.compiler_parts"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise RuntimeError(done.stderr.strip()[-2000:])
    databases = options.count or [options.output / "reach.db"]
    if not options.count:
        flags = ["--seed", str(options.seeds[0]), "--jobs", str(options.jobs), *SEARCH_ONLY]
        flags += [*target_flags(options), "--time", options.time]
        run_campaign(databases[0], [FROM_SCRATCH, *flags], float("inf"))
    seen = {one for database in databases for one in seen_in(database)}
    figures = {}
    for kind, parts in json.loads(done.stdout).items():
        missed = [name for name, features in parts.items() if seen.isdisjoint([name, *features])]
        figures[kind] = {"reached": len(parts) - len(missed), "of": len(parts), "missed": missed}
    return figures

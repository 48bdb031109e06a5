"""Puts one fault at a time into a copy of torch, and sees whether the gate turns red."""

from __future__ import annotations

import json
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from argparse import Namespace
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from statistics import median

from .dynamo_slips import DYNAMO_SLIPS
from .hand_slips import HAND_SLIPS, PREAMBLE, Slip
from .held_out_dynamo_slips import HELD_OUT_DYNAMO_SLIPS
from .held_out_model_slips import HELD_OUT_MODEL_SLIPS
from .held_out_slips import HELD_OUT_SLIPS
from .mechanical_slips import mechanical_slips
from .model_slips import MODEL_SLIPS
from .planting import Planted, plant, run_uncached, torch_of
from .processes import process_tree
from .runs import VIEWFUZZ, Figures, ask

GROUPS = {
    "tuned": HAND_SLIPS,
    "held-out": HELD_OUT_SLIPS,
    "models": MODEL_SLIPS,
    "dynamo": DYNAMO_SLIPS,
    "fresh-models": HELD_OUT_MODEL_SLIPS,
    "fresh-dynamo": HELD_OUT_DYNAMO_SLIPS,
}

RED = """SELECT count(*), 0 FROM comparisons JOIN findings ON id = finding_id
         WHERE is_regression AND severity != 'low'"""

# Leaves two of the slip's hits waiting, in a database that knows nothing else.
FORGET_THE_BASELINE = """
    DELETE FROM hits WHERE id NOT IN (
      SELECT id FROM hits WHERE baseline IN ('passes', 'fails differently') AND program_id
        AND state != 'unconfirmed' AND severity != 'low'
      ORDER BY baseline != 'passes', id LIMIT 2);
    UPDATE hits SET state = 'waiting', finding_id = NULL, claimed_by = NULL, claimed_at = NULL,
      filed_by = NULL, audit = NULL, screened = 0, baseline = '', changed_function = '';
    DELETE FROM comparisons; DELETE FROM trials; DELETE FROM signatures; DELETE FROM marks;
    DELETE FROM findings;"""
FILED = """SELECT count(*), count(*) FILTER (WHERE status = 'known')
           FROM hits JOIN findings ON findings.id = finding_id WHERE hits.campaign_id = 1"""


def fails_plainly(python: str, device: str, slip: Slip) -> bool:
    return run_uncached(python, device, "plain_comparison", slip.programs).returncode != 0


def is_shown(options: Namespace, slip: Slip, flags: list[str], folder: Path) -> bool:
    """Either a plain comparison or `check` sees it, and only with the slip."""
    if fails_plainly(str(folder / "python"), options.device, slip) and not fails_plainly(
        options.python, options.device, slip
    ):
        return True
    script = folder / "shows.py"
    script.write_text(PREAMBLE + slip.programs + "\n")
    done = subprocess.run([VIEWFUZZ, "check", script, *flags], capture_output=True, text=True)
    (folder / "shows.log").write_text(done.stderr)
    entries = json.loads(done.stdout or "[]")
    return any(entry["regression"] and entry["severity"] != "low" for entry in entries)


def fuzz_until_red(
    options: Namespace, flags: list[str], folder: Path, binary: str = VIEWFUZZ
) -> Figures:
    database, spent, is_red = folder / "slip.db", 0.0, False
    command = [binary, "fuzz", *flags, "--time", "100h", "--db", str(database)]
    with open(folder / "fuzz.log", "w") as log, open(folder / "fuzz.json", "w+") as out:
        fuzzer = subprocess.Popen(
            [*command, "--seed", str(options.seeds[0])], stdout=out, stderr=log
        )
        try:
            while not is_red and spent < options.slip_seconds and fuzzer.poll() is None:
                time.sleep(1)
                tree = process_tree(fuzzer.pid)
                spent = max(spent, tree.cpu_seconds() if tree else 0)
                is_red = ask(database, RED)[0] > 0
        finally:
            fuzzer.send_signal(signal.SIGINT)
            fuzzer.wait()
        out.seek(0)
        result = json.loads(out.read() or "{}")
    is_reached = result.get("changed_lines_reached", 0) > 0
    missed = "data do not reveal it" if is_reached else "its line is never reached"
    return {
        "outcome": "caught" if is_red else missed,
        "cpu_seconds": round(spent),
        "programs": result.get("programs", 0),
    }


def file_without_baseline(planted: Planted, folder: Path) -> Figures:
    """Whether a run with no baseline takes the slip's hits for known bugs."""
    database = folder / "alone.db"
    with closing(sqlite3.connect(folder / "slip.db")) as connection:
        connection.execute("VACUUM INTO ?", [str(database)])
    with closing(sqlite3.connect(database)) as connection:
        connection.executescript(FORGET_THE_BASELINE)
    # A campaign has at least one program of its own, whose hits are not counted.
    flags = ["--programs", "1", "--ops", "neg,abs", "--dtypes", "float32", "--profile", "forward"]
    flags += ["--seed", "1", "--no-feedback", "--triage-share", "100", "--jobs", "1"]
    with open(folder / "alone.log", "w") as log:
        command = [VIEWFUZZ, "fuzz", *planted.target, *flags, "--db", str(database)]
        subprocess.run(command, stdout=log, stderr=log, check=False)
    filed, swallowed = ask(database, FILED)
    return {"filed_without_baseline": filed, "swallowed_without_baseline": swallowed}


def try_slip(options: Namespace, torch: Path, name: str, slip: Slip) -> Figures | None:
    """None for one that does not count: this torch has no place for it, or no program shows it."""
    folder = options.output / "slips" / re.sub(r"\W+", "-", name)
    if slip.device not in ("", options.device):
        return None
    if not (planted := plant(options, torch, [slip], folder)):
        return None
    flags = [*planted.target, *planted.baseline, "--jobs", "1", "--json"]
    try:
        # Most mechanical ones change nothing, and checking is quicker than fuzzing.
        is_mechanical = slip.anchor.isdigit()
        if is_mechanical and not is_shown(options, slip, flags, folder):
            return None
        result = fuzz_until_red(options, flags, folder)
        if result["outcome"] == "caught":
            result |= file_without_baseline(planted, folder)
        elif not is_mechanical and not is_shown(options, slip, flags, folder):
            print(f"{name}: not counted, since its program does not show it", file=sys.stderr)
            return None
    finally:
        shutil.rmtree(folder / "site")
    print(f"{name}: {result}", file=sys.stderr, flush=True)
    return {"name": name, "area": slip.area, **result}


def summary(results: list[Figures]) -> Figures:
    caught = [result for result in results if result["outcome"] == "caught"]
    return {
        "slips": len(results),
        "caught": len(caught),
        "median_cpu_seconds": median(one["cpu_seconds"] for one in caught) if caught else None,
        "swallowed": sum(one["swallowed_without_baseline"] > 0 for one in caught),
        "never_filed": sum(one["filed_without_baseline"] == 0 for one in caught),
        "each": results,
    }


def chosen_from(options: Namespace, group: str) -> list[tuple[str, Slip]]:
    return [
        (name, slip)
        for name, slip in GROUPS[group].items()
        if re.search(options.slips, f"{group} {name} {slip.area}")
        and slip.device in ("", options.device)
    ]


def unaimed(options: Namespace) -> Figures:
    """CPU time to catch a slip by the seed's programs alone, against another build of viewfuzz."""
    if not options.older:
        return {"skipped": "it needs --older"}
    torch = torch_of(options.python)
    binaries = {"viewfuzz": VIEWFUZZ, "older": options.older}

    def try_one(name: str, slip: Slip, side: str) -> Figures | None:
        folder = options.output / "unaimed" / re.sub(r"\W+", "-", f"{name} {side}")
        if not (planted := plant(options, torch, [slip], folder)):
            return None
        flags = [*planted.target, *planted.baseline, "--no-feedback", "--jobs", "1", "--json"]
        result = fuzz_until_red(options, flags, folder, binaries[side])
        shutil.rmtree(folder / "site")
        print(f"{name}, {side}: {result}", file=sys.stderr, flush=True)
        return {"name": name, "side": side, **result}

    chosen = [one for group in GROUPS for one in chosen_from(options, group)]
    with ThreadPoolExecutor(options.jobs) as pool:
        runs = [pool.submit(try_one, *one, side) for one in chosen for side in binaries]
    results = list(filter(None, (run.result() for run in runs)))
    # A slip that is missed counts with the time that it was given.
    medians = {
        side: median(one["cpu_seconds"] for one in results if one["side"] == side)
        for side in binaries
    }
    ratio = medians["viewfuzz"] / medians["older"]
    return {"median_cpu_seconds": medians, "ratio": ratio, "each": results}


def slips(options: Namespace) -> Figures:
    torch = torch_of(options.python)

    def try_chosen(group: str) -> Iterator[Figures | None]:
        return pool.map(lambda one: try_slip(options, torch, *one), chosen_from(options, group))

    mechanical: list[Figures] = []
    candidates = mechanical_slips(options, torch)
    lock = threading.Lock()

    def try_mechanical() -> None:
        while len(mechanical) < options.mechanical:
            with lock:
                candidate = next(candidates, None)
            if candidate is None:
                return
            if result := try_slip(options, torch, *candidate):
                mechanical.append(result)

    with ThreadPoolExecutor(options.jobs) as pool:
        by_hand = {group: try_chosen(group) for group in GROUPS}
        # Those that have begun are all counted, or the slow ones would be left out.
        for worker in [pool.submit(try_mechanical) for _ in range(options.jobs)]:
            worker.result()
    results = {group: list(filter(None, tried)) for group, tried in by_hand.items()}
    return {group: summary(each) for group, each in {**results, "mechanical": mechanical}.items()}

"""Puts one fault at a time into a copy of torch, and sees whether the gate turns red."""

from __future__ import annotations

import difflib
import json
import re
import shlex
import shutil
import signal
import subprocess
import sys
import time
from argparse import Namespace
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path
from statistics import median

from .hand_slips import HAND_SLIPS, PREAMBLE, Slip
from .mechanical_slips import mechanical_slips
from .processes import process_tree
from .runs import VIEWFUZZ, Figures, ask

RED = """SELECT count(*), 0 FROM comparisons JOIN findings ON id = finding_id
         WHERE is_regression AND severity != 'low'"""
LOCATE = "import importlib.util; print(importlib.util.find_spec('torch').origin)"


def edited(text: str, slip: Slip) -> str | None:
    """None if this torch has no such line."""
    if slip.anchor.isdigit():
        start = sum(len(line) + 1 for line in text.split("\n")[: int(slip.anchor) - 1])
    else:
        start = text.find(slip.anchor)
    at = text.find(slip.old, start) if start >= 0 else -1
    return None if at < 0 else text[:at] + slip.new + text[at + len(slip.old) :]


def plant(options: Namespace, torch: Path, slip: Slip, folder: Path) -> list[str] | None:
    """Gives the flags that test a torch with the slip against itself without."""
    before = (torch / slip.file).read_text() if (torch / slip.file).exists() else ""
    if slip.device not in ("", options.device) or not (after := edited(before, slip)):
        return None
    (folder / "site").mkdir(parents=True)
    subprocess.run(["cp", "-rs", torch, folder / "site/torch"], check=True)
    (folder / "site/torch" / slip.file).unlink()
    (folder / "site/torch" / slip.file).write_text(after)
    sides = [text.splitlines(keepends=True) for text in (before, after)]
    names = f"a/torch/{slip.file}", f"b/torch/{slip.file}"
    (folder / "slip.patch").write_text("".join(difflib.unified_diff(sides[0], sides[1], *names)))
    python = folder / "python"
    site, real = shlex.quote(str(folder / "site")), shlex.quote(options.python)
    python.write_text(
        f'#!/bin/sh\nPYTHONPATH={site}${{PYTHONPATH:+:$PYTHONPATH}} exec {real} "$@"\n'
    )
    python.chmod(0o755)
    patch = ["--baseline-patch", str(folder / "slip.patch")]
    return ["--python", str(python), *patch, "--device", options.device, "--jobs", "1", "--json"]


def is_shown(slip: Slip, flags: list[str], folder: Path) -> bool:
    script = folder / "shows.py"
    script.write_text(PREAMBLE + slip.programs + "\n")
    done = subprocess.run([VIEWFUZZ, "check", script, *flags], capture_output=True, text=True)
    (folder / "shows.log").write_text(done.stderr)
    entries = json.loads(done.stdout or "[]")
    return any(entry["regression"] and entry["severity"] != "low" for entry in entries)


def fuzz_until_red(options: Namespace, flags: list[str], folder: Path) -> Figures:
    database, spent, is_red = folder / "slip.db", 0.0, False
    command = [VIEWFUZZ, "fuzz", *flags, "--time", "100h", "--db", str(database)]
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


def try_slip(options: Namespace, torch: Path, name: str, slip: Slip) -> Figures | None:
    """None for one that does not count: this torch has no place for it, or no program shows it."""
    folder = options.output / "slips" / re.sub(r"\W+", "-", name)
    if not (flags := plant(options, torch, slip, folder)):
        return None
    try:
        # Most mechanical ones change nothing, and checking is quicker than fuzzing.
        is_by_hand = name in HAND_SLIPS
        if not is_by_hand and not is_shown(slip, flags, folder):
            return None
        result = fuzz_until_red(options, flags, folder)
        if is_by_hand and result["outcome"] != "caught" and not is_shown(slip, flags, folder):
            print(f"{name}: not counted, since its program does not show it", file=sys.stderr)
            return None
    finally:
        shutil.rmtree(folder / "site")
    print(f"{name}: {result}", file=sys.stderr, flush=True)
    return {"name": name, "area": slip.area, **result}


def summary(results: list[Figures]) -> Figures:
    times = [result["cpu_seconds"] for result in results if result["outcome"] == "caught"]
    return {
        "slips": len(results),
        "caught": len(times),
        "median_cpu_seconds": median(times) if times else None,
        "each": results,
    }


def slips(options: Namespace) -> Figures:
    origin = subprocess.run([options.python, "-c", LOCATE], capture_output=True, text=True).stdout
    if not origin:
        raise RuntimeError(f"{options.python} has no torch")
    torch = Path(origin.strip()).parent
    with ThreadPoolExecutor(options.jobs) as pool:

        def try_all(named: list[tuple[str, Slip]]) -> list[Figures]:
            return list(filter(None, pool.map(lambda one: try_slip(options, torch, *one), named)))

        chosen = [
            one for one in HAND_SLIPS.items() if re.search(options.slips, f"{one[0]} {one[1].area}")
        ]
        by_hand = try_all(chosen)
        mechanical: list[Figures] = []
        candidates = mechanical_slips(options, torch)
        while (wanted := options.mechanical - len(mechanical)) > 0:
            if not (batch := list(islice(candidates, max(wanted, options.jobs)))):
                break
            mechanical += try_all(batch)
    return {"by_hand": summary(by_hand), "mechanical": summary(mechanical)}

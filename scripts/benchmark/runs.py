"""Runs viewfuzz or a peer for a while, and watches it from outside."""

from __future__ import annotations

import json
import os
import signal
import sqlite3
import subprocess
import time
from argparse import Namespace
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from statistics import linear_regression
from typing import Any

from .processes import process_tree

Figures = dict[str, Any]

ROOT = Path(__file__).resolve().parents[2]
VIEWFUZZ = os.environ.get("VIEWFUZZ", str(ROOT / "build/viewfuzz"))
FROM_SCRATCH = "--from-scratch"
SEARCH_ONLY = ["--triage-share", "0"]
SECONDS_BETWEEN_SAMPLES = 0.5
SAMPLES_BETWEEN_WEIGHINGS = 10

# The kinds of feature that are branches of AOTAutograd and of Inductor; see src/ir/feature.h.
PROGRESS = """SELECT ops, (SELECT count(*) FROM coverage WHERE feature >> 32 IN (5, 7))
              FROM campaigns ORDER BY id DESC LIMIT 1"""


@dataclass
class Sample:
    seconds: float
    cpu_seconds: float
    own_seconds: float  # of viewfuzz's own processes: generation, reference, oracles and store
    ops: int
    branches: int


@dataclass
class Campaign:
    samples: list[Sample]  # one each time that more programs had been judged
    lane_megabytes: list[tuple[float, float]]  # the time, and the largest lane with its compilers
    result: dict[str, Any]  # of `fuzz --json`

    def rate(self, amount: str, per: str) -> float:
        """A slope, without start-up and the first quarter of the run, in which caches fill."""
        samples = self.samples[len(self.samples) // 4 :]
        xs, ys = ([getattr(one, name) for one in samples] for name in (per, amount))
        return linear_regression(xs, ys).slope


def target_flags(options: Namespace) -> list[str]:
    return ["--python", options.python, "--device", options.device]


def ask(database: Path, query: str) -> tuple[int, int]:
    """Two numbers from a database that is in use."""
    try:
        with closing(sqlite3.connect(f"{database.as_uri()}?mode=ro", uri=True)) as connection:
            return connection.execute(query).fetchone() or (0, 0)
    except sqlite3.Error:
        return 0, 0  # it is not there yet


def run_campaign(
    database: Path, flags: list[str], cpu_seconds: float, from_start: bool = False
) -> Campaign:
    """Stops it `cpu_seconds` after its first verdict, or after its start."""
    command = [VIEWFUZZ, "fuzz", "--json", "--time", "100h", "--db", str(database)]
    campaign = Campaign([], [], {})
    start = time.monotonic()
    with (
        open(database.with_suffix(".log"), "w") as log,
        open(database.with_suffix(".json"), "w+") as out,
    ):
        fuzzer = subprocess.Popen(command + flags, stdout=out, stderr=log)
        try:
            for round_number in range(2**62):
                time.sleep(SECONDS_BETWEEN_SAMPLES)
                ops, branches = ask(database, PROGRESS)
                tree = process_tree(fuzzer.pid)
                if fuzzer.poll() is not None or not tree:
                    break
                now, spent, samples = time.monotonic() - start, tree.cpu_seconds(), campaign.samples
                ours = [one for one in tree.family() if one.name == tree.name]
                if ops > (samples[-1].ops if samples else 0):
                    own = sum(one.own_seconds for one in ours)
                    samples.append(Sample(now, spent, own, ops, branches))
                if samples and len(ours) > 1 and round_number % SAMPLES_BETWEEN_WEIGHINGS == 0:
                    campaign.lane_megabytes.append(
                        (now, max(lane.megabytes() for lane in ours[1:]))
                    )
                if samples and spent - (0 if from_start else samples[0].cpu_seconds) >= cpu_seconds:
                    break
        finally:
            fuzzer.send_signal(signal.SIGINT)
            fuzzer.wait()
        if fuzzer.returncode > 1 or len(campaign.samples) < 2:
            raise RuntimeError(f"a campaign failed or was too short; see {log.name}")
        out.seek(0)
        campaign.result = json.load(out)
    return campaign


def facts_of(python: str, device: str) -> Figures:
    command = [VIEWFUZZ, "doctor", "--json", "--python", python, "--device", device]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise RuntimeError(done.stderr.strip())
    return dict(json.loads(done.stdout))


def compiler_of(python: str, device: str) -> str:
    """What must be the same for two Pythons to be compared."""
    facts = facts_of(python, device)
    return f"torch {facts['torch']} with vector instructions: {facts['vector_isa'] or 'none'}"


def run_peer(python: str, module: str, flags: list[str], folder: Path) -> list[dict[str, Any]]:
    """The lines that peer.measure() printed. A loop that crashes ends early."""
    variables = {"TORCHINDUCTOR_COMPILE_THREADS": "1", "OMP_NUM_THREADS": "1"}
    done = subprocess.run(
        [python, "-m", f"scripts.benchmark.{module}", *flags, "--cache", str(folder)],
        cwd=ROOT,
        env={**os.environ, **variables},
        capture_output=True,
        text=True,
        check=False,
    )
    lines = [json.loads(line) for line in done.stdout.splitlines() if line.startswith('{"ops"')]
    if not lines and done.returncode != 0:
        raise RuntimeError(f"{module} fails in {python}:\n{done.stderr[-2000:]}")
    return lines


def peer_rate(lines: list[dict[str, Any]]) -> float:
    """Ops for each CPU-second, without the first quarter, as for a campaign."""
    first = len(lines) // 4
    seconds = lines[-1]["cpu_seconds"] - lines[first]["cpu_seconds"]
    return float(sum(line["ops"] for line in lines[first + 1 :]) / seconds)

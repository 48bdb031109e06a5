"""One campaign on every core, against shards that share those cores and are merged."""

from __future__ import annotations

import json
import subprocess
import time
from argparse import Namespace
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import mean
from typing import Any

from .runs import (
    SEARCH_ONLY,
    SECONDS_BETWEEN_SAMPLES,
    VIEWFUZZ,
    Figures,
    ask,
    compiler_of,
    target_flags,
)

# Whether a running campaign has judged a program yet, and how many lanes are at work on a hit.
ACTIVITY = """SELECT (SELECT count(*) FROM campaigns WHERE finished_at IS NULL AND ops > 0),
                     (SELECT count(DISTINCT claimed_by) FROM hits)"""


def merge(sources: list[Path], target: Path) -> None:
    command = [VIEWFUZZ, "merge", *map(str, sources), "--db", str(target)]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def findings_in(database: Path) -> int:
    command = [VIEWFUZZ, "list", "--json", "--db", str(database)]
    return len(json.loads(subprocess.check_output(command)))


def fuzz_shard(options: Namespace, databases: list[Path], number: int) -> Any:
    command = [VIEWFUZZ, "fuzz", "--from-scratch", "--json", "--time", options.time]
    command += [*target_flags(options), "--jobs", str(options.jobs // len(databases))]
    command += ["--seed", str(options.seeds[0] + number), "--db", str(databases[number])]
    command += ["--shard", f"{number + 1}/{len(databases)}"]
    command += [] if options.triage else SEARCH_ONLY
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode > 1:
        raise RuntimeError(f"a shard failed:\n{done.stderr[-2000:]}")
    return json.loads(done.stdout)


def run_side(options: Namespace, count: int) -> Figures:
    """Its rate, and where its time went."""
    databases = [options.output / f"shard-{number}-of-{count}.db" for number in range(count)]
    for database in databases if options.start_from else []:
        merge([options.start_from], database)
    start = time.monotonic()
    first_verdicts: dict[Path, float] = {}
    triaging: list[int] = []
    with ThreadPoolExecutor(count) as pool:
        runs = [pool.submit(fuzz_shard, options, databases, number) for number in range(count)]
        while not all(run.done() for run in runs):
            time.sleep(SECONDS_BETWEEN_SAMPLES)
            activity = {database: ask(database, ACTIVITY) for database in databases}
            triaging.append(sum(lanes for _, lanes in activity.values()))
            for database in (one for one, (has_judged, _) in activity.items() if has_judged):
                first_verdicts.setdefault(database, time.monotonic() - start)
    results = [run.result() for run in runs]
    fuzzed = time.monotonic()
    merged = options.output / "merged.db" if count > 1 else databases[0]
    if count > 1:
        merge(databases, merged)
    end = time.monotonic()
    inherited = findings_in(options.start_from) if options.start_from else 0
    return {
        "ops_per_second": sum(result["ops"] for result in results) / (end - start),
        "seconds_to_first_verdict": mean(first_verdicts.values() or [fuzzed - start]),
        "seconds_in_merge": end - fuzzed,
        "share_of_time_in_triage": mean(triaging) / options.jobs,
        "programs": sum(result["programs"] for result in results),
        "findings_reduced": sum(len(result["findings"]) for result in results),
        "findings_at_the_end": findings_in(merged) - inherited,
    }


def shards(options: Namespace) -> Figures:
    """Ops judged for each second, start-up included, by one campaign and by shards plus `merge`."""
    if options.jobs % 2 != 0:
        return {"skipped": "it needs an even number of --jobs"}
    count = 4 if options.jobs % 4 == 0 else 2
    # Otherwise the first side alone would read torch from the disk.
    compiler_of(options.python, options.device)
    single, sharded = run_side(options, 1), run_side(options, count)
    rates = single["ops_per_second"], sharded["ops_per_second"]
    return {
        "shards": count,
        "ops_per_second": rates,
        "ratio": rates[1] / rates[0],
        "findings": (single["findings_reduced"], sharded["findings_reduced"]),
        "findings_after_merge": sharded["findings_at_the_end"],
        "sides": (single, sharded),
    }

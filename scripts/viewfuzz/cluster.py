"""Fuzzes on all the CPUs and GPUs of a Ray cluster, and ends with one database.

In each round, every GPU and every node without one runs a shard from a copy of the database. The
shards are then merged, so the next round starts from all findings and the whole corpus. Other flags
go to `viewfuzz fuzz`, as in: --python /opt/nightly/bin/python --profile quant
"""

from __future__ import annotations

import argparse
import json
import math
import os
import random
import re
import signal
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

from . import shard
from .binary import binary_path

UNITS = {"": 1, "s": 1, "m": 60, "h": 3600}
SECONDS_TO_START = 60  # for a shard whose node is busy with other work
SECONDS_TO_HARVEST = 120
FRUITLESS_ROUNDS = 3  # in a row, after which the cluster is taken to be broken


class UserError(Exception):
    pass


@dataclass
class Place:
    node: str
    name: str
    cpus: int
    gpus: int


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def duration(text: str) -> float:
    match = re.fullmatch(r"(\d+(?:\.\d+)?)([smh]?)", text)
    if not match or float(match[1]) == 0:
        raise argparse.ArgumentTypeError(f"needs a time like 90s, 10m or 8h, not {text!r}")
    return float(match[1]) * UNITS[match[2]]


def parse_options() -> tuple[argparse.Namespace, list[str]]:
    parser = argparse.ArgumentParser(
        prog="viewfuzz-cluster",
        description=__doc__,
        epilog="example: viewfuzz-cluster --address auto --time 8h --db all.db",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("--address", help="of the Ray cluster, or `auto` (default: start a local one)")
    add("--db", type=Path, default=Path("viewfuzz.db"), help="the database (default: viewfuzz.db)")
    add("--time", type=duration, default="1h", help="of all rounds together (default: 1h)")
    add("--round", type=duration, default="20m", help="the longest round (default: 20m)")
    add("--seed", type=int, default=random.randrange(10**9), help="of the first shard")
    add("--json", action="store_true", help="print one JSON document")
    return parser.parse_known_args()


def viewfuzz(*words: str | Path) -> Any:
    done = subprocess.run(
        [binary_path(), *words, "--json"],
        capture_output=True,
        text=True,
        start_new_session=True,  # Ctrl-C must not cut a merge short
        check=False,
    )
    if done.returncode != 0:
        raise UserError(done.stderr.strip().removeprefix("viewfuzz: "))
    return json.loads(done.stdout)


def places_in(nodes: list[dict[str, Any]]) -> list[Place]:
    places = []
    for node in filter(lambda node: node["Alive"], nodes):
        cpus, gpus = (int(node["Resources"].get(kind, 0)) for kind in ("CPU", "GPU"))
        count = min(max(gpus, 1), cpus)
        name = f"{node['NodeManagerHostname']} ({node['NodeID'][:6]})"
        places += [Place(node["NodeID"], name, cpus // count, min(gpus, 1)) for _ in range(count)]
    return places


class Cluster:
    def __init__(self, ray: Any, options: argparse.Namespace, flags: list[str]) -> None:
        self.ray, self.database, self.flags = ray, options.db, flags
        self.next_seed = options.seed
        self.stopping = threading.Event()
        self.totals = {"rounds": 0, "shards": 0, "shards_lost": 0, "programs": 0, "ops": 0}
        self.problem = ""  # of the last shard that had one
        self.unjudged = 0

    def shares_of(self, places: list[Place]) -> list[str]:
        """A hit is reduced only on its own kind of device, so each kind shares out its own."""
        is_one_kind = any(flag.startswith("--device") for flag in self.flags)
        kinds = [is_one_kind or place.gpus > 0 for place in places]
        return [f"{kinds[: i + 1].count(kind)}/{kinds.count(kind)}" for i, kind in enumerate(kinds)]

    def start(self, place: Place, share: str, seconds: float, database: Any) -> Any:
        from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

        flags = [
            "--device",
            "cuda" if place.gpus else "cpu",
            "--jobs",
            str(place.cpus),
            *self.flags,
        ]
        flags += ["--seed", str(self.next_seed), "--shard", share, "--time", f"{seconds:.0f}s"]
        self.next_seed += 1
        actor = self.ray.remote(shard.Shard).options(
            num_cpus=place.cpus,
            num_gpus=place.gpus,
            scheduling_strategy=NodeAffinitySchedulingStrategy(place.node, soft=False),
        )
        return actor.remote(str(binary_path()), os.getcwd(), flags, database)

    def wait_for(self, actors: list[Any], deadline: float) -> None:
        asked = [(actor, actor.is_running.remote()) for actor in actors]
        while asked and time.monotonic() < deadline and not self.stopping.wait(0.5):
            asked = [pair for actor, answer in asked if (pair := self.ask_again(actor, answer))]

    def ask_again(self, actor: Any, answer: Any) -> tuple[Any, Any] | None:
        try:
            return (actor, actor.is_running.remote()) if self.ray.get(answer, timeout=0) else None
        except self.ray.exceptions.GetTimeoutError:
            return actor, answer
        except self.ray.exceptions.RayError:
            return None

    def take(self, place: Place, answer: Any, deadline: float, folder: str) -> bool:
        """Merges a shard. Returns whether it judged anything."""
        self.totals["shards"] += 1
        try:
            harvest = self.ray.get(answer, timeout=max(0, deadline - time.monotonic()))
            if harvest.database:
                copy = Path(folder, "shard.db")
                copy.write_bytes(harvest.database)
                viewfuzz("merge", copy, "--db", self.database)
        except (self.ray.exceptions.RayError, UserError) as error:
            self.totals["shards_lost"] += 1
            self.problem = str(error).strip().rpartition("\n")[2] or "it ended without a word"
            say(f"warning: the shard on {place.name} is lost: {self.problem}")
            return False
        if harvest.exit_code not in (0, 1) and not self.stopping.is_set():
            self.problem = harvest.log
            say(f"warning: the shard on {place.name} failed:\n{harvest.log}")
        result = json.loads(harvest.result or "{}")
        for key in ("programs", "ops"):
            self.totals[key] += result.get(key, 0)
        self.unjudged += sum(entry["programs"] for entry in result.get("unjudged", []))
        return bool(result.get("ops"))

    def run_round(self, seconds: float) -> bool:
        """Returns whether any shard judged anything."""
        places = places_in(self.ray.nodes())
        if not places:
            raise UserError("the cluster has no node with a CPU.")
        self.totals["rounds"] += 1
        say(
            f"Round {self.totals['rounds']}: {seconds:.0f} s on {', '.join(p.name for p in places)}"
        )
        database = self.ray.put(shard.snapshot(self.database))
        actors = [
            self.start(place, share, seconds, database)
            for place, share in zip(places, self.shares_of(places))
        ]
        self.wait_for(actors, time.monotonic() + seconds + SECONDS_TO_START)
        answers = [actor.harvest.remote() for actor in actors]
        deadline = time.monotonic() + SECONDS_TO_HARVEST
        with tempfile.TemporaryDirectory() as folder:
            taken = [self.take(*pair, deadline, folder) for pair in zip(places, answers)]
        for actor in actors:
            self.ray.kill(actor)
        return any(taken)

    def run(self, seconds: float, longest_round: float) -> None:
        end = time.monotonic() + seconds
        fruitless = 0
        for rounds_left in range(math.ceil(seconds / longest_round), 0, -1):
            left = end - time.monotonic()
            if self.stopping.is_set() or left < rounds_left:
                return
            fruitless = 0 if self.run_round(left / rounds_left) else fruitless + 1
            has_never_worked = self.totals["ops"] == 0
            if (has_never_worked or fruitless == FRUITLESS_ROUNDS) and not self.stopping.is_set():
                raise UserError(f"no shard judged a program. The last one said:\n{self.problem}")

    def require_enough_judged(self) -> None:
        programs = self.totals["programs"]
        judged = programs - self.unjudged
        if judged == 0 or judged < self.unjudged:
            raise UserError(f"only {judged} of {programs} programs were judged. {self.problem}")


def connect(address: str | None) -> Any:
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    try:
        import ray
    except ImportError as error:
        raise UserError("it needs Ray: pip install 'viewfuzz[cluster]', or ray.") from error
    try:
        local = {} if address else {"include_dashboard": False}
        ray.init(address or "local", logging_level="error", log_to_driver=False, **local)
    except (ConnectionError, ValueError) as error:
        raise UserError(f"cannot reach a Ray cluster at {address}: {error}") from error
    ray.cloudpickle.register_pickle_by_value(shard)
    return ray


def reserve_standard_output() -> TextIO:
    """Ray prints there, as when a node dies. From now on that goes to standard error."""
    results = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    return results


def fuzz_on_cluster(options: argparse.Namespace, flags: list[str]) -> int:
    def statuses() -> list[dict[str, Any]]:
        return list(viewfuzz("list", "--db", options.db)) if options.db.exists() else []

    if not options.db.resolve().parent.is_dir():
        raise UserError(f"there is no folder for the database `{options.db}`.")
    before = {finding["id"]: finding["status"] for finding in statuses()}
    results = reserve_standard_output()
    cluster = Cluster(connect(options.address), options, flags)
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: cluster.stopping.set())
    has_failed = False
    try:
        cluster.run(options.time, options.round)
        cluster.require_enough_judged()
    except UserError as error:
        if cluster.totals["ops"] == 0:
            raise
        say(f"viewfuzz-cluster: {error}")
        has_failed = True

    found = [
        finding
        for finding in statuses()
        if finding["status"] in ("new", "regressed")
        and before.get(finding["id"]) != finding["status"]
    ]
    if options.json:
        document = {**cluster.totals, "new_findings": len(found), "findings": found}
        print(json.dumps(document, indent=2), file=results)
    else:
        for finding in found:
            print("#{id}  {severity}  {kind}  {title}".format(**finding), file=results)
        counts = ", ".join(f"{key.replace('_', ' ')}: {n}" for key, n in cluster.totals.items())
        print(f"New findings in {options.db}: {len(found)} ({counts})", file=results)
    if any(flag.startswith("--baseline") for flag in flags):
        still_open = (one for one in statuses() if one["status"] in ("new", "regressed"))
        found = [finding for finding in still_open if finding["regression"]]
    if any(finding["severity"] != "low" for finding in found):
        return 1
    return 2 if has_failed else 0


def main() -> None:
    try:
        sys.exit(fuzz_on_cluster(*parse_options()))
    except (UserError, OSError) as error:
        say(f"viewfuzz-cluster: {error}")
        sys.exit(2)


if __name__ == "__main__":
    main()

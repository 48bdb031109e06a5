"""Measures viewfuzz against its peers and against itself; docs/performance.md has the method."""

from __future__ import annotations

import argparse
import json
import os
import sys
from pathlib import Path

from .parts import PARTS
from .runs import compiler_of


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    add = parser.add_argument
    add("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)} (default: all)")
    add("-o", "--output", required=True, type=Path, help="a new folder, for results.json and logs")
    add("--python", default=os.environ.get("VIEWFUZZ_PYTHON", "python3"), help="the torch to test")
    add("--device", default="cpu", choices=["cpu", "cuda"])
    add("--nnsmith", metavar="PYTHON", help="the same torch, with NNSmith installed")
    add("--newer", metavar="PYTHON", help="a later torch, to tell which findings were fixed")
    add("--older", metavar="BINARY", help="another build of viewfuzz, for unaimed")
    add("--seeds", nargs="+", type=int, default=[1, 2, 3])
    add("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    add("--cpu-seconds", type=float, default=60, help="for each lane in throughput and scaling")
    add("--feedback-seconds", type=float, default=600, help="CPU time for each run in feedback")
    add("--no-triage", dest="triage", action="store_false", help="in feedback and shards")
    add("--fixed-seconds", type=float, default=3600, help="CPU time for each fuzzer in fixed")
    add("--time", default="8m", help="of each run in campaign, reach, shards and harmless")
    add("--count", metavar="DB", nargs="+", type=Path, help="in reach, campaigns that have run")
    add("--start-from", metavar="DB", type=Path, help="in shards, a database that all runs inherit")
    add(
        "--slips",
        default="",
        metavar="REGEX",
        help="only hand-made slips with such a group, name or area",
    )
    add(
        "--mechanical",
        type=int,
        default=30,
        metavar="N",
        help="at least so many mechanical slips, by the first seed",
    )
    add("--slip-seconds", type=float, default=600, help="CPU time for each slip")
    add("--patches", default="", metavar="REGEX", help="only harmless patches with such a name")
    add("--models", default="", metavar="REGEX", help='such as "right minilm" or "wrong .* erf"')
    options = parser.parse_args()
    for database in filter(None, [options.start_from, *(options.count or [])]):
        if not database.is_file():
            parser.error(f"the database {database} is no file")
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}. Choose from: {', '.join(PARTS)}")
    if options.output.exists():
        parser.error(f"{options.output} exists. Each run needs new databases, so name a new folder")
    options.output = options.output.resolve()
    return options


def require_equal_compilers(options: argparse.Namespace) -> None:
    ours, theirs = (compiler_of(one, options.device) for one in (options.python, options.nnsmith))
    if ours != theirs:
        raise RuntimeError(f"--python has {ours}, but --nnsmith has {theirs}")


def measure(options: argparse.Namespace) -> None:
    if options.nnsmith:
        require_equal_compilers(options)
    options.output.mkdir(parents=True)
    results = {"device": options.device}
    for name in options.parts or PARTS:
        print(f"==> {name}", file=sys.stderr)
        figures = results[name] = PARTS[name](options)
        shown = {key: value for key, value in figures.items() if key != "curves"}
        print(json.dumps({name: shown}), flush=True)
        (options.output / "results.json").write_text(json.dumps(results) + "\n")


try:
    measure(parse_options())
except (RuntimeError, OSError) as error:
    sys.exit(f"error: {error}")

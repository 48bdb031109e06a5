"""The benchmark's measurements. Each returns its figures, ready for JSON."""

from __future__ import annotations

import json
import subprocess
from argparse import Namespace
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from statistics import mean
from typing import Any

from .cases import cases
from .harmless import harmless
from .models import models
from .power import power
from .reach import reach
from .reading import browser, history, merging
from .runs import (
    FROM_SCRATCH,
    SEARCH_ONLY,
    VIEWFUZZ,
    Campaign,
    Figures,
    peer_rate,
    run_campaign,
    run_peer,
    target_flags,
)
from .shards import shards
from .slips import slips, unaimed

FORWARD = [FROM_SCRATCH, "--profile", "forward", "--no-feedback", *SEARCH_ONLY]


def fuzz(
    options: Namespace,
    name: str,
    seed: int,
    lanes: int,
    flags: list[str],
    cpu_seconds: float,
    from_start: bool = False,
) -> Campaign:
    flags = [*target_flags(options), "--seed", str(seed), "--jobs", str(lanes), *flags]
    return run_campaign(options.output / f"{name}-{seed}.db", flags, cpu_seconds, from_start)


def for_each_seed(
    options: Namespace, jobs: dict[str, Callable[[int], Any]]
) -> dict[str, list[Any]]:
    """The jobs take turns, so that they meet the same load."""
    with ThreadPoolExecutor(options.jobs) as pool:
        rounds = [
            {name: pool.submit(job, seed) for name, job in jobs.items()} for seed in options.seeds
        ]
    return {name: [futures[name].result() for futures in rounds] for name in jobs}


def peer_flags(options: Namespace, seed: int, cpu_seconds: float) -> list[str]:
    return ["--device", options.device, "--seed", str(seed), "--cpu-seconds", str(cpu_seconds)]


def throughput(options: Namespace) -> Figures:
    """Ops judged for each CPU-second, on forward programs with static shapes."""
    seconds = options.cpu_seconds
    data_sets: list[float] = []

    def ours(name: str, flags: list[str], seed: int) -> float:
        run = fuzz(options, name, seed, 1, FORWARD + flags, seconds)
        if not flags:
            data_sets.append(run.result["data_sets"] / run.result["programs"])
        return run.rate("ops", "cpu_seconds")

    def plain_loop(seed: int) -> float:
        programs = options.output / f"programs-{seed}.json"
        generate = ["generate", "--profile", "forward", "--module", "--json", "--seed", str(seed)]
        count = ["--programs", str(int(6 * seconds)), "--device", options.device]
        programs.write_bytes(subprocess.check_output([VIEWFUZZ, *generate, *count]))
        flags = [str(programs), *peer_flags(options, seed, seconds)]
        return peer_rate(run_peer(options.python, "plain_loop", flags, options.output))

    def nnsmith(seed: int) -> float:
        flags = peer_flags(options, seed, seconds)
        return peer_rate(run_peer(options.nnsmith, "nnsmith_loop", flags, options.output))

    peers = {"plain loop": plain_loop, **({"NNSmith": nnsmith} if options.nnsmith else {})}
    rates = for_each_seed(
        options,
        {
            "viewfuzz": partial(ours, "throughput", []),
            **peers,
            "viewfuzz, aot_eager": partial(ours, "aot-eager", ["--backend", "aot_eager"]),
        },
    )
    ratios = {name: mean(rates["viewfuzz"]) / mean(rates[name]) for name in peers}
    return {
        "ops_per_cpu_second": rates,
        "times_as_many_as": ratios,
        "data_sets_per_compile": mean(data_sets),
    }


def scaling(options: Namespace) -> Figures:
    """Ops judged for each second by one lane on an idle machine, and by a lane on every core."""
    one, many = (
        fuzz(
            options, f"lanes-{lanes}", options.seeds[0], lanes, FORWARD, options.cpu_seconds * lanes
        )
        for lanes in (1, options.jobs)
    )
    rates = one.rate("ops", "seconds"), many.rate("ops", "seconds")
    return {"lanes": options.jobs, "ops_per_second": rates, "ratio": rates[1] / rates[0]}


def feedback(options: Namespace) -> Figures:
    """Branches of Inductor and AOTAutograd at equal CPU time, and then the bugs among the hits."""

    def arm(name: str, flags: list[str], seed: int) -> Campaign:
        run = fuzz(
            options, name, seed, 1, [FROM_SCRATCH, *flags, *SEARCH_ONLY], options.feedback_seconds
        )
        if options.triage:
            # A campaign of one program works off the hits that wait.
            command = [VIEWFUZZ, "fuzz", FROM_SCRATCH, "--json", "--programs=1", "--seed=0"]
            command += ["--triage-share", "100"]
            database = ["--db", str(options.output / f"{name}-{seed}.db")]
            done = subprocess.run(
                command + target_flags(options) + database, capture_output=True, check=False
            )
            run.result["findings"] = json.loads(done.stdout)["findings"]
        return run

    arms = for_each_seed(
        options,
        {
            "feedback": partial(arm, "feedback", []),
            "no feedback": partial(arm, "no-feedback", ["--no-feedback"]),
        },
    )
    branches = {name: [run.samples[-1].branches for run in runs] for name, runs in arms.items()}
    findings = {
        name: [len(run.result["findings"]) for run in runs]
        for name, runs in arms.items()
        if options.triage
    }
    return {
        "branches": branches,
        "ratio": mean(branches["feedback"]) / mean(branches["no feedback"]),
        "branches_of_first_batch": [run.samples[0].branches for run in arms["no feedback"]],
        "decisions": {
            name: [run.result["coverage"]["decisions"] for run in runs]
            for name, runs in arms.items()
        },
        "programs": {name: [run.result["programs"] for run in runs] for name, runs in arms.items()},
        "findings": findings,
        "ratio_of_findings": findings
        and mean(findings["feedback"]) / mean(findings["no feedback"]),
        "curves": {
            name: [[(round(one.cpu_seconds), one.branches) for one in run.samples] for run in runs]
            for name, runs in arms.items()
        },
    }


def resources(campaign: Campaign) -> Figures:
    end = campaign.samples[-1].seconds
    start = campaign.samples[0].seconds

    def largest(first: float, last: float) -> float:
        span = [
            size
            for at, size in campaign.lane_megabytes
            if first <= (at - start) / (end - start) <= last
        ]
        return max(span, default=0)

    return {
        "own_share_of_cpu": campaign.rate("own_seconds", "cpu_seconds"),
        "lane_megabytes_by_tenth": [round(largest(i / 10, (i + 1) / 10)) for i in range(10)],
        **{key: value for key, value in campaign.result.items() if not isinstance(value, list)},
    }


def campaign(options: Namespace) -> Figures:
    """A default campaign on every core: its memory, and what its time goes to."""
    flags = ["--time", options.time]
    return resources(fuzz(options, "campaign", options.seeds[0], options.jobs, flags, float("inf")))


def fixed(options: Namespace) -> Figures:
    """Bugs that upstream has confirmed by fixing them: findings that pass on a newer torch."""
    if not options.newer:
        return {"skipped": "it needs --newer"}
    seed, seconds = options.seeds[0], options.fixed_seconds
    run = fuzz(options, "fixed", seed, options.jobs, [FROM_SCRATCH], seconds, from_start=True)
    database = options.output / f"fixed-{seed}.db"
    replay = [VIEWFUZZ, "replay", "--json", "--db", str(database), "--python", options.newer]
    findings = json.loads(subprocess.run(replay, capture_output=True, check=False).stdout)
    return {
        "viewfuzz": resources(run),
        "fixed": [finding["title"] for finding in findings if finding["status"] == "fixed"],
    }


def nnsmith_fixed(options: Namespace) -> Figures:
    """The same for NNSmith: its failures, and those of them that pass on a newer torch."""
    if not options.newer or not options.nnsmith:
        return {"skipped": "it needs --newer and --nnsmith"}
    cases = options.output / "nnsmith-cases"
    cases.mkdir()
    lines: list[Figures] = []
    seed, left = options.seeds[0], options.fixed_seconds
    while left > 0:
        flags = [*peer_flags(options, seed, left), "--keep", str(cases)]
        more = run_peer(options.nnsmith, "nnsmith_loop", flags, options.output)
        lines += more
        seed, left = seed + 1, left - more[-1]["cpu_seconds"]
    flags = ["--device", options.device, "--replay", str(cases)]
    before, after = (
        run_peer(python, "nnsmith_loop", flags, options.output)
        for python in (options.python, options.newer)
    )
    return {
        "programs": len(lines),
        "failures": Counter(old["failure"] or "does not repeat" for old in before),
        "fixed": [
            old["failure"]
            for old, new in zip(before, after)
            if old["failure"] and not new["failure"]
        ],
    }


PARTS = {
    part.__name__: part
    for part in (
        throughput,
        scaling,
        shards,
        feedback,
        reach,
        power,
        campaign,
        fixed,
        nnsmith_fixed,
        history,
        merging,
        browser,
        slips,
        unaimed,
        cases,
        harmless,
        models,
    )
}

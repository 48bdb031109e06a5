"""Plants a slight error in one op at a time, and counts the hits of a campaign aimed at its kin."""

from __future__ import annotations

import json
import os
import subprocess
from argparse import Namespace
from concurrent.futures import ThreadPoolExecutor

from .runs import ROOT, SEARCH_ONLY, VIEWFUZZ, Figures, target_flags

PROGRAMS = 200
DTYPES = "float32", "bfloat16"

# By profile, and as Dynamo's graph names them.
OPS = {
    "softmax": ["softmax", "log_softmax", "logsumexp"],
    "norms": ["layer_norm", "batch_norm", "var"],
    "activations": ["gelu", "silu", "erf"],
    "attention": ["scaled_dot_product_attention"],
    "convolution": ["conv2d", "avg_pool2d", "interpolate"],
    "losses": ["embedding_bag", "cross_entropy", "mse_loss"],
    "sorting": ["sort", "topk", "cumprod"],
}


def count_hits(options: Namespace, profile: str, backend: str, fault: str = "") -> int:
    name = "-".join([profile, backend, *fault.split()])
    flags = [*target_flags(options), *SEARCH_ONLY, "--from-scratch", "--no-feedback", "--json"]
    flags += ["--backend", f"slight:{backend}", "--profile", profile, "--jobs", "1"]
    flags += ["--programs", str(PROGRAMS), "--seed", str(options.seeds[0])]
    with open(options.output / f"{name}.log", "w") as log:
        done = subprocess.run(
            [VIEWFUZZ, "fuzz", *flags, "--db", str(options.output / f"{name}.db")],
            cwd=ROOT / "tests/backends",
            env={**os.environ, "SLIGHT": fault},
            stdout=subprocess.PIPE,
            stderr=log,
            check=False,
        )
    if done.returncode not in (0, 1):
        raise RuntimeError(f"a campaign failed; see {log.name}")
    return int(json.loads(done.stdout)["hits"])


def power(options: Namespace) -> Figures:
    faults = {key: [f"{op} {dtype}" for op in ops for dtype in DTYPES] for key, ops in OPS.items()}
    with ThreadPoolExecutor(options.jobs) as pool:
        runs = {
            profile: {
                fault or "no fault": pool.submit(
                    count_hits, options, profile, "scales_a_result", fault
                )
                for fault in ["", *faults.get(profile, [])]
            }
            for profile in [*OPS, "real-sizes"]
        }
        runs["real-sizes"]["last element"] = pool.submit(
            count_hits, options, "real-sizes", "skips_the_last_element"
        )
    return {key: {fault: run.result() for fault, run in own.items()} for key, own in runs.items()}

"""What the loops that viewfuzz is compared with share. They run in the Python under test."""

from __future__ import annotations

import argparse
import json
import os
import tempfile
import warnings
from collections.abc import Iterator

import torch

from src.runtime.support import adapt_to_conda, set_graph_caches, warm_up


def cpu_seconds() -> float:
    """Of this process and of the compilers that it has run."""
    return sum(os.times()[:4])


def peer_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--cpu-seconds", type=float, default=60)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--cache", required=True, help="a folder for compiled kernels")
    return parser


def warm_process(device: str, cache: str) -> None:
    """The same start that viewfuzz's worker gets: one thread, no graph cache, one compile done."""
    warnings.simplefilter("ignore")
    adapt_to_conda()
    torch.set_num_threads(1)
    os.environ["TORCHINDUCTOR_CACHE_DIR"] = tempfile.mkdtemp(dir=cache)
    set_graph_caches(False)
    warm_up("inductor", device)


def measure(results: Iterator[tuple[int, str]], budget: float) -> None:
    """Prints a line for each program: its ops, what went wrong, and the CPU time so far."""
    start = cpu_seconds()
    for ops, failure in results:
        spent = cpu_seconds() - start
        print(json.dumps({"ops": ops, "failure": failure, "cpu_seconds": spent}), flush=True)
        if spent >= budget:
            return

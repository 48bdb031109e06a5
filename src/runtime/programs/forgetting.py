"""Frees what torch keeps of programs that are done, so that a worker stays small and quick."""

from __future__ import annotations

import gc
import importlib
import sys

import torch

MODULE_PREFIX = "viewfuzz_program"

# Each graph is a subclass of nn.Module, and tracing patches all that have not been collected.
REQUESTS_BETWEEN_SWEEPS = 40


def clear_caches(holder: object) -> None:
    for value in list(vars(holder).values()):
        if hasattr(value, "cache_clear"):
            value.cache_clear()


def forget_programs(requests: int) -> None:
    # Without the reset, Dynamo would reach its recompile limit and quietly run eager.
    torch._dynamo.reset()
    for name in [name for name in sys.modules if name.startswith(MODULE_PREFIX)]:
        # Dynamo keeps a program's globals, and deletes those that it has put there itself.
        names = vars(sys.modules.pop(name))
        for own in [own for own in names if not own.startswith("_")]:
            del names[own]
    clear_caches(importlib.import_module("torch._dynamo.bytecode_transformation"))
    # These are keyed by the ShapeEnv, which each compile makes anew.
    clear_caches(importlib.import_module("torch.fx.experimental.symbolic_shapes").ShapeEnv)
    if requests % REQUESTS_BETWEEN_SWEEPS:
        gc.collect(1)
    else:
        # What is left now, torch's caches hold on to. Each sweep would take longer than the last.
        gc.collect()
        gc.freeze()

"""Leaves out work that is not under test. What is seen this way only screens."""

from __future__ import annotations

import contextlib
import importlib
import itertools
import operator
import os
from collections.abc import Callable, Iterator
from typing import Any
from unittest import mock

import torch

from ..support import as_tuple

# These write down what nobody will read. A release that lacks one is just not spared it.
RECORD_KEEPING = (
    ("torch._dynamo.repro.after_aot", "save_graph_repro"),
    ("torch._dynamo.utils", "_scrubbed_inductor_config_for_logging"),
    ("torch._dynamo.utils", "_get_dynamo_config_for_logging"),
    ("torch._dynamo.utils", "_functorch_config_for_logging"),
    ("torch._dynamo.utils", "_compiler_config_for_logging"),
)

# Dynamo times each function's guards for its logs, and flushes the processor's caches to do so.
GUARD_TIMER = "profile_guard_manager"

TRITON_VARIABLES = {"TRITON_DISABLE_LINE_INFO": "1", "TRITON_STORE_BINARY_ONLY": "1"}


@contextlib.contextmanager
def taking_shortcuts(backend: str) -> Iterator[None]:
    config = importlib.import_module("torch._inductor.config")
    with contextlib.ExitStack() as patches:
        for module_name, name in RECORD_KEEPING:
            module = importlib.import_module(module_name)
            if hasattr(module, name):
                patches.enter_context(mock.patch.object(module, name, lambda *_, **__: None))
        guards = importlib.import_module("torch._dynamo.guards")
        if hasattr(guards, GUARD_TIMER):
            patches.enter_context(mock.patch.object(guards, GUARD_TIMER, lambda *_: 0.0))
        # A collection right after a compile only moves its graphs to the oldest generation.
        if hasattr(torch._dynamo.config, "run_gc_after_compile"):
            patches.enter_context(torch._dynamo.config.patch(run_gc_after_compile=False))
        patches.enter_context(mock.patch.dict(os.environ, TRITON_VARIABLES))
        patches.enter_context(config.patch({"triton.autotune_pointwise": False}))
        # A kernel's name is part of Triton's cache key. AOTInductor finds its kernels by name.
        if backend == "inductor":
            patches.enter_context(config.patch({"triton.unique_kernel_names": False}))
        yield


def compiling_at_first(
    compiled: Callable[..., Any], function: Callable[..., Any], calls: int
) -> Callable[..., Any]:
    """After so many calls, a frame whose guards fail runs in eager."""
    ways = itertools.chain([compiled] * calls, itertools.repeat(torch._dynamo.run(function)))
    return lambda *inputs: next(ways)(*inputs)


def without_dynamo(function: Callable[..., Any], outputs: int) -> Callable[..., Any]:
    """AOTAutograd traces the function itself. Nothing guards it, so all calls must be alike."""
    compile_fx = importlib.import_module("torch._inductor.compile_fx").compile_fx
    counters = importlib.import_module("torch._dynamo.utils").counters
    compiled: list[Callable[..., Any]] = []

    def whole_program(*inputs: torch.Tensor) -> tuple:
        return as_tuple(function(*inputs))

    def call(*inputs: torch.Tensor) -> tuple:
        if not compiled:
            graph = torch.fx.Graph()
            names = tuple(graph.placeholder(f"x{i}") for i in range(len(inputs)))
            results = graph.call_function(whole_program, names)
            graph.output(
                tuple(graph.call_function(operator.getitem, (results, i)) for i in range(outputs))
            )
            compiled.append(compile_fx(torch.fx.GraphModule({}, graph), list(inputs)))
            counters["stats"]["unique_graphs"] += 1
        return tuple(compiled[0](*inputs))

    return call

"""The main loop of a worker that runs programs; see docs/architecture.md."""

from __future__ import annotations

import contextlib
import linecache
import sys
import types
from collections.abc import Callable
from typing import Any

from .channel import Channel, introduce

Send = Callable[[dict[str, Any]], None]


def load_module(source: str) -> Any:
    import torch

    from . import routes, support

    # Dynamo imports a function's module by name to guard its globals, so it must be a real one.
    module = sys.modules["viewfuzz_program"] = types.ModuleType("viewfuzz_program")
    vars(module).update(
        torch=torch,
        dequantize=support.dequantize,
        through_aoti=routes.through_aoti,
        through_disk_cache=routes.through_disk_cache,
        under_config=routes.under_config,
    )
    # Triton reads a kernel's source through linecache.
    name = "<program>.py"
    linecache.cache[name] = len(source), None, source.splitlines(keepends=True), name
    exec(compile(source, name, "exec", dont_inherit=True), vars(module))
    return module


def run_program(request: dict[str, Any], device: str, subclass: str, send: Send) -> None:
    import torch
    from torch._dynamo.utils import counters

    from .environment import load_backend, load_subclass
    from .explain import explaining
    from .observe import observe
    from .planted import plant_fault
    from .support import dequantize

    module = load_module(request["source"])
    module.DEVICE = device
    quantize = load_subclass(subclass)

    # Sent on its own, so that a crash or a hang can be blamed on the right side.
    module.quantize = lambda tensor: dequantize(quantize(tensor))
    eager = observe(module.program, module.make_calls(device), device, with_initial=bool(subclass))
    send(eager)
    if "error" in eager:
        return

    # Without the reset, Dynamo would reach its recompile limit and quietly run eager.
    torch._dynamo.reset()
    counters.clear()
    name = request["backend"]
    module.BACKEND = plant_fault(name) if request["plant_fault"] else load_backend(name)
    module.quantize = quantize
    looks_inside = request["explains"] or request["disabled"]
    with explaining(request["disabled"]) if looks_inside else contextlib.nullcontext({}) as report:
        compiled = observe(module.compiled(module.program), module.make_calls(device), device)
    compiled.update(report if request["explains"] else {})
    compiled["graphs"] = counters["stats"]["unique_graphs"]
    compiled["cache_hits"] = (
        counters["inductor"]["fxgraph_cache_hit"] + counters["aot_autograd"]["autograd_cache_hit"]
    )
    send(compiled)


def main() -> None:
    channel = Channel()
    settings = channel.receive()
    if facts := introduce(channel, settings):
        while request := channel.receive():
            run_program(request, facts["device"], settings["subclass"], channel.send)

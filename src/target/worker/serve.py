"""The worker's main loop. Messages are lines of JSON on a socket; see docs/architecture.md."""

from __future__ import annotations

import faulthandler
import json
import linecache
import os
import socket
import sys
import types
import warnings
from collections.abc import Callable
from typing import Any

CHANNEL = 3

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
    compiled = observe(module.compiled(module.program), module.make_calls(device), device)
    compiled["graphs"] = counters["stats"]["unique_graphs"]
    compiled["cache_hits"] = (
        counters["inductor"]["fxgraph_cache_hit"] + counters["aot_autograd"]["autograd_cache_hit"]
    )
    send(compiled)


def main() -> None:
    faulthandler.enable(all_threads=False)
    warnings.simplefilter("ignore")
    # A compiler that outlived the worker would hold the socket open, and hide that it has died.
    os.set_inheritable(CHANNEL, False)
    channel = socket.socket(fileno=CHANNEL).makefile("rw", encoding="utf-8")

    def send(message: dict[str, Any]) -> None:
        channel.write(json.dumps(message) + "\n")
        channel.flush()

    settings = json.loads(channel.readline())
    try:
        from .environment import UnusableError, prepare
    except ImportError as error:
        missing = isinstance(error, ModuleNotFoundError) and error.name == "torch"
        problem = "has no torch" if missing else f"cannot import torch ({error})"
        send({"unusable": f"`{sys.executable}` {problem}. Install it there, or pass --python."})
        return
    try:
        facts = prepare(settings)
    except UnusableError as error:
        send({"unusable": str(error)})
        return
    send(facts)
    while line := channel.readline():
        run_program(json.loads(line), facts["device"], settings["subclass"], send)

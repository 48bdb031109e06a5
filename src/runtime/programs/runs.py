"""Runs the programs of one request, eagerly and compiled."""

from __future__ import annotations

import contextlib
import itertools
import linecache
import sys
import types
from collections.abc import Callable
from typing import Any

import torch
from torch._dynamo.utils import counters

from .. import compiling
from ..audit import audited
from ..changes import reached
from ..environment import load_backend, load_subclass
from ..observe import describe_error, observe
from ..python_state import describe_state
from ..support import dequantize, whole_numbers
from .explain import explaining
from .feedback import Feedback
from .forgetting import MODULE_PREFIX, forget_programs
from .generated_code import digest_of, watching_code, watching_traces
from .kernel_builds import KernelBuilds
from .modes import UsualModes
from .planted import plant_fault
from .real_sizes import RealSizeRuns
from .shortcuts import compiling_at_first, taking_shortcuts, without_dynamo
from .triton_builds import NotBuiltError, TritonBuilds

Message = dict[str, Any]

MODULE_NUMBERS = itertools.count()

# A backward pass, and a graph after a break, may be compiled only once the one before it has run.
ROUNDS_OF_BUILDS = 3


def load_module(source: str, index: int) -> Any:
    # Dynamo imports a function's module by name to guard its globals, so it must be a real one.
    # It remembers what it has imported, so no name is used twice.
    module = types.ModuleType(f"{MODULE_PREFIX}{next(MODULE_NUMBERS)}")
    sys.modules[module.__name__] = module
    vars(module).update(
        torch=torch,
        audited=audited,
        dequantize=dequantize,
        describe_state=describe_state,
        through_aoti=compiling.through_aoti,
        through_disk_cache=compiling.through_disk_cache,
        under_config=compiling.under_config,
        whole_numbers=whole_numbers,
        with_frozen_weights=compiling.with_frozen_weights,
    )
    # Triton reads a kernel's source through linecache, and Dynamo tells functions apart by file.
    name = f"<program{index}>.py"
    linecache.cache[name] = len(source), None, source.splitlines(keepends=True), name
    exec(compile(source, name, "exec", dont_inherit=True), vars(module))
    return module


class Runner:
    def __init__(self, device: str, settings: Message, send: Callable[[Message], None]) -> None:
        self.device, self.subclass, self.send = device, settings["subclass"], send
        self.builds = KernelBuilds() if device == "cpu" else TritonBuilds()
        self.feedback: Feedback | None = None
        self.modes = UsualModes()
        self.requests = 0

    def tell(self, step: str, index: int = 0, side: Message | None = None) -> None:
        self.send({"step": step, "program": index, "calls": [], **(side or {})})

    def run(self, request: Message) -> None:
        if request["feedback"] and not self.feedback:
            self.feedback = Feedback()
        is_batch = request["is_dry"] or len(request["sources"]) > 1
        if is_batch and request["backend"] == "inductor" and isinstance(self.builds, TritonBuilds):
            self.builds.try_out(self.device)
            reached.take()  # the trial is no program, and nothing has judged it
        if isinstance(self.builds, KernelBuilds):
            self.builds.skips_all = request["is_dry"]
        self.requests += 1
        forget_programs(self.requests)
        shortcuts = taking_shortcuts(request["backend"])
        with shortcuts if request["shortcuts"] else contextlib.nullcontext():
            begun = [self.begin(request, i, is_batch) for i in range(len(request["sources"]))]
            waiting = [attempt for attempt in begun if attempt]
            for rounds_left in reversed(range(ROUNDS_OF_BUILDS)):
                if waiting:
                    self.tell("builds")
                    self.builds.build()
                may_wait = rounds_left > 0 and len(waiting) > 1
                waiting = [attempt for attempt in waiting if not attempt(may_wait)]
        self.builds.release()
        self.tell("ends")

    def begin(self, request: Message, index: int, is_batch: bool) -> Callable[[bool], bool] | None:
        """If the program waits for kernels, returns what tries again and tells if it is done."""
        # Each step is told of first, so that a crash or a hang is blamed on the right one.
        self.tell("begins", index)
        try:
            module = load_module(request["sources"][index], index)
        except Exception as error:  # this torch lacks something that the program names
            self.tell("eager", index, {"error": describe_error(error), "poisoned": False})
            return None
        module.DEVICE = self.device
        quantize = load_subclass(self.subclass)
        module.quantize = lambda tensor: dequantize(quantize(tensor))
        large = None
        watched = request["watched_calls"][index]
        if request["has_real_sizes"][index]:
            large = RealSizeRuns(module, self.device, lambda: self.tell("begins", index))
            eager = {**large.run_eager(), "excerpts": []}
        else:
            calls = module.make_calls(self.device)
            eager = observe(module.program, calls, self.device, watched, bool(self.subclass))
        self.modes.restore()
        self.tell("eager", index, eager)
        if "error" in eager:
            return None

        name = request["backend"]
        module.BACKEND = plant_fault(name) if request["plant_fault"] else load_backend(name)
        module.quantize = quantize
        function = (
            without_dynamo(module.program, len(eager["calls"][0]["outputs"]))
            if request["skips_dynamo"][index]
            else module.compiled(module.program)
        )
        limit = request["compiling_calls"][index]
        totals: Message = {"graphs": 0, "cache_hits": 0, "features": [], "markers": []}
        codes: list[str] = []
        traces: list[str] = []

        def attempt(may_wait: bool) -> bool:
            self.tell("begins", index)
            counters.clear()
            seen_codes = len(codes)
            called = compiling_at_first(function, module.program, limit) if limit else function
            with contextlib.ExitStack() as contexts:
                if request["shortcuts"]:
                    contexts.enter_context(self.builds.collecting(may_wait))
                contexts.enter_context(watching_code(codes.append))
                if request["digests_tracing"]:
                    contexts.enter_context(watching_traces(traces.append))
                looks_inside = request["explains"] or request["disabled"]
                report = (
                    contexts.enter_context(explaining(request["disabled"])) if looks_inside else {}
                )
                side = (
                    large.run_compiled(function)
                    if large
                    else observe(called, module.make_calls(self.device), self.device, watched)
                )
            self.modes.restore()
            report["entered_aot_autograd"] = bool(counters["aot_autograd"]["total"])
            totals["graphs"] += counters["stats"]["unique_graphs"]
            totals["cache_hits"] += counters["inductor"]["fxgraph_cache_hit"]
            totals["cache_hits"] += counters["aot_autograd"]["autograd_cache_hit"]
            totals["features"] += self.feedback.take(codes[seen_codes:]) if self.feedback else []
            changed_helpers = reached.read_generated_code("".join(codes))
            totals["markers"] += reached.take()
            # The same text is other code than the baseline's if it calls one of those.
            totals["code_digest"] = digest_of(codes + changed_helpers + traces)
            if may_wait and self.builds.ran_dry:
                if not request["is_dry"]:
                    return False
                self.builds.forget_waiting()
                side["calls"], totals["graphs"] = [], 0
                if side.get("error", {}).get("type") == NotBuiltError.__name__:
                    del side["error"]
            if large:
                side["excerpts"] = large.excerpts() if side["calls"] else []
            self.tell(
                "compiled", index, {**side, **totals, **(report if request["explains"] else {})}
            )
            return True

        return None if attempt(is_batch) else attempt

"""Runs one compiled call of a script in every way that viewfuzz needs, and reports to it."""

from __future__ import annotations

import contextlib
import math
import os
import random
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
from torch._dynamo.utils import counters

from .channel import Channel
from .observe import (
    context_is_poisoned,
    describe_error,
    describe_layout,
    describe_tensor,
    printable,
)
from .script_noise import Noise, distance, least_distance
from .script_state import (
    has_memory,
    leaves_of,
    memory_of,
    reachable,
    results_of,
    roots_of,
    run_call,
    snapshot,
    storages_of,
    with_own_history,
)
from .script_trace import Trace, watching_ops
from .support import raw_bytes, warm_up

MOST_ELEMENTS = 1 << 23


def describe_inputs(tensors: list[torch.Tensor], with_data: bool) -> dict[str, Any]:
    places: dict[int, int] = {}
    inputs = [
        {
            **describe_layout(x.detach()),
            "buffer": places.setdefault(x.untyped_storage()._cdata, len(places)),
            "offset": x.storage_offset(),
            "conj": x.is_conj(),
            "neg": x.is_neg(),
        }
        for x in tensors
    ]
    buffers = [
        {**describe_layout(x), "data": raw_bytes(x).hex() if with_data else ""}
        for x in storages_of(tensors)
    ]
    return {"inputs": inputs, "buffers": buffers}


@dataclass
class Outcome:
    """What one run left, in copies that the next run cannot change."""

    form: str  # all of the result that is not a tensor's data
    names: list[str]
    description: dict[str, Any]
    outputs: list[torch.Tensor]
    gradients: list[torch.Tensor]
    changed: dict[int, torch.Tensor]  # buffers


class ScriptCall:
    def __init__(self, eager: Callable[..., Any], args: Any, kwargs: Any, tracked: bool) -> None:
        self.eager = eager
        self.args = with_own_history(args, tracked)
        self.kwargs = {key: with_own_history(value, tracked) for key, value in kwargs.items()}
        self.roots = roots_of(eager, self.args, self.kwargs)
        self.values = reachable(self.roots)
        self.names = [printable(name) for name, value in self.values if has_memory(value)]
        self.inputs = [value for _, value in self.values if has_memory(value)]
        self.leaves = leaves_of(self.inputs) if tracked else []
        self.buffers = storages_of(self.inputs)
        self.initial = [buffer.clone() for buffer in self.buffers]
        self.restores = [snapshot([value for _, value in self.values])]

    def restore(self) -> None:
        for restore in reversed(self.restores):
            restore()

    def run(self, function: Callable[..., Any]) -> Outcome:
        results, outputs, gradients = run_call(
            function, self.args, self.kwargs, self.roots, self.leaves
        )
        form = ", ".join(name if has_memory(x) else f"{name} = {x}" for name, x in results)
        return Outcome(
            printable(form),
            [printable(name) for name, value in results if has_memory(value)],
            {
                key: [describe_tensor(x.detach(), with_data=False) for x in tensors]
                for key, tensors in (
                    ("inputs", self.inputs),
                    ("outputs", outputs),
                    ("gradients", gradients),
                )
            },
            [x.detach().clone() for x in outputs],
            [x.detach().clone() for x in gradients],
            {
                index: buffer.clone()
                for index, (buffer, initial) in enumerate(zip(self.buffers, self.initial))
                if not torch.equal(memory_of(buffer)[: initial.nbytes], memory_of(initial))
            },
        )

    def trace(self, script: str) -> dict[str, Any]:
        trace = Trace(self.inputs, script)
        outputs = []
        try:
            with trace.recording():
                result = self.eager(*self.args, **self.kwargs)
            for _, value in results_of(result, self.roots, self.values):
                if has_memory(value) and value._cdata in trace.names:
                    outputs.append(trace.names[value._cdata])
                elif has_memory(value):
                    trace.baked = True
        except Exception as error:
            trace.problem = f"recording it raises {type(error).__name__}: {error}"
        self.restores[:0] = trace.restores
        self.restore()
        if (
            len(
                {
                    x.device
                    for x in (*trace.inputs, *trace.kept)
                    if x.dim() > 0 and x.dtype != torch.int64
                }
            )
            > 1
        ):
            trace.problem = trace.problem or "it uses several devices"
        sizes = [x.numel() for x in (*storages_of(trace.inputs), *trace.kept)]
        if max(sizes, default=0) > MOST_ELEMENTS or sum(sizes) > 8 * MOST_ELEMENTS:
            trace.problem = trace.problem or "its tensors are too large"
        devices = [str(x.device) for x in (*trace.inputs, *trace.kept) if x.device.type != "cpu"]
        return {
            **describe_inputs(trace.inputs, with_data=not trace.problem),
            "steps": [] if trace.problem else trace.steps,
            "ops": len(trace.steps),
            "outputs": outputs,
            "lines": sorted(trace.lines),
            "problem": printable(trace.problem),
            "baked": trace.baked,
            "collides": trace.collides,
            "device": devices[0] if devices else "cpu",
        }

    def describe(self, outcome: Outcome, buffers: set[int], with_data: bool) -> dict[str, Any]:
        def data(tensor: torch.Tensor) -> str:
            return raw_bytes(tensor).hex() if with_data else ""

        call = dict(outcome.description, initial=[], damaged=[])
        for key, tensors in (("outputs", outcome.outputs), ("gradients", outcome.gradients)):
            call[key] = [{**entry, "data": data(x)} for entry, x in zip(call[key], tensors)]
        call["buffers"] = [
            data(outcome.changed.get(index, initial)) if index in buffers else ""
            for index, initial in enumerate(self.initial)
        ]
        return {"calls": [call], "form": outcome.form}

    def spreads(self, eager: Outcome, samples: range) -> dict[str, Any]:
        """How far each tensor moves in these samples."""

        def tensors(outcome: Outcome) -> list[torch.Tensor]:
            buffers = [outcome.changed.get(i, initial) for i, initial in enumerate(self.initial)]
            return [*outcome.outputs, *outcome.gradients, *buffers]

        computed = [*eager.outputs, *eager.gradients, *eager.changed.values()]
        widest = [
            least_distance(x) if any(x is y for y in computed) else 0.0 for x in tensors(eager)
        ]
        for sample in samples:
            torch.manual_seed(sample + 1)
            random.seed(sample + 1)
            if numpy := sys.modules.get("numpy"):
                numpy.random.seed(sample + 1)
            try:
                outcome = self.run_with(Noise(sample))
                if outcome.form != eager.form:
                    raise ValueError("what the call returns depends on rounding or on chance")
                moved = [
                    0.0 if x is y else distance(x, y)
                    for x, y in zip(tensors(outcome), tensors(eager))
                ]
            except Exception as error:
                return {"unstable": printable(str(error) or type(error).__name__)}
            finally:
                self.restore()
            widest = list(map(max, widest, moved))
        return {"spreads": [spread if math.isfinite(spread) else None for spread in widest]}

    def run_with(self, noise: Noise) -> Outcome:
        with watching_ops(noise.on_op):
            return self.run(self.eager)


def warm_up_cpu(cold: set[str]) -> None:
    """The first C++ of a process is slow, and must not count against the script's time."""
    cold.clear()
    graphs = counters["stats"]["unique_graphs"]
    with contextlib.suppress(Exception), torch.random.fork_rng([]):  # the call will show any error
        warm_up("inductor", "cpu")
    counters["stats"]["unique_graphs"] = graphs


def report_call(
    channel: Channel,
    facts: dict[str, Any],
    cold: set[str],
    eager: Any,
    compiled: Any,
    args: Any,
    kwargs: Any,
) -> None:
    """Leaves all that the call can reach as it was. `cold` has the devices not yet warmed up."""
    channel.send({"event": "eager"})
    for tracked in (True, False):
        call = ScriptCall(eager, args, kwargs, tracked)
        trace = call.trace(facts["script"])
        try:
            expected = call.run(eager)
            break
        except Exception as error:
            # Its backward pass may be what fails, and the script need not have wanted one.
            if not tracked or not call.leaves:
                channel.send(
                    {"event": "raised", "line": facts["line"], "error": describe_error(error)}
                )
                return
        finally:
            call.restore()

    if trace["device"] in cold and facts["backend"] in ("inductor", ""):
        channel.send({"event": "warming"})
        warm_up_cpu(cold)
    leaves = [i for i, x in enumerate(call.inputs) if any(x is leaf for leaf in call.leaves)]
    names = {
        "names": call.names,
        "leaves": leaves,
        "output_names": expected.names,
        "tracked": tracked,
    }
    channel.send({"event": "compiled", **facts, **trace, **names})
    try:
        seen = call.run(compiled)
    except Exception as error:
        poisoned = context_is_poisoned(trace["device"])
        side = {"calls": [], "error": describe_error(error), "poisoned": poisoned}
        channel.send({"event": "results", "eager": {"calls": []}, "compiled": side})
    else:
        buffers = {*expected.changed, *seen.changed}
        shown = [*expected.outputs, *seen.outputs, *(call.initial[index] for index in buffers)]
        fits = all(x.numel() <= MOST_ELEMENTS for x in shown)
        graphs = {"graphs": counters["stats"]["unique_graphs"]}
        channel.send(
            {
                "event": "results",
                "eager": call.describe(expected, buffers, fits),
                "compiled": {**call.describe(seen, buffers, fits), **graphs},
                "with_data": fits,
            }
        )
    with contextlib.suppress(RuntimeError):  # a kernel may have faulted
        call.restore()
    while "samples" in (request := channel.receive()):
        channel.send({"event": "spreads", **call.spreads(expected, range(*request["samples"]))})
    if request.get("stop", True):
        os._exit(0)

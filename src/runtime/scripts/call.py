"""Runs one call of a script eagerly and compiled, and sends the results to the C++ side."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import torch

from ..channel import Channel
from ..observe import context_is_poisoned, describe_error, describe_layout, printable
from ..support import raw_bytes
from .distributions import compare_distributions
from .graphs import Graphs
from .hook import Hook
from .outcome import (
    Outcome,
    differences,
    digest,
    draws_of,
    excerpt,
    first_mismatch,
    flat_copy,
    same_bits,
)
from .reach import has_memory
from .results import Call
from .spread import Sampler
from .state import memory_of, storages_of
from .trace import Trace

# A trace goes to the reference with all its data, which takes it about 100 bytes an element.
MOST_TRACED_ELEMENTS = 1 << 23

# Over many ops its intervals grow too wide to be worth that, unless the call fails and is reduced.
OPS_OF_A_MODEL, MOST_ELEMENTS_OF_A_MODEL = 40, 1 << 20


@dataclass
class CompiledFunction:
    """One result of torch.compile, and what its calls so far have shown."""

    eager: Callable[..., Any]
    compiled: Callable[..., Any]
    with_fallback_random: Callable[..., Any] | None = None  # draws eager's random numbers
    hidden: list[tuple[str, torch.Tensor]] = field(default_factory=list)
    is_narrow: bool = False  # it has floats of under 32 bits
    hit_limit: bool = False  # Dynamo has stopped compiling it
    accepted: set[bytes] = field(default_factory=set)  # digests of pairs of results
    statistics: dict[Any, dict[str, Any]] = field(default_factory=dict)  # by the graphs that ran
    insides: dict[Any, dict[str, Any]] = field(default_factory=dict)  # likewise
    earlier: list[tuple[str, torch.Tensor, torch.Tensor]] = field(default_factory=list)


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


def record(call: Call, script: str) -> tuple[Trace, list[str]]:
    """Gives the trace of an eager run, and the names in it of the call's results."""
    trace, outputs = Trace(call.state.inputs, script), []
    try:
        with trace.recording():
            returned = call.eager(*call.args, **call.kwargs)
        for tensor in call.results_of(returned).tensors:
            if tensor._cdata in trace.names:
                outputs.append(trace.names[tensor._cdata])
            else:
                trace.baked = True
    except Exception as error:
        trace.problem = f"recording it raises {type(error).__name__}: {error}"
    for tensor, memory in reversed(trace.missed):
        is_written = not torch.equal(memory_of(tensor), memory)
        memory_of(tensor).copy_(memory)
        if tensor._cdata not in trace.constants and (is_written or tensor.requires_grad):
            trace.hidden.append(tensor)
    call.restore()
    return trace, outputs


def describe_trace(trace: Trace, outputs: list[str], is_asked_for: bool) -> dict[str, Any]:
    tensors, problem = (*trace.inputs, *trace.kept), trace.problem
    if len({x.device for x in tensors if x.dim() > 0 and x.dtype != torch.int64}) > 1:
        problem = problem or "it uses several devices"
    sizes = [x.numel() for x in (*storages_of(trace.inputs), *trace.kept)]
    if max(sizes, default=0) > MOST_TRACED_ELEMENTS or sum(sizes) > 2 * MOST_TRACED_ELEMENTS:
        problem = problem or "its tensors are too large"
    is_a_model = len(trace.steps) > OPS_OF_A_MODEL and sum(sizes) > MOST_ELEMENTS_OF_A_MODEL
    is_held_back = is_a_model and not problem and not is_asked_for
    problem = "it was not traced" if is_held_back else problem
    devices = [str(x.device) for x in tensors if x.device.type != "cpu"]
    return {
        **describe_inputs(trace.inputs, with_data=not problem),
        "is_traced": not is_held_back,
        "steps": [] if problem else trace.steps,
        "ops": len(trace.steps),
        "elements": sum(sizes),
        "outputs": outputs,
        "lines": sorted(trace.lines),
        "problem": printable(problem),
        "baked": trace.baked,
        "collides": trace.collides,
        "device": devices[0] if devices else "cpu",
    }


class CallComparison:
    """`facts` is what viewfuzz is told of the call before it is run compiled."""

    def __init__(
        self, channel: Channel, hook: Hook, graphs: Graphs, function: CompiledFunction, call: Call
    ) -> None:
        self.channel, self.hook, self.graphs = channel, hook, graphs
        self.function, self.call = function, call
        self.facts: dict[str, Any] = {}
        self.expected = self.run_eager()
        self.seen: Outcome | None = None
        self.compiled_report: dict[str, Any] = {}  # of the compiled run, besides its tensors
        self.graphs_run: tuple[int, ...] = ()
        self.unequal: dict[int, Any] = {}
        self.digest = b""
        self.sampler: Sampler | None = None

    def run_eager(self) -> Outcome:
        try:
            return Outcome.of(self.call, *self.call.run(self.call.eager))
        finally:
            self.call.restore()

    def run_compiled(self, compiled: Callable[..., Any]) -> Any:
        with self.hook.compiling():
            return self.call.run(compiled)

    def announce(self) -> None:
        state, outputs = self.call.state, len(self.expected.description["outputs"])
        names = [printable(name) for name in self.expected.names]
        self.channel.send(
            {
                **self.facts,
                "event": "compiled",
                "names": [printable(name) for name in state.names],
                "leaves": [i for i, x in enumerate(state.inputs) if id(x) in self.call.leaves],
                "output_names": names[:outputs],
                "gradient_names": names[outputs:],
                "backward": self.call.backward,
                "is_narrow": self.function.is_narrow,
            }
        )

    def try_compiled(self, compiled: Callable[..., Any], has_eagers_draws: bool) -> None:
        """Runs the call compiled, and compares it with eager as far as that needs no envelope."""
        function, self.seen, self.sampler, self.unequal = self.function, None, None, {}
        earlier = [
            (name, x, copy) for name, x, copy in function.earlier if same_bits(flat_copy(x), copy)
        ]
        try:
            # A backend may keep records where the call can reach them.
            with self.graphs.watching(self.call.state.ignoring_changes) as watch:
                results, gradients = self.run_compiled(compiled)
            seen = self.seen = Outcome.of(self.call, results, gradients)
        except Exception as error:
            poisoned = context_is_poisoned(self.facts["device"])
            self.compiled_report = {"error": describe_error(error), "poisoned": poisoned}
            return
        finally:
            with contextlib.suppress(RuntimeError):  # a kernel may have faulted
                self.call.restore()
        function.hit_limit |= watch.hit_limit
        self.graphs_run, self.unequal = tuple(watch.ran), differences(self.expected, seen)
        mismatch = first_mismatch(self.expected, seen)
        is_equal = not (self.unequal or mismatch) and self.expected.outline() == seen.outline()
        draws_anew = (
            not is_equal
            and self.expected.draws != draws_of(self.call.state.draws)
            and (
                seen.draws != self.expected.draws
                or (self.graphs.inductor_ran() and not has_eagers_draws)
            )
        )
        if draws_anew:
            self.unequal = {}
        self.digest = digest(self.expected, seen, list(self.unequal))
        for name, tensor, copy in earlier:
            if not mismatch and not same_bits(flat_copy(tensor), copy):
                mismatch = {
                    "role": "earlier",
                    "name": f"the call before's {name}",
                    "eager": "kept",
                    "compiled": "overwritten",
                }
        self.keep_results(results.names, results.tensors)
        self.compiled_report = {
            "mismatch": mismatch,
            "draws_anew": draws_anew,
            "repeats": bool(self.unequal) and self.digest in function.accepted,
            "graphs": len(watch.ran),
            "dynamo_ran": self.graphs.dynamo_ran(),
            "hit_limit": function.hit_limit,
        }

    def keep_results(self, names: list[str], tensors: list[torch.Tensor]) -> None:
        """To check that the next call does not overwrite them. Under CUDA graphs it may."""
        shared = {x.untyped_storage()._cdata for x in self.call.state.inputs}
        self.function.earlier = [
            (printable(name), x.detach(), copy)
            for name, x, copy in zip(names, tensors, self.seen.tensors if self.seen else [])
            if has_memory(x)
            and x.untyped_storage()._cdata not in shared
            and not self.facts["reuses_outputs"]
        ]

    def describe(self, outcome: Outcome, whole: set[int]) -> dict[str, Any]:
        """The tensors in `whole` are sent whole, and of the others the elements that are off."""

        def data(number: int) -> str:
            if number in whole:
                return raw_bytes(outcome.tensors[number]).hex()
            entry = self.unequal.get(number)
            return excerpt(outcome.tensors[number], entry.places).hex() if entry else ""

        numbers = iter(range(len(outcome.tensors)))
        call = dict(outcome.description, initial=[], damaged=[])
        for key in ("outputs", "gradients"):
            call[key] = [{**entry, "data": data(next(numbers))} for entry in call[key]]
        return {"calls": [{**call, "buffers": [data(number) for number in numbers]}]}

    def send_results(self) -> None:
        if self.seen is None:
            sides = {"eager": {"calls": []}, "compiled": {"calls": [], **self.compiled_report}}
            self.channel.send({"event": "results", **sides})
            return
        whole: set[int] = set()
        if (
            self.unequal
            and not self.facts["problem"]
            and self.expected.outline() == self.seen.outline()
        ):
            whole = {*range(len(self.expected.names)), *self.unequal}
        unequal = [
            {"tensor": number, "count": entry.count, "places": entry.places.tolist()}
            for number, entry in self.unequal.items()
        ]
        self.channel.send(
            {
                "event": "results",
                "eager": self.describe(self.expected, whole),
                "compiled": self.describe(self.seen, whole),
                "is_whole": bool(whole),
                "unequal": unequal,
                **self.compiled_report,
            }
        )

    def with_heartbeat(self, run: Callable[[], Any]) -> Callable[[], Any]:
        """Restarts the time limit before each run."""

        def timed() -> Any:
            self.channel.send({"event": "working"})
            return run()

        return timed

    def spreads(self, count: int) -> dict[str, Any]:
        assert self.seen
        run = self.with_heartbeat(self.run_eager)
        if not self.sampler:
            self.sampler = Sampler(self.call, run, (self.expected, self.seen), list(self.unequal))
        return self.sampler.up_to(count)

    def statistics(self, graphs: tuple[int, ...]) -> dict[str, Any]:
        function = self.function
        if graphs not in function.statistics:
            eager = self.with_heartbeat(lambda: self.call.run(function.eager))
            compiled = self.with_heartbeat(lambda: self.run_compiled(function.compiled))
            try:
                found = compare_distributions(self.call, eager, compiled, function.is_narrow)
            except Exception as error:
                found = {"problem": printable(f"{type(error).__name__}: {error}")}
            function.statistics[graphs] = found
        return function.statistics[graphs]

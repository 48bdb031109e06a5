"""Follows one run of a user's script, and compares each of its compiled calls with eager."""

from __future__ import annotations

import collections
import contextlib
import importlib
import json
import os
import traceback
from collections.abc import Callable
from typing import Any

import torch
from torch.utils._pytree import tree_leaves

from ..channel import Channel
from ..compiling import through_aoti
from ..environment import load_backend
from ..observe import describe_error
from ..support import warm_up
from . import workarounds
from .call import CallComparison, CompiledFunction, describe_inputs, describe_trace, record
from .float64 import errors_from_float64
from .graphs import Graphs
from .hook import Hook
from .inside import Inside
from .reach import has_memory, reachable
from .results import Call

CONFIGS = ("inductor", "dynamo", "functorch")

# For minimize, this many calls with one signature are always traced, or just one if it is large.
TRACED_CALLS = 4
SMALL_CALL = 1 << 16


def current_settings() -> dict[str, Any]:
    found = {}
    for name in CONFIGS:
        config = importlib.import_module(f"torch._{name}.config")
        values = (getattr(config, "get_config_copy", None) or config.shallow_copy_dict)()
        found.update({f"{name}.{key}": value for key, value in values.items()})
    return found


def inductor_options(options: dict[str, Any]) -> dict[str, Any]:
    mode = options.get("mode") or "default"
    own = importlib.import_module("torch._inductor").list_mode_options().get(mode, {})
    return {
        key.replace("-", "_"): x for key, x in {**own, **(options.get("options") or {})}.items()
    }


def compile_facts(options: dict[str, Any], usual: dict[str, Any]) -> dict[str, Any]:
    """How a call is compiled, with the settings that are not as usual as Python literals."""
    settings = current_settings()
    settings.update({f"inductor.{key}": x for key, x in inductor_options(options).items()})
    backend = options.get("backend") or "inductor"
    # Without ATen's kernels there may be none to choose, even if a variable has set that.
    usual = {
        key: x
        for key, x in usual.items()
        if not key.endswith(("gemm_backends", "conv_backends")) or "ATEN" in x
    }
    return {
        "backend": backend if isinstance(backend, str) else "",
        "dynamic": options.get("dynamic"),
        "reuses_outputs": backend == "cudagraphs" or bool(settings["inductor.triton.cudagraphs"]),
        "has_eagers_draws": bool(settings["inductor.fallback_random"]),
        "settings": {
            key: json.dumps(value) if isinstance(value, str) else repr(value)
            for key, value in settings.items()
            if isinstance(value, (int, float, str, type(None))) and value != usual.get(key)
        },
    }


def line_in(script: str, frames: Any) -> int:
    return next((frame.lineno for frame in reversed(frames) if frame.filename == script), 0)


def compiler_for(backend: str, change: dict[str, str]) -> Callable[..., Any]:
    """torch.compile, with this backend in place of the script's unless it is empty."""
    real = torch.compile

    def compile_it(model: Any, **options: Any) -> Any:
        if backend == "aoti":
            return lambda *args, **kwargs: through_aoti(
                lambda *inputs: model(*inputs, **kwargs), {}
            )(*args)
        if change["options"]:
            options = workarounds.with_options(
                options, inductor_options(options), change["options"]
            )
        if backend and backend != "inductor":
            options = {key: options[key] for key in options.keys() - {"mode", "options"}}
        return real(model, **{**options, **({"backend": load_backend(backend)} if backend else {})})

    return compile_it


def call_signature(call: Call, line: int) -> str:
    """Equal for calls that likely run the same ops. It decides only which calls are traced."""
    layouts = [(x.dtype, x.shape, x.stride(), x.requires_grad) for x in call.state.inputs]
    return repr((line, torch.is_grad_enabled(), layouts))


class Watcher:
    def __init__(
        self, channel: Channel, request: dict[str, Any], device: str, place: Callable[[int], str]
    ) -> None:
        self.place = place
        self.channel, self.request, self.script = channel, request, request["path"]
        self.process, self.usual = os.getpid(), current_settings()
        self.is_cpu_warm = device == "cpu"
        self.is_judging = True
        self.number = 0
        self.functions: dict[int, CompiledFunction] = {}
        self.counts: collections.Counter[Any] = collections.Counter()
        self.facts: dict[Any, dict[str, Any]] = {}  # of the last traced call of each kind
        self.graphs = Graphs()
        self.hook = Hook(self.on_call, compiler_for(request["backend"], request["change"]))

    def on_call(
        self, eager: Any, compiled: Any, options: dict[str, Any], args: Any, kwargs: Any
    ) -> Any:
        self.number += 1
        line, call = line_in(self.script, traceback.extract_stack()), None
        if os.getpid() != self.process:
            self.report_unseen("a call in a child process", line)
        elif not self.is_judging:
            self.channel.send({"event": "skipped", "place": self.place(line)})
        else:
            function = self.function_for(eager, compiled)
            self.graphs.is_in_call = True
            try:
                call = self.compare(function, options, args, kwargs, line)
            except Exception as error:  # ours, which a `try` in the script must not hide
                self.channel.send({"event": "broken", "error": describe_error(error)})
                os._exit(0)
            self.graphs.is_in_call = False
        # The script goes on with eager's result, whatever the compiler made of the call.
        result = eager(*args, **kwargs)
        if call:
            self.watch_backward(result, call, line)
        return result

    def function_for(self, eager: Any, compiled: Any) -> CompiledFunction:
        change, key = self.request["change"], id(compiled)
        if change["disabled"]:
            with contextlib.suppress(AttributeError, LookupError):  # it is not defined yet
                workarounds.disable(change["disabled"])
        if change["cloned"]:
            compiled = workarounds.with_clones(compiled, change["cloned"])
        return self.functions.setdefault(key, CompiledFunction(eager, compiled))

    def watch_backward(self, result: Any, call: Call, line: int) -> None:
        """Tells viewfuzz if the script's own backward pass is not the one that was judged."""
        judged, was_autocast = call.backward, torch._C._is_any_autocast_enabled()

        def on_backward(*_: Any) -> None:
            if self.hook.owner:
                return
            if judged == "nowhere":
                self.report_unseen("the backward pass of the call", line)
            elif torch.is_grad_enabled():
                self.report_unseen("a second derivative of the call", line)
            elif judged == "outside" and was_autocast and torch._C._is_any_autocast_enabled():
                self.channel.send({"event": "backward_in_autocast", "line": line})

        given = {id(x) for x in tree_leaves((call.args, call.kwargs))} | set(
            call.stand_ins.by_original
        )
        for _, tensor in reachable([("", result)]):
            if has_memory(tensor) and tensor.grad_fn and id(tensor) not in given:
                tensor.grad_fn.register_prehook(on_backward)

    def trace(
        self, function: CompiledFunction, call: Call, is_asked_for: bool = False
    ) -> dict[str, Any]:
        trace, outputs = record(call, self.script)
        tensors = (*trace.inputs, *trace.kept)
        function.is_narrow |= trace.uses_tf32 or any(
            x.is_floating_point() and x.element_size() < 4 for x in tensors
        )
        function.hidden += [("a tensor that a library keeps", x) for x in trace.hidden]
        return describe_trace(trace, outputs, is_asked_for)

    def begin(
        self, function: CompiledFunction, args: Any, kwargs: Any, line: int, backward: str
    ) -> tuple[Call, dict[str, Any]]:
        """The call, and its trace if one is due."""
        call, known = (
            Call(function.eager, args, kwargs, backward, function.hidden),
            len(function.hidden),
        )
        kind = id(function), call_signature(call, line)
        last = self.facts.get(kind)
        self.counts[kind] += 1
        if last and (self.counts[kind] > TRACED_CALLS or last["elements"] > SMALL_CALL):
            untraced = {
                "is_traced": False,
                "problem": "it was not traced",
                "steps": [],
                "outputs": [],
            }
            return call, {**last, **describe_inputs(call.state.inputs, False), **untraced}
        facts = self.trace(function, call)
        if len(function.hidden) > known:
            call.finish()
            call = Call(function.eager, args, kwargs, backward, function.hidden)
            facts = self.trace(function, call)
        self.facts[kind] = {**facts, "steps": [], "buffers": []}
        return call, facts

    def compare(
        self, function: CompiledFunction, options: dict[str, Any], args: Any, kwargs: Any, line: int
    ) -> Call | None:
        """Leaves all that the call can reach as it was."""
        self.channel.send({"event": "eager"})
        # Its backward pass may be what fails, and the script need not want one.
        for backward in (
            "inside" if line in self.request["autocast_lines"] else "outside",
            "nowhere",
        ):
            call, facts = self.begin(function, args, kwargs, line, backward)
            try:
                comparison = CallComparison(self.channel, self.hook, self.graphs, function, call)
                break
            except Exception as error:
                call.finish()
                if not call.leaves:
                    self.channel.send(
                        {
                            "event": "raised",
                            "place": self.place(line),
                            "error": describe_error(error),
                        }
                    )
                    return None
        if self.request["backend"]:
            options = {**options, "backend": self.request["backend"]}
        comparison.facts = {
            **facts,
            **compile_facts(options, self.usual),
            "place": self.place(line),
            "line": line,
            "number": self.number,
            "threads": torch.get_num_threads(),
        }
        if facts["device"] == "cpu" and comparison.facts["backend"] in ("inductor", ""):
            self.warm_up_cpu()
        comparison.announce()
        comparison.try_compiled(function.compiled, comparison.facts["has_eagers_draws"])
        comparison.send_results()
        self.serve(comparison, options)
        with contextlib.suppress(RuntimeError):  # a kernel may have faulted
            call.finish()
        return call

    def serve(self, comparison: CallComparison, options: dict[str, Any]) -> None:
        function, graphs = comparison.function, comparison.graphs_run
        while ask := (request := self.channel.receive()).get("ask"):
            if ask == "spreads":
                self.channel.send({"event": ask, **comparison.spreads(request["samples"])})
            elif ask == "statistics":
                self.channel.send({"event": ask, **comparison.statistics(graphs)})
            elif ask == "inside":
                inside = Inside(
                    comparison, options, inductor_options(options), self.allow_more_graphs
                )
                answer = inside.answer(request["tensor"], request["is_wrong"])
                self.channel.send({"event": ask, **answer})
            elif ask == "float64":
                self.channel.send({"event": ask, **errors_from_float64(comparison)})
            elif ask == "trace":
                comparison.facts.update(self.trace(function, comparison.call, is_asked_for=True))
                comparison.announce()
                comparison.send_results()
            else:
                comparison.announce()
                comparison.try_compiled(self.fallback_random_version(function, options), True)
                comparison.send_results()
        if request.get("next", "stop") == "stop":
            os._exit(0)
        if request["agrees"]:
            function.accepted.add(comparison.digest)
        self.is_judging = request["next"] == "judge"

    def fallback_random_version(
        self, function: CompiledFunction, options: dict[str, Any]
    ) -> Callable[..., Any]:
        if not function.with_fallback_random:
            # A mask is drawn in the order of memory, so layouts must stay as eager has them.
            own = {
                "fallback_random": True,
                "layout_optimization": False,
                "triton.cudagraphs": False,
            }
            plain = {key: options[key] for key in options.keys() - {"mode", "backend"}}
            function.with_fallback_random = self.hook.real(
                function.eager, **{**plain, "options": {**inductor_options(options), **own}}
            )
            if sum(1 for other in self.functions.values() if other.with_fallback_random) == 1:
                self.allow_more_graphs(torch._dynamo.config.cache_size_limit)
        return function.with_fallback_random

    def allow_more_graphs(self, count: int = 1) -> None:
        """Those that we compile count against the script's recompile limit."""
        torch._dynamo.config.cache_size_limit += count
        limits = ("cache_size_limit", "recompile_limit")
        self.usual |= {key: x for key, x in current_settings().items() if key.endswith(limits)}

    def warm_up_cpu(self) -> None:
        """The first C++ of a process is slow, and must not count against the script's time."""
        if self.is_cpu_warm:
            return
        self.is_cpu_warm = True
        self.channel.send({"event": "warming"})
        # The call will show any error.
        with contextlib.suppress(Exception), torch.random.fork_rng([]), self.hook.compiling():
            warm_up("inductor", "cpu")

    def report_unseen(self, what: str, line: int) -> None:
        self.channel.send({"event": "unseen", "place": self.place(line), "what": what})

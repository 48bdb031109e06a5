"""Sees which graphs Dynamo compiles and runs, so that a fallback to eager does not pass."""

from __future__ import annotations

import contextlib
import functools
import itertools
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from torch._dynamo import convert_frame
from torch._dynamo.output_graph import OutputGraph
from torch._dynamo.utils import counters


@dataclass
class Watch:
    ran: list[int] = field(default_factory=list)  # graphs, by the order in which they were made
    hit_limit: bool = False
    around_backend: Callable[[], Any] = contextlib.nullcontext


def limits_hit() -> int:
    words = ("limit reached", "limit exceeded")
    reasons = counters["unimplemented"].items()
    return sum(count for reason, count in reasons if any(word in reason for word in words))


def is_only_traced() -> bool:
    """In eager, torch.cond and its kin trace their functions with Dynamo, and compile nothing."""
    tracers = ("torch._higher_order_ops", "torch.nn.attention", "torch.export", "torch._export")
    callers = (frame.f_globals.get("__name__") for frame, _ in traceback.walk_stack(None))
    return any(str(name).startswith(tracers) for name in callers)


class Graphs:
    def __init__(self) -> None:
        self.watch = Watch()
        self.is_in_call = False
        self.unjudged_graphs = 0  # compiled outside of any call that was intercepted
        numbers, real = itertools.count(), OutputGraph.call_user_compiler

        def call_user_compiler(output: Any, *args: Any, **kwargs: Any) -> Any:
            self.unjudged_graphs += (
                not self.is_in_call and not output.export and not is_only_traced()
            )
            with self.watch.around_backend():
                compiled, number = real(output, *args, **kwargs), next(numbers)

            @functools.wraps(compiled, updated=())
            def run(*inputs: Any, **keywords: Any) -> Any:
                self.watch.ran.append(number)
                return compiled(*inputs, **keywords)

            return run if self.is_in_call and not output.export else compiled

        OutputGraph.call_user_compiler = call_user_compiler
        self.forget()

    @staticmethod
    def forget() -> None:
        """Resets Dynamo's counters, which so far hold only viewfuzz's own warm-up."""
        counters.clear()
        convert_frame.FRAME_COMPILE_COUNTER.clear()

    @contextlib.contextmanager
    def watching(self, around_backend: Callable[[], Any]) -> Iterator[Watch]:
        watch, hits = Watch(around_backend=around_backend), limits_hit()
        self.watch = watch
        try:
            yield watch
        finally:
            self.watch = Watch()
            watch.hit_limit = limits_hit() > hits

    @staticmethod
    def dynamo_ran() -> bool:
        return sum(convert_frame.FRAME_COMPILE_COUNTER.values()) > 0

    @staticmethod
    def inductor_ran() -> bool:
        """Inductor has a random generator of its own."""
        return bool(counters["inductor"])

"""Runs a program at its real sizes. Its tensors stay on the device, and only excerpts are sent."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import torch
from torch.utils._pytree import tree_leaves

from ..observe import describe_error, flat, observe
from ..scripts.outcome import difference, distances, excerpt
from ..scripts.trace import watching_ops
from ..support import call_once
from .rounding import SAMPLES, Rounding

Message = dict[str, Any]

MOST_ELEMENTS_ON_CPU = 1 << 26
MOST_ELEMENTS_ON_GPU = 1 << 32

MOST_RUNS = 8
MOST_ELEMENTS_RUN_AGAIN = 1 << 29


def farthest(eager: torch.Tensor, other: torch.Tensor) -> float:
    return max((float(apart.amax()) for _, apart in distances(eager, other)), default=0.0)


class RealSizeRuns:
    """`still_working` restarts the time limit."""

    def __init__(self, module: Any, device: str, still_working: Callable[[], None]) -> None:
        self.module, self.device, self.still_working = module, device, still_working
        self.eager: list[torch.Tensor] = []
        self.compiled: list[torch.Tensor] = []

    def check_sizes(self) -> None:
        most = MOST_ELEMENTS_ON_CPU if self.device == "cpu" else MOST_ELEMENTS_ON_GPU

        def measured(op: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
            result = op(*args, **kwargs)
            for x in tree_leaves(result):
                if isinstance(x, torch.Tensor) and x.numel() > most:
                    limit = f"the limit on {self.device} is {most}"
                    raise ValueError(f"a tensor has {x.numel()} elements, and {limit}")
            return result

        with watching_ops(measured):
            for _, inputs in self.module.make_calls("meta"):
                self.module.program(*inputs)

    def run(self, function: Callable[..., Any], kept: list[torch.Tensor]) -> Message:
        kept.clear()
        return observe(function, self.module.make_calls(self.device), self.device, kept=kept)

    def run_eager(self) -> Message:
        try:
            self.check_sizes()
        except Exception as error:
            return {"calls": [], "error": describe_error(error), "poisoned": False}
        return self.run(self.module.program, self.eager)

    def run_compiled(self, function: Callable[..., Any]) -> Message:
        """A race shows in some runs only, so this keeps the one that is farthest from eager."""
        side = self.run(function, self.compiled)
        elements = sum(map(len, self.eager))
        for _ in range(min(MOST_RUNS, MOST_ELEMENTS_RUN_AGAIN // max(elements, 1)) - 1):
            if "error" in side:
                break
            again: list[torch.Tensor] = []
            other = self.run(function, again)
            if "error" in other or self.distance_of(again) > self.distance_of(self.compiled):
                side, self.compiled = other, again
        return side

    def distance_of(self, tensors: list[torch.Tensor]) -> float:
        pairs = zip(self.eager, tensors)
        return max((farthest(a, b) for a, b in pairs if difference(a, b)), default=0.0)

    def rounded_otherwise(self, sample: int) -> list[torch.Tensor] | None:
        """None if that says nothing of how far off a compiler may be."""
        self.still_working()
        rounding = Rounding(sample)
        buffers, inputs = next(self.module.make_calls(self.device))
        try:
            with watching_ops(rounding.on_op):
                outputs, gradients = call_once(self.module.program, inputs)
        except RuntimeError:  # an op has no float64 kernel, or there is no room for it
            return None
        tensors = [flat(x) for x in (*outputs, *gradients, *buffers)]
        return tensors if rounding.is_bounded else None

    def excerpts(self) -> list[Message]:
        """Of each tensor in which the two sides differ, with how far rounding moves it."""
        if len(self.eager) != len(self.compiled):
            return []
        found = enumerate(map(difference, self.eager, self.compiled))
        unequal = {number: entry for number, entry in found if entry}
        apart = {n: farthest(self.eager[n], self.compiled[n]) for n in unequal}
        moved = dict.fromkeys(unequal, 0.0)
        for sample in range(SAMPLES):
            # More samples could only widen what is wide enough.
            if all(apart[n] <= moved[n] for n in unequal):
                break
            tensors = self.rounded_otherwise(sample)
            for n in unequal:
                distance = farthest(self.eager[n], tensors[n]) if tensors else math.inf
                moved[n] = max(moved[n], distance)
        return [
            {
                "tensor": n,
                "elements": len(self.eager[n]),
                "unequal": entry.count,
                "places": entry.places.tolist(),
                "eager": excerpt(self.eager[n], entry.places).hex(),
                "compiled": excerpt(self.compiled[n], entry.places).hex(),
                "distance": moved[n] if math.isfinite(moved[n]) else None,
            }
            for n, entry in unequal.items()
        ]

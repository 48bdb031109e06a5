"""Runs a slip's programs, and exits 1 if compiled differs from eager in results or gradients.

This uses none of viewfuzz's oracles, so a slip that they are blind to still counts, as a miss.
"""

from __future__ import annotations

import copy
import sys
from collections.abc import Callable
from typing import Any

import torch
from torch.utils._pytree import tree_leaves

from src.runtime.support import adapt_to_conda, backward

from .hand_slips import PREAMBLE


def results_of(function: Callable[..., Any], arguments: tuple[Any, ...]) -> list[Any]:
    arguments = copy.deepcopy(arguments)
    results = tree_leaves(function(*arguments))
    tensors = tuple(one for one in results if isinstance(one, torch.Tensor))
    leaves = [one for one in arguments if getattr(one, "requires_grad", False)]
    containers = [one for one in arguments if isinstance(one, (torch.Tensor, list, dict))]
    return [*results, *backward(leaves, tensors), *tree_leaves(containers)]


def run(function: Callable[..., Any], *calls: Any, **options: Any) -> None:
    compiled = torch.compile(function, **options)
    for call in calls:
        arguments = call if isinstance(call, tuple) else (call,)
        sides = results_of(compiled, arguments), results_of(function, arguments)
        for seen, right in zip(*sides, strict=True):
            if isinstance(right, torch.Tensor):
                torch.testing.assert_close(seen, right, equal_nan=True)
            elif seen != right:
                raise AssertionError(f"eager has {right!r}, and compiled {seen!r}")


adapt_to_conda()
names: dict[str, Any] = {}
exec(PREAMBLE, names)
exec(sys.argv[1], {**names, "run": run})

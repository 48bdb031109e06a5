"""How far eager's and the compiled results of a call are from those in float64."""

from __future__ import annotations

import contextlib
from typing import Any

import torch
from torch.utils._pytree import tree_map

from .call import CallComparison
from .noise import chunks, is_inexact, widened
from .outcome import flat_copy, reals
from .trace import watching_ops


def in_float64(op: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    def wide(value: Any) -> Any:
        is_narrow = is_inexact(value) and value.dtype not in (torch.float64, torch.complex128)
        return widened(value) if is_narrow or isinstance(value, torch.dtype) else value

    # What is written to keeps its dtype.
    if op.is_view or op._schema.is_mutable:
        return op(*args, **kwargs)
    return op(*tree_map(wide, args), **tree_map(wide, kwargs))


def largest_error(result: torch.Tensor, exact: torch.Tensor) -> float:
    """As a share of the largest finite element."""
    errors, sizes = [0.0], [0.0]
    for mine, right in zip(map(reals, chunks(result)), map(reals, chunks(exact))):
        errors.append(float((mine - right).abs().nan_to_num(0, 0).amax()))
        sizes.append(float(right.abs().nan_to_num(0, 0).amax()))
    return max(errors) / (max(sizes) or 1)


def errors_from_float64(comparison: CallComparison) -> dict[str, float]:
    """Over the outputs in which the two sides differ. Empty if the call cannot run in float64."""
    call, eager, compiled, exact = comparison.call, comparison.expected, comparison.seen, {}
    with contextlib.suppress(Exception):
        with torch.no_grad(), watching_ops(in_float64):
            returned = call.eager(*call.args, **call.kwargs)
        results = call.results_of(returned)
        exact = dict(zip(results.names, map(flat_copy, results.tensors)))
    call.restore()
    pairs = [
        (largest_error(eager.tensors[number], wide), largest_error(compiled.tensors[number], wide))
        for number, name in enumerate(eager.names)
        if compiled and number in comparison.unequal and (wide := exact.get(name)) is not None
        if wide.shape == eager.tensors[number].shape
        and wide.itemsize > eager.tensors[number].itemsize
    ]
    return dict(zip(("eager", "compiled"), map(max, zip(*pairs))))

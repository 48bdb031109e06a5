"""Runs a call in eager with every rounding pushed a little, to see how far its results may move."""

from __future__ import annotations

import math
from typing import Any

import torch
from torch.utils._pytree import tree_leaves, tree_map

from .script_state import has_memory
from .script_trace import rounds_factors

# These move or choose numbers, and round none.
EXACT_NAMES = """
    abs amax amin cat ceil clamp clamp_max clamp_min clone complex conj_physical constant_pad_nd
    embedding flip floor gather index index_copy index_put index_select lift_fresh masked_fill
    max maximum min minimum neg new_ones new_zeros ones ones_like relu repeat roll round scatter
    select_scatter sign slice_scatter sort squeeze stack t topk transpose tril triu trunc
    unsqueeze _unsafe_view where zero zeros zeros_like
"""
EXACT = set(EXACT_NAMES.split())

# These are rounded correctly, so there is nothing to push where float64 gives the same.
CORRECTLY_ROUNDED = {"add", "sub", "rsub", "mul", "copy", "_to_copy", "fill", "full", "full_like"}

UNITS_OF_FLOAT32 = 4  # library functions err by that much; narrower dtypes are computed in float32
TF32_EPSILON = 2**-10


def is_inexact(value: Any) -> bool:
    return has_memory(value) and (value.is_floating_point() or value.is_complex())


def widened(value: Any) -> Any:
    if isinstance(value, torch.dtype) and value.is_floating_point:
        return torch.float64
    if not is_inexact(value):
        # An op may write to it, and is run once more on the original.
        return value.clone() if has_memory(value) else value
    return value.to(torch.complex128 if value.is_complex() else torch.float64, copy=True)


def typical(tensor: torch.Tensor) -> float:
    sizes = widened(tensor).abs().nan_to_num(0, 0)
    return float(sizes.square().mean().sqrt()) if sizes.numel() else 0.0


class Noise:
    """Samples come in pairs that push in opposite directions, so one of each flips a near tie."""

    def __init__(self, sample: int) -> None:
        self.sign = 1 if sample % 2 == 0 else -1
        self.is_even = sample < 2  # all numbers go the same way
        self.generator = torch.Generator().manual_seed(sample // 2)

    def directions(self, like: torch.Tensor) -> torch.Tensor:
        def draw() -> torch.Tensor:
            signs = torch.randint(0, 2, like.shape, generator=self.generator, device="cpu") * 2 - 1
            return (signs.abs() if self.is_even else signs).to(like.device) * self.sign

        return draw() + 1j * draw() if like.is_complex() else draw()

    def on_op(self, op: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        schema = getattr(op, "_schema", None)
        name = schema.name.removeprefix("aten::").rstrip("_") if schema else ""
        if name in EXACT or getattr(op, "is_view", False):
            return op(*args, **kwargs)
        exact = (
            op(*tree_map(widened, args), **tree_map(widened, kwargs))
            if name in CORRECTLY_ROUNDED
            else None
        )
        is_pointwise = name in CORRECTLY_ROUNDED or torch.Tag.pointwise in getattr(op, "tags", ())
        source = next(filter(is_inexact, tree_leaves(args)), None)
        source_size = 0.0 if is_pointwise or source is None else typical(source)
        result = op(*args, **kwargs)

        parameters = schema.arguments if schema else []
        written = [x for p, x in zip(parameters, args) if p.alias_info and p.alias_info.is_write]
        for tensor in {id(x): x for x in tree_leaves((result, written)) if has_memory(x)}.values():
            if "empty" in name and not tensor.is_complex():
                tensor.copy_(self.directions(tensor) + 1)
            if not is_inexact(tensor) or tensor.numel() == 0 or 0 in tensor.stride():
                continue
            wide = widened(tensor)
            size = wide.abs().nan_to_num(0, 0)
            if exact is not None and exact.shape == wide.shape:
                size *= (exact != wide) | (tensor.dtype == wide.dtype) & (
                    wide != wide.to(torch.float32 if not wide.is_complex() else torch.complex64)
                )
            elif not is_pointwise:
                terms = max(1, source.numel() / tensor.numel()) if source is not None else 1
                narrowing = min(1, torch.finfo(torch.float32).eps / torch.finfo(tensor.dtype).eps)
                size += (typical(tensor) + source_size) * max(narrowing * math.sqrt(terms), 0.25)
            epsilon = torch.finfo(tensor.dtype).eps
            epsilon *= UNITS_OF_FLOAT32 if epsilon < TF32_EPSILON / 2 else 1
            tensor.copy_(
                wide
                + self.directions(tensor)
                * size
                * (TF32_EPSILON if rounds_factors(op, args) else epsilon)
            )
        return result


def distance(sample: torch.Tensor, eager: torch.Tensor) -> float:
    """The farthest that an element has moved. Integers that move at all may be anything."""
    if sample.shape != eager.shape or sample.dtype != eager.dtype:
        raise ValueError("the shape of a result depends on rounding or on chance")
    if eager.numel() == 0:
        return 0.0
    if not is_inexact(eager):
        return 0.0 if torch.equal(sample, eager) else math.inf
    wide = widened(eager)
    return (
        float(
            ((widened(sample) - wide).abs().nan_to_num(math.inf, math.inf))[wide.isfinite()].amax()
        )
        if wide.isfinite().any()
        else 0.0
    )


def least_distance(eager: torch.Tensor) -> float:
    """For arithmetic that no op shows, as in NumPy or in a user's kernel."""
    return torch.finfo(eager.dtype).eps * typical(eager) if is_inexact(eager) else 0.0

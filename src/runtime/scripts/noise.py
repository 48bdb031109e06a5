"""A noise run: a call in eager, with each op's result perturbed as far as rounding could."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Sequence
from typing import Any

import torch
from torch.utils._pytree import tree_leaves, tree_map

from .reach import has_memory
from .trace import uses_tf32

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

SUMS = {"sum", "cumsum"}

UNITS_OF_FLOAT32 = 4  # library functions err by that much; narrower dtypes are computed in float32
TF32_EPSILON = 2**-10


def is_inexact(value: Any) -> bool:
    # Forward-mode autograd has zeros that take no memory, and cannot be written to.
    is_real = has_memory(value) and not value._is_zerotensor()
    return is_real and (value.is_floating_point() or value.is_complex())


def widened(value: Any) -> Any:
    if isinstance(value, torch.dtype) and value.is_floating_point:
        return torch.float64
    if not is_inexact(value):
        # An op may write to it, and is run once more on the original.
        return value.clone() if has_memory(value) else value
    return value.to(torch.complex128 if value.is_complex() else torch.float64, copy=True)


def in_float64(op: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> torch.Tensor | None:
    """The op's one result from wider operands, if it takes those and draws no random numbers."""
    if torch.Tag.nondeterministic_seeded not in getattr(op, "tags", ()):
        with contextlib.suppress(RuntimeError, TypeError):
            result = op(*tree_map(widened, args), **tree_map(widened, kwargs))
            return result if has_memory(result) else None
    return None


def chunks(tensor: torch.Tensor) -> Sequence[torch.Tensor]:
    """Views that are small enough for their temporaries to stay in the cache. A GPU likes more."""
    most = 1 << (24 if tensor.is_cuda else 17)
    if tensor.numel() <= most:
        return [tensor]
    dim = next(dim for dim, size in enumerate(tensor.shape) if size > 1)
    parts = tensor.split(max(1, tensor.shape[dim] * most // tensor.numel()), dim)
    return [chunk for part in parts for chunk in chunks(part)]


def typical(tensor: torch.Tensor) -> float:
    squares = (widened(x).abs().nan_to_num_(0, 0).square_().sum() for x in chunks(tensor))
    return math.sqrt(float(sum(squares)) / max(1, tensor.numel()))


def adds_exactly(op: Any, args: tuple[Any, ...], kwargs: dict[str, Any], dtype: Any) -> bool:
    """Whether every partial sum, in any order, is exact in this dtype, as when ones are counted."""
    terms = args[0]
    if not is_inexact(terms) or terms.dtype != dtype or terms.is_complex() or terms.numel() == 0:
        return False
    largest = float(op(terms.abs(), *args[1:], **kwargs).max())
    if not 0 < largest < math.inf:
        return False
    step = math.ldexp(torch.finfo(dtype).eps, math.frexp(largest)[1])
    return not any(widened(chunk).remainder_(step).any() for chunk in chunks(terms))


class Noise:
    """Samples come in pairs that push in opposite directions, so one of each flips a near tie."""

    def __init__(self, sample: int) -> None:
        self.sign = 1 if sample % 2 == 0 else -1
        self.is_even = sample < 2  # all numbers go the same way
        self.seed = sample // 2
        self.generators: dict[torch.device, torch.Generator] = {}
        # Whether a compiler might rightly get a finite number where eager has none.
        self.may_overflow = False

    def directions(self, like: torch.Tensor) -> torch.Tensor:
        if like.device not in self.generators:
            self.generators[like.device] = torch.Generator(like.device).manual_seed(self.seed)

        def draw() -> torch.Tensor:
            signs = torch.ones(like.shape, dtype=torch.int8, device=like.device)
            if not self.is_even:
                signs = signs.random_(2, generator=self.generators[like.device]) * 2 - 1
            return signs * self.sign

        return draw() + 1j * draw() if like.is_complex() else draw()

    def on_op(self, op: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        schema = getattr(op, "_schema", None)
        name = schema.name.removeprefix("aten::").rstrip("_") if schema else ""
        if name in EXACT or getattr(op, "is_view", False):
            return op(*args, **kwargs)
        exact = in_float64(op, args, kwargs) if name in CORRECTLY_ROUNDED else None
        is_pointwise = name in CORRECTLY_ROUNDED or torch.Tag.pointwise in getattr(op, "tags", ())
        source = next(filter(is_inexact, tree_leaves(args)), None)
        source_size = 0.0 if is_pointwise or source is None else typical(source)
        is_sum = name in SUMS and not schema.is_mutable if schema else False
        result = op(*args, **kwargs)
        if is_sum and adds_exactly(op, args, kwargs, result.dtype):
            return result

        parameters = schema.arguments if schema else []
        written = [x for p, x in zip(parameters, args) if p.alias_info and p.alias_info.is_write]
        for tensor in {id(x): x for x in tree_leaves((result, written)) if has_memory(x)}.values():
            if "empty" in name and not tensor.is_complex():
                tensor.copy_(self.directions(tensor) + 1)
            if not is_inexact(tensor) or tensor.numel() == 0 or 0 in tensor.stride():
                continue
            if tensor.is_complex() or tensor.element_size() < 4:
                self.may_overflow = True
            elif not self.may_overflow and not math.isfinite(tensor.sum()):
                unrounded = exact if written or exact is not None else in_float64(op, args, kwargs)
                self.may_overflow = (
                    unrounded is None
                    or unrounded.shape != tensor.shape
                    or bool((unrounded.isfinite() & ~tensor.isfinite()).any())
                )
            epsilon, summed = torch.finfo(tensor.dtype).eps, 0.0
            if not is_pointwise:
                terms = max(1, source.numel() / tensor.numel()) if source is not None else 1
                narrowing = min(1, torch.finfo(torch.float32).eps / epsilon)
                summed = (typical(tensor) + source_size) * max(narrowing * math.sqrt(terms), 0.25)
            epsilon *= UNITS_OF_FLOAT32 if epsilon < TF32_EPSILON / 2 else 1
            self.push(tensor, exact, summed, TF32_EPSILON if uses_tf32(op, args) else epsilon)
        return result

    def push(self, tensor: torch.Tensor, exact: Any, summed: float, epsilon: float) -> None:
        """`summed` is the size of the terms behind each element, where those may have cancelled."""
        is_comparable = exact is not None and exact.shape == tensor.shape
        for chunk, unrounded in zip(chunks(tensor), chunks(exact if is_comparable else tensor)):
            wide = widened(chunk)
            if is_comparable:
                is_rounded = unrounded != wide
                if chunk.dtype == wide.dtype:  # nothing is wider, so go by its spare digits
                    narrow = torch.complex64 if wide.is_complex() else torch.float32
                    is_rounded |= wide != wide.to(narrow)
                if not is_rounded.any():
                    continue
            size = wide.abs().nan_to_num_(0, 0).add_(summed).mul_(epsilon)
            chunk.copy_(
                wide + self.directions(chunk) * (size * is_rounded if is_comparable else size)
            )

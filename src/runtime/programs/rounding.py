"""An eager run at real sizes, with each result pushed as far as a correct compiler could be off."""

from __future__ import annotations

import math
from typing import Any

import torch
from torch.utils._pytree import tree_leaves, tree_map

from ..scripts.noise import CORRECTLY_ROUNDED, EXACT, Noise, is_inexact, widened

SUMS = {"sum", "mean", "cumsum"}
PRODUCTS = {"mm", "bmm", "addmm", "mv", "dot"}

# Their error is small beside their result. Other functions may be computed as a difference.
RELATIVE = {"div", "sqrt", "rsqrt", "exp", "reciprocal", "pow", "_softmax", "var", "std"}

FLOAT32 = torch.finfo(torch.float32)
UNITS_OF_A_FUNCTION = 4

# A sum of n terms in any order is off by under n * eps / 2 of their magnitudes, and a compiler may
# be four times as far off as these runs are.
ERROR_OF_A_TERM = FLOAT32.eps / 8

# Both ways along each of four patterns.
SAMPLES = 8


def largest(tensor: torch.Tensor) -> float:
    return float(tensor.abs().amax()) if tensor.numel() else 0.0


def count_terms(op: Any, name: str, args: tuple[Any, ...], operands: list[torch.Tensor]) -> int:
    """Along the dims that the op folds and keeps, as softmax does."""
    named = dict(zip((parameter.name for parameter in op._schema.arguments), args))
    if name in PRODUCTS:
        return operands[-1].shape[-min(2, operands[-1].dim())]
    if isinstance(named.get("dim"), int) and operands[0].dim() > 0 and name[-8:] != "backward":
        return operands[0].shape[named["dim"]]
    return math.prod(named.get("normalized_shape", ()))


def adds_exactly(operands: list[torch.Tensor], mass: torch.Tensor) -> bool:
    """Whether float32 holds every partial sum, in any order."""
    steps = largest(mass)
    for operand in operands:
        scale = next((k for k in (1, 4, 16) if not (operand.double() * k).frac().any()), math.inf)
        steps *= scale
    return steps <= 2**24


class Rounding(Noise):
    def __init__(self, sample: int) -> None:
        super().__init__(sample)
        self.pattern = sample // 2
        self.is_bounded = True  # no infinity or NaN came up, whose sign or presence is open

    def pattern_for(self, result: torch.Tensor, error: torch.Tensor) -> torch.Tensor:
        """Errors on few distinct numbers do not cancel like random ones, so most aren't random."""
        if self.pattern in (1, 2):
            return ((error if self.pattern == 1 else result) >= 0) * 2 * self.sign - self.sign
        return self.directions(result)

    def on_op(self, op: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        name = op._schema.name.removeprefix("aten::").rstrip("_")
        if name in EXACT or op.is_view or "empty" in name:
            return op(*args, **kwargs)
        operands = [x for x in tree_leaves(args) if isinstance(x, torch.Tensor)]
        terms = count_terms(op, name, args, operands) if operands else 1
        first = largest(operands[0]) if operands and is_inexact(operands[0]) else 0.0

        def in_float64(change: Any) -> list[Any]:
            wide = tree_map(lambda x: change(widened(x)) if is_inexact(x) else widened(x), args)
            return tree_leaves(op(*wide, **tree_map(widened, kwargs)))

        def pushed(x: torch.Tensor) -> torch.Tensor:
            return x.addcmul_(x, self.directions(x).double(), value=FLOAT32.eps * math.sqrt(terms))

        adds = name in SUMS or name in PRODUCTS
        precise = in_float64(pushed if name not in CORRECTLY_ROUNDED and not adds else lambda x: x)
        mass = in_float64(torch.abs_)[0].abs() if adds else None
        result = op(*args, **kwargs)
        for tensor, unrounded in zip(tree_leaves(result), precise):
            if not is_inexact(tensor) or tensor.numel() == 0:
                continue
            self.is_bounded &= bool(tensor.isfinite().all())
            folded = max(terms, operands[0].numel() // tensor.numel() if operands else 1)
            own = torch.finfo(tensor.dtype)
            slack: Any = 0.0
            if mass is not None:
                if not adds_exactly(operands, mass):
                    slack = mass * (folded * ERROR_OF_A_TERM)
                # cuBLAS may add the parts of a product in 16 bits.
                if name in PRODUCTS and own.bits < 32:
                    slack = slack + own.eps * largest(tensor)
            elif name not in CORRECTLY_ROUNDED:
                scale = tensor.abs().double() if name in RELATIVE else largest(tensor) + first + 1
                slack = scale * (UNITS_OF_A_FUNCTION * FLOAT32.eps + folded * ERROR_OF_A_TERM)
            error = unrounded - tensor
            size = error.abs().double() + slack
            is_rounded = (size > 0) | (name == "mean" or unrounded.dtype != torch.float64)
            size += own.eps * tensor.abs() + max(FLOAT32.tiny, own.tiny * own.eps)
            tensor.copy_(size.mul_(is_rounded).mul_(self.pattern_for(tensor, error)).add_(tensor))
        return result

"""Compares one piece's compiled result with eager's, from the same operands."""

from __future__ import annotations

import math
from typing import Any

import torch

from .noise import is_inexact
from .outcome import difference, flat_copy, reals
from .spread import OWN_FACTOR

# Rounding is measured on an even sample of the elements, and on those that are furthest off.
SAMPLE = 4096

# An error in many elements shows sooner, in their root mean square. It may be this many times how
# far they move. A 16-bit op is computed in float32 and rounded once, so it is held more tightly.
MEAN_FACTOR, NARROW_MEAN_FACTOR = 8, 1.25
LEAST_FOR_A_MEAN = 64


def apart(a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    same = (a == b) | (a.isnan() & b.isnan())
    return (a - b).abs().nan_to_num(math.inf, math.inf).masked_fill(same, 0).amax(1)


def mean_square_root(sizes: torch.Tensor) -> float:
    return float(sizes.square().mean().sqrt()) if len(sizes) else 0.0


class PieceError:
    def __init__(self, eager: torch.Tensor, compiled: torch.Tensor) -> None:
        mine, theirs = flat_copy(eager), flat_copy(compiled)
        found = difference(mine, theirs)
        even = torch.arange(0, len(mine), len(mine) // SAMPLE // 2 * 2 + 1, device=mine.device)
        self.shape, self.evenly, self.is_equal = eager.shape, len(even), found is None
        self.places = torch.cat([even, found.places]) if found else even
        self.eager, self.compiled = reals(mine[self.places]), reals(theirs[self.places])
        self.sizes = self.eager.abs().nan_to_num(0, 0).amax(1)
        self.is_inexact = is_inexact(eager)
        self.tiny = torch.finfo(eager.dtype).tiny if self.is_inexact else 0.0
        self.moved = self.sizes * (torch.finfo(eager.dtype).eps if self.is_inexact else 0.0)
        self.mean_factor = NARROW_MEAN_FACTOR if eager.element_size() < 4 else MEAN_FACTOR

    def add_noise_run(self, result: torch.Tensor) -> None:
        if result.shape == self.shape:
            sample = reals(flat_copy(result)[self.places])
            self.moved = torch.maximum(self.moved, apart(self.eager, sample))

    def evenly_taken(self, sizes: torch.Tensor) -> torch.Tensor:
        return sizes[: self.evenly][self.moved[: self.evenly].isfinite()]

    def least_visible(self) -> float:
        """How large an error in every element must be to be seen, as a share of the element."""
        size = mean_square_root(self.evenly_taken(self.sizes))
        factor = self.mean_factor if self.evenly >= LEAST_FOR_A_MEAN else OWN_FACTOR
        return factor * mean_square_root(self.evenly_taken(self.moved)) / size if size else 0.0

    def wrong_element(self) -> dict[str, Any] | None:
        """The one that is furthest off, if rounding does not explain them all."""
        if self.is_equal:
            return None
        errors = apart(self.eager, self.compiled)
        usual = max(float(self.moved[: self.evenly].median()), self.tiny)
        excess = (errors / self.moved.clamp(min=usual)).nan_to_num(0, math.inf)
        if not self.is_inexact:  # an integer that moves at all may go anywhere
            is_wrong = bool(errors.any() and not self.moved.any())
        else:
            is_wrong = float(excess.max()) > OWN_FACTOR or (
                self.evenly >= LEAST_FOR_A_MEAN
                and mean_square_root(self.evenly_taken(errors))
                > self.mean_factor * mean_square_root(self.evenly_taken(self.moved)) + self.tiny
            )
        if not is_wrong:
            return None
        worst = int(excess.argmax())
        index = torch.unravel_index(self.places[worst], self.shape) if self.shape else ()
        return {
            "element": f"[{', '.join(str(int(one)) for one in index)}]" if index else "",
            "eager": f"{float(self.eager[worst, 0]):.7g}",
            "compiled": f"{float(self.compiled[worst, 0]):.7g}",
        }

"""Measures how far rounding can move a call's results, where eager and compiled differ."""

from __future__ import annotations

import contextlib
import math
import sys
from collections.abc import Callable
from typing import Any

import torch

from .noise import Noise, chunks, is_inexact
from .outcome import Outcome, distances, reals
from .results import Call
from .trace import watching_ops

# An element is explained if it is off by no more than this many times as far as it has moved.
OWN_FACTOR = 16

# Where the ops cannot be watched, the inputs are pushed instead, as far as bfloat16 would round.
COARSE_PUSH = 2**-7

IS_COMPILING_FUNCTIONS = {"is_compiling", "is_dynamo_compiling"}


def median(tensor: torch.Tensor) -> float:
    """Of the magnitudes of an even sample, at a stride that few shapes are a multiple of."""
    sizes = reals(tensor[:: len(tensor) // 65_536 * 2 + 1]).abs()
    return float(sizes.nan_to_num(0, 0).median())


class Spread:
    """How far each element of one of eager's tensors has moved."""

    def __init__(self, eager: torch.Tensor, compiled: torch.Tensor) -> None:
        self.eager, self.compiled = eager, compiled
        wide = eager.dtype in (torch.float64, torch.complex128)
        self.moved = eager.new_zeros(len(eager), dtype=torch.float64 if wide else torch.float32)
        self.epsilon = torch.finfo(eager.dtype).eps if is_inexact(eager) else 0.0
        self.is_unrepeatable = False
        sizes = (reals(chunk).abs().nan_to_num(0, 0) for chunk in chunks(eager))
        peaks, squares = zip(*((float(x.amax()), float(x.square().sum())) for x in sizes))
        self.largest, self.typical = max(peaks), math.sqrt(sum(squares) / len(eager))

    def farthest(self, sample: torch.Tensor | None) -> float:
        if sample is None:
            return math.inf
        return max((float(x.amax()) for _, x in distances(self.eager, sample)), default=0.0)

    def add(self, sample: torch.Tensor | None) -> None:
        if sample is None:  # its shape depends on rounding
            self.moved.fill_(math.inf)
            return
        for chunk, apart in distances(self.eager, sample):
            self.moved[chunk] = torch.maximum(self.moved[chunk], apart.to(self.moved.dtype))

    def first_unexplained(self, trusts_samples: bool) -> int | None:
        """An element that may be within the tensor's spread only because others move so far."""
        usual = median(self.moved) if trusts_samples and self.epsilon else 0.0
        usual = max(usual, self.epsilon * median(self.eager))
        for chunk, apart in distances(self.eager, self.compiled):
            own = reals(self.eager[chunk]).abs().nan_to_num(0, 0).amax(1) * self.epsilon
            if trusts_samples:
                own = torch.maximum(own, self.moved[chunk].double())
            tiny = torch.finfo(self.eager.dtype).tiny if self.epsilon else 0.0
            beyond = (apart > OWN_FACTOR * own.clamp(min=max(usual, tiny))).nonzero()
            if len(beyond):
                return chunk.start + int(beyond[0, 0])
        return None

    def describe(self, is_coarse: bool, may_overflow: bool) -> dict[str, Any]:
        finite = torch.cat([reals(x).isfinite().all(1) for x in chunks(self.eager)])
        distance = float(self.moved.masked_fill(~finite, 0).amax())
        # There is arithmetic that no op shows, as in NumPy or in a user's kernel.
        distance = max(distance, (max(self.epsilon, is_coarse * COARSE_PUSH)) * self.typical)
        if self.is_unrepeatable or (not self.epsilon and (distance > 0 or is_coarse)):
            distance = math.inf
        doubt = self.first_unexplained(not is_coarse and not self.is_unrepeatable)
        return {
            "distance": distance if math.isfinite(distance) else None,
            "largest": self.largest,
            "overflows": may_overflow or is_coarse or bool(self.moved[~finite].any()),
            "unexplained": doubt,
            "why": "eager itself gives another result each time"
            if self.is_unrepeatable
            else "how far rounding may move it cannot be measured"
            if is_coarse
            else "rounding does not move it that far, though it may be to blame",
        }


class Sampler:
    """Runs eager again and again. `run` gives a run's Outcome, and restores the state."""

    def __init__(
        self,
        call: Call,
        run: Callable[[], Outcome],
        sides: tuple[Outcome, Outcome],
        numbers: list[int],
    ) -> None:
        self.call, self.run, (self.eager, self.compiled) = call, run, sides
        self.spreads = {n: Spread(self.eager.tensors[n], self.compiled.tensors[n]) for n in numbers}
        self.mismatches = [
            key
            for key in {**self.eager.form, **self.compiled.form}
            if self.eager.form.get(key) != self.compiled.form.get(key)
        ]
        self.taken = self.watched = 0
        self.may_overflow = False
        self.unstable = ""  # why a difference in anything but data proves nothing
        self.repeat()

    def tensor_in(self, sample: Outcome, number: int) -> torch.Tensor | None:
        mine, names = self.eager.tensors[number], self.eager.names
        if number >= len(names):
            return sample.tensors[number - len(names) + len(sample.names)]
        if names[number] not in sample.names:
            return None
        place = number if names == sample.names else sample.names.index(names[number])
        theirs = sample.tensors[place]
        return theirs if (theirs.dtype, theirs.shape) == (mine.dtype, mine.shape) else None

    def note_form(self, sample: Outcome, reason: str) -> None:
        varies = any(sample.form.get(key) != self.eager.form.get(key) for key in self.mismatches)
        if varies or sample.outline() != self.eager.outline():
            self.unstable = self.unstable or reason

    def repeat(self) -> None:
        """Finds out whether the call depends on what cannot be put back, such as an iterator."""

        def listen(frame: Any, event: str, _: Any) -> None:
            if event == "call" and frame.f_code.co_name in IS_COMPILING_FUNCTIONS:
                asker = str(frame.f_back.f_globals.get("__name__"))
                if not asker.startswith("torch."):
                    self.unstable = "the code asks whether it is being compiled"

        try:
            sys.setprofile(listen if any(role == "effect" for role, _ in self.mismatches) else None)
            again = self.run()
        except Exception:
            again = None
        finally:
            sys.setprofile(None)
        if again is None:
            self.unstable = "eager fails when it is run again"
        else:
            self.note_form(again, "eager itself gives another result each time")
        for number, spread in self.spreads.items():
            # Atomic additions come in any order.
            allowed = math.sqrt(spread.epsilon) * spread.typical
            spread.is_unrepeatable = (
                spread.farthest(again and self.tensor_in(again, number)) > allowed
            )

    def push_inputs(self, noise: Noise) -> None:
        for buffer in filter(is_inexact, self.call.state.buffers):
            wide = buffer.to(torch.complex128 if buffer.is_complex() else torch.float64)
            buffer.copy_(wide * (1 + noise.directions(buffer).to(wide.dtype) * COARSE_PUSH))

    def sample(self, noise: Noise) -> Outcome | None:
        """None if the push has led where the script cannot go, as to a probability above 1."""
        with contextlib.suppress(Exception):
            with watching_ops(noise.on_op):
                outcome = self.run()
            self.watched += 1
            return outcome
        with contextlib.suppress(Exception):
            if self.watched == 0:
                self.push_inputs(noise)
                return self.run()
        self.call.restore()
        return None

    def up_to(self, count: int) -> dict[str, Any]:
        while self.taken < count:
            noise, was_coarse = Noise(self.taken), self.watched == 0
            self.taken += 1
            if not (outcome := self.sample(noise)):
                continue
            self.may_overflow |= noise.may_overflow
            self.note_form(outcome, "it depends on rounding")
            for number, spread in self.spreads.items():
                if was_coarse and self.watched:
                    spread.moved.zero_()
                spread.add(self.tensor_in(outcome, number))
        # A few samples that went through stand for too little.
        is_coarse = self.watched < self.taken / 4
        spreads = [
            {"tensor": number, **spread.describe(is_coarse, self.may_overflow)}
            for number, spread in self.spreads.items()
        ]
        return {"spreads": spreads, "unstable": self.unstable}

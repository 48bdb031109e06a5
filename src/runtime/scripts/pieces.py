"""Judges a call piece by piece, so that what rounding explains does not grow with a model's depth.

The call is compiled once more with taps, which record each piece's result and gradient. Then the
same graphs run in eager, and each tap hands on what the compiled run had there.
"""

from __future__ import annotations

import collections
import contextlib
import itertools
from collections.abc import Callable, Iterator
from typing import Any

import torch

from .noise import Noise, is_inexact
from .outcome import Outcome, reals
from .piece_errors import PieceError
from .results import Call
from .taps import LISTENERS, Tap, add_taps, is_tap
from .trace import watching_ops

# A tap's number, whether it is for the gradient, and how often it was passed before.
Key = tuple[int, bool, int]
Visit = Callable[[Key, torch.Tensor], torch.Tensor]

# Noise runs. If the first few do not explain a difference, more are taken.
SAMPLE_COUNTS = (2, 10)

# To see what the pieces' errors do to the call's results, they are made this many times as large.
GAIN = 4

# The untouched call has those errors if its results lie this much of the way in their direction,
# and by this many standard deviations.
LEAST_SHARE, LEAST_DEVIATIONS = 0.4, 6


def random_state(tensor: torch.Tensor) -> torch.Tensor:
    return torch.cuda.get_rng_state(tensor.device) if tensor.is_cuda else torch.get_rng_state()


class Pieces:
    """`compile_it(backend)` compiles the call's function. `around_run()` goes around each run."""

    def __init__(
        self,
        call: Call,
        backend: Callable[..., Any],
        compile_it: Callable[[Callable[..., Any]], Callable[..., Any]],
        around_run: Callable[[], Any],
        by_module: bool,
    ) -> None:
        self.call, self.around_run = call, around_run
        self.taps: list[Tap] = []
        self.values: dict[Key, torch.Tensor] = {}  # of the compiled run
        self.errors: dict[Key, PieceError] = {}  # in the order in which eager comes by
        self.inputs: dict[int, list[tuple[Any, ...]]] = collections.defaultdict(list)  # by graph
        self.makers: dict[int, Key] = {}  # by the storage that was made or written
        self.autocast: dict[int, torch.dtype] = {}  # by tap
        self.in_eager: Callable[[], Any] | None = None
        numbers = itertools.count()

        def with_taps(module: torch.fx.GraphModule, example: list[Any]) -> Callable[..., Any]:
            number = next(numbers)
            eager, compiled = (
                add_taps(module, number, self.taps, by_module),
                backend(module, example),
            )

            def run(*inputs: Any) -> Any:
                if not self.in_eager:
                    self.inputs[number].append(inputs)
                    return compiled(*inputs)
                with self.in_eager():
                    return eager.forward(*inputs)

            return run

        self.function = compile_it(with_taps)

    @contextlib.contextmanager
    def listening(self, visit: Visit) -> Iterator[None]:
        counts: collections.Counter[tuple[int, bool]] = collections.Counter()

        def listen(number: int, is_gradient: bool, tensor: torch.Tensor) -> torch.Tensor:
            key = number, is_gradient, counts[number, is_gradient]
            counts[number, is_gradient] += 1
            result = torch.empty_like(tensor).copy_(visit(key, tensor))
            for one in () if is_gradient else (tensor, result):
                self.makers[one.untyped_storage()._cdata] = key
            return result

        LISTENERS.append(listen)
        try:
            with self.around_run():
                yield
        finally:
            LISTENERS.pop()
            self.call.restore()

    def run_compiled(self) -> None:
        def record(key: Key, tensor: torch.Tensor) -> torch.Tensor:
            if key[1] or self.taps[key[0]].node.op != "placeholder":
                self.values[key] = tensor.detach().clone()
            return tensor

        with self.listening(record):
            self.call.run(self.function)

    def run_eager(self, visit: Visit, noise: Noise | None = None) -> tuple[Outcome, list[Any]]:
        """Also gives the tap, if any, that each of the outcome's tensors comes from."""

        def on_op(op: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
            return op(*args, **kwargs) if is_tap(op) or not noise else noise.on_op(op, args, kwargs)

        self.in_eager = (lambda: watching_ops(on_op)) if noise else contextlib.nullcontext
        self.makers.clear()
        with self.listening(visit):
            results, gradients = self.call.run(self.function, self.in_eager)
            tensors = (*results.tensors, *gradients.tensors, *self.call.state.buffers)
            makers = [self.makers.get(one.untyped_storage()._cdata) for one in tensors]
            return Outcome.of(self.call, results, gradients), makers

    def compiled_value(self, key: Key, tensor: torch.Tensor) -> torch.Tensor:
        value = self.values.get(key, tensor)
        return value if (value.shape, value.dtype) == (tensor.shape, tensor.dtype) else tensor

    def compare(self) -> list[Any]:
        """Gives the tap that each of the call's tensors comes from."""
        states: dict[torch.device, torch.Tensor] = {}
        drawing = set()  # the nodes before a piece with random numbers, which no gradient can match

        def visit(key: Key, tensor: torch.Tensor) -> torch.Tensor:
            tap, value = self.taps[key[0]], self.compiled_value(key, tensor)
            before, now = states.get(tensor.device), random_state(tensor)
            states[tensor.device] = now
            if not key[1] and torch.is_autocast_enabled(tensor.device.type):
                self.autocast[key[0]] = torch.get_autocast_dtype(tensor.device.type)
            if before is not None and not torch.equal(before, now):
                drawing.update(tap.sources)
            elif value is not tensor and tensor.numel() and not (key[1] and tap.node in drawing):
                self.errors[key] = PieceError(tensor, value)
            return value

        for tensor in self.call.state.inputs:
            states.setdefault(tensor.device, random_state(tensor))
        return self.run_eager(visit)[1]

    def measure_rounding(self) -> None:
        def visit(key: Key, tensor: torch.Tensor) -> torch.Tensor:
            if key in self.errors:
                self.errors[key].add_noise_run(tensor)
            return self.compiled_value(key, tensor)

        taken = 0
        for count in SAMPLE_COUNTS:
            for sample in range(taken, count) if taken == 0 or self.wrong() else ():
                self.run_eager(visit, Noise(sample))
            taken = count

    def wrong(self) -> dict[Key, dict[str, Any]]:
        found = ((key, error.wrong_element()) for key, error in self.errors.items())
        return {key: element for key, element in found if element}

    def least_visible(self) -> float:
        """For nine pieces in ten."""
        shares = sorted(error.least_visible() for error in self.errors.values())
        return shares[len(shares) * 9 // 10] if shares else 0.0

    def shows_in(self, eager: Outcome, untouched: Outcome) -> bool:
        """Whether the call as it is written has the wrong pieces' errors too."""
        wrong, errors = self.wrong(), {}

        def note(key: Key, tensor: torch.Tensor) -> torch.Tensor:
            value = self.compiled_value(key, tensor)
            if key in wrong and is_inexact(tensor):
                errors[key] = (value - tensor).nan_to_num(0, 0, 0)
            return value

        def with_errors(gain: float) -> Outcome:
            return self.run_eager(lambda key, x: x + gain * errors[key] if key in errors else x)[0]

        self.run_eager(note)
        above, below = with_errors(GAIN), with_errors(-GAIN)
        if not above.outline() == below.outline() == untouched.outline() == eager.outline():
            return False
        along = length = variance = 0.0
        for four in zip(above.tensors, below.tensors, untouched.tensors, eager.tensors):
            if four[2] is four[3] or not is_inexact(four[3]):
                continue
            high, low, seen, right = (reals(one).nan_to_num(0, 0, 0) for one in four)
            effect, off = (high - low) / (2 * GAIN), seen - right
            scale = float(off.square().mean()) or 1.0  # so that each tensor has its say
            along += float((effect * off).sum()) / scale
            length += float(effect.square().sum()) / scale
            variance += float((effect * off).square().sum()) / scale**2
        return along > LEAST_SHARE * length and along > LEAST_DEVIATIONS * variance**0.5

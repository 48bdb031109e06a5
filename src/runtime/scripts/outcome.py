"""The results of one run of a script's call, and where two runs differ."""

from __future__ import annotations

import hashlib
import math
import pickle
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import torch

from ..observe import describe_tensor, printable
from ..support import raw_bytes
from .noise import chunks
from .results import Call, Results
from .state import has_changed

# Of a tensor that is not sent whole, this many of the elements that are furthest off are sent.
EXCERPT = 128

BITS = {1: torch.uint8, 2: torch.int16, 4: torch.int32, 8: torch.int64}
SIGN_OF_ZERO = 1e-300  # as a distance: less than any other


def flat_copy(tensor: torch.Tensor) -> torch.Tensor:
    plain = tensor.detach().resolve_conj().resolve_neg()
    return plain.clone(memory_format=torch.contiguous_format).view(-1)


def same_bits(a: torch.Tensor, b: torch.Tensor) -> bool:
    if a is b or (a.dtype, a.shape, a.device) != (b.dtype, b.shape, b.device):
        return a is b
    bits = BITS.get(a.element_size(), torch.int64)
    return a.numel() == 0 or torch.equal(*(x.as_strided(x.shape, (1,)).view(bits) for x in (a, b)))


def draws_of(states: list[Any]) -> bytes:
    """Equal if the random generators are in the same state."""
    return repr(
        [raw_bytes(x) if isinstance(x, torch.Tensor) else pickle.dumps(x) for x in states]
    ).encode()


@dataclass
class Outcome:
    """Holds copies, which the next run cannot change."""

    form: dict[tuple[str, str], str]
    names: list[str]  # of the outputs and then the gradients
    description: dict[str, list[dict[str, Any]]]
    tensors: list[torch.Tensor]  # flat: outputs, gradients, and then the buffers
    draws: bytes

    @classmethod
    def of(cls, call: Call, results: Results, gradients: Results) -> Outcome:
        state = call.state
        groups = {
            "inputs": state.inputs,
            "outputs": results.tensors,
            "gradients": gradients.tensors,
        }
        buffers = [
            buffer.clone() if has_changed(buffer, initial) else initial
            for buffer, initial in zip(state.buffers, state.initial)
        ]
        return cls(
            {**results.form, **gradients.form},
            [*results.names, *gradients.names],
            {
                key: [describe_tensor(x.detach(), with_data=False) for x in tensors]
                for key, tensors in groups.items()
            },
            [*map(flat_copy, (*results.tensors, *gradients.tensors)), *buffers],
            draws_of([get() for get, _ in state.generators]),
        )

    def outline(self) -> list[Any]:
        """The names, dtypes and shapes of its tensors."""
        tensors = [x for group in self.description.values() for x in group]
        return [self.names, [(x["dtype"], x["shape"]) for x in tensors]]


def first_mismatch(eager: Outcome, compiled: Outcome) -> dict[str, str] | None:
    """Where the two forms differ."""
    for key in {**eager.form, **compiled.form}:
        if eager.form.get(key) != compiled.form.get(key):
            texts = {"eager": eager.form.get(key, ""), "compiled": compiled.form.get(key, "")}
            entry = {"role": key[0], "name": key[1], **texts}
            return {field: printable(text) for field, text in entry.items()}
    return None


def reals(tensor: torch.Tensor) -> torch.Tensor:
    """In float64, with a row for each element. A dtype that torch cannot convert gives its bits."""
    rows = torch.view_as_real(tensor) if tensor.is_complex() else tensor[:, None]
    try:
        return rows.double()
    except RuntimeError:
        return rows.view(BITS[rows.element_size()]).double()


def distances(eager: torch.Tensor, other: torch.Tensor) -> Iterator[tuple[slice, torch.Tensor]]:
    """For each chunk that differs. Two NaNs are 0 apart, and infinitely far from any number."""
    end = 0
    for mine, theirs in zip(chunks(eager), chunks(other)):
        chunk = slice(end, end := end + len(mine))
        if same_bits(mine, theirs):
            continue
        a, b = reals(mine), reals(theirs)
        apart = (a - b).abs().nan_to_num(math.inf, math.inf)
        equal = a == b
        apart.masked_fill_(equal | (a.isnan() & b.isnan()), 0)
        apart.masked_fill_(equal & (a.signbit() != b.signbit()), SIGN_OF_ZERO)
        apart = apart.amax(1)
        if eager.element_size() == 8 and not (eager.is_floating_point() or eager.is_complex()):
            unequal = mine.view(torch.int64) != theirs.view(torch.int64)
            apart = torch.maximum(apart, unequal.double())  # float64 cannot tell all of them apart
        yield chunk, apart


@dataclass
class Difference:
    count: int  # of unequal elements
    places: torch.Tensor  # of the worst, in order


def difference(eager: torch.Tensor, compiled: torch.Tensor) -> Difference | None:
    if (eager.dtype, eager.shape) != (compiled.dtype, compiled.shape) or same_bits(eager, compiled):
        return None
    count, places, sizes, infinite = 0, [], [], []
    for chunk, apart in distances(eager, compiled):
        count += int(apart.count_nonzero())
        infinite.append(apart.isinf().nonzero()[:EXCERPT, 0] + chunk.start)
        worst = apart.nan_to_num(posinf=0).topk(min(EXCERPT, len(apart)))
        places.append(worst.indices + chunk.start)
        sizes.append(worst.values)
    worst = torch.cat(sizes).topk(min(EXCERPT, sum(map(len, sizes))))
    finite = torch.cat(places)[worst.indices[worst.values > 0]]
    chosen = torch.cat([finite, torch.cat(infinite)[:EXCERPT]]).sort().values
    return Difference(count, chosen) if count else None


def differences(eager: Outcome, compiled: Outcome) -> dict[int, Difference]:
    """By the number of the tensor."""
    if eager.names != compiled.names:
        return {}
    found = enumerate(map(difference, eager.tensors, compiled.tensors))
    return {number: entry for number, entry in found if entry}


def digest(eager: Outcome, compiled: Outcome, numbers: list[int]) -> bytes:
    """Equal for two calls in which both sides gave the same as before."""
    total = hashlib.sha256(repr(numbers).encode())
    for tensor in (side.tensors[number] for number in numbers for side in (eager, compiled)):
        for chunk in chunks(tensor):
            total.update(raw_bytes(chunk))
    return total.digest()


def excerpt(tensor: torch.Tensor, places: torch.Tensor) -> bytes:
    rows = tensor.as_strided(tensor.shape, (1,)).view(torch.uint8).view(len(tensor), -1)
    return raw_bytes(rows[places])

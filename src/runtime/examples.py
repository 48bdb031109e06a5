"""Runs the example calls that --with names, and writes each down as an op of a program file."""

from __future__ import annotations

import importlib
import keyword
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import torch
from torch.utils._pytree import tree_leaves, tree_map_only

from .support import raw_bytes

DEFAULT_NAME = "viewfuzz_examples"
MOST_EXAMPLES = 200
MOST_ELEMENTS = 60_000

# A compiler may be this many times as far from eager as the farthest run on nudged floats.
NUDGED_RUNS = 8
FACTOR = 4


class ExampleError(Exception):
    """The message is for the user."""


@dataclass
class Outcome:
    before: list[torch.Tensor]
    after: list[torch.Tensor]
    returned: Any

    def tensors(self) -> list[torch.Tensor]:
        returned = self.returned if isinstance(self.returned, (list, tuple)) else [self.returned]
        return [*self.after, *(one for one in returned if one is not None)]


def is_plain_name(name: str) -> bool:
    return name.isascii() and name.isidentifier() and not keyword.iskeyword(name)


def spelling_of(function: Any, module: Any) -> str:
    if type(function).__module__.startswith("triton."):
        raise ExampleError("a Triton kernel needs a grid. Name a function that launches it")
    if isinstance(function, (torch._ops.OpOverload, torch._ops.OpOverloadPacket)):
        return f"torch.ops.{function}"
    for name, value in vars(module).items():
        if value is function and callable(value) and is_plain_name(name):
            return f"{module.__name__}.{name}"
    raise ExampleError(f"it must begin with a function that has a name in {module.__name__}")


def argument_json(value: Any, name_of: Callable[[], str]) -> Any:
    if isinstance(value, torch.Tensor):
        return name_of()
    if value is None or isinstance(value, int):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else {"float": str(value)}
    if isinstance(value, str):
        return {"text": value}
    if isinstance(value, torch.dtype):
        return {"dtype": str(value).removeprefix("torch.")}
    if isinstance(value, (list, tuple)):
        if all(isinstance(item, torch.Tensor) for item in value) or {*map(type, value)} == {int}:
            return [argument_json(item, name_of) for item in value]
        if {*map(type, value)} == {float}:
            return {"floats": [item if math.isfinite(item) else str(item) for item in value]}
    raise ExampleError(
        f"an argument is a {type(value).__name__}. Each must be a tensor, a number, a string, a "
        "dtype, None, or a list of tensors, of ints or of floats"
    )


def require_recordable(tensor: Any) -> None:
    if type(tensor) not in (torch.Tensor, torch.nn.Parameter):
        raise ExampleError(f"it takes or returns a {type(tensor).__name__}, not a plain tensor")
    if tensor.is_complex() or tensor.is_quantized or tensor.layout != torch.strided:
        raise ExampleError("it takes or returns a complex, quantized or sparse tensor")
    if tensor.numel() > MOST_ELEMENTS:
        raise ExampleError(
            f"a tensor has {tensor.numel()} elements, and {MOST_ELEMENTS} is the limit"
        )


def tensor_json(tensor: torch.Tensor, errors: torch.Tensor | None = None) -> dict[str, Any]:
    strides = torch.empty_like(tensor).stride()
    data = {"dtype": str(tensor.dtype).removeprefix("torch."), "hex": raw_bytes(tensor).hex()}
    described = {"shape": list(tensor.shape), "strides": list(strides), "data": data}
    if errors is not None and errors.any():
        described["errors"] = {"dtype": "float64", "hex": raw_bytes(errors).hex()}
    return described


def distance(a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    if (a.shape, a.dtype) != (b.shape, b.dtype):
        return torch.full(a.shape, math.inf, dtype=torch.float64)
    if not a.is_floating_point():
        return torch.where(a.cpu() == b.cpu(), 0, math.inf).double()
    a, b = a.cpu().double(), b.cpu().double()
    is_same = (a == b) | (a.isnan() & b.isnan())
    return (a - b).abs().nan_to_num(math.inf, math.inf).masked_fill(is_same, 0)


def nudged(tensor: torch.Tensor, run: int) -> torch.Tensor:
    """By about one unit in the last place. Two runs in a row go opposite ways."""
    if not tensor.is_floating_point() or tensor.element_size() == 1:
        return tensor.clone()
    ways = torch.randint(2, tensor.shape, generator=torch.Generator().manual_seed(run // 2))
    signs = (2 * ways - 1).double().to(tensor.device) * (-1) ** run
    return tensor.clone().copy_(tensor.double() * (1 + signs * torch.finfo(tensor.dtype).eps))


def other_layouts(tensor: torch.Tensor) -> Iterator[torch.Tensor]:
    """A kernel that takes these for dense tensors stays inside their storages."""
    yield tensor.new_zeros((*tensor.shape, 2))[..., 0].copy_(tensor)
    backwards = list(range(tensor.dim()))[::-1]
    yield tensor.permute(backwards).clone(memory_format=torch.contiguous_format).permute(backwards)
    yield tensor.clone(memory_format=torch.contiguous_format)


class Example:
    def __init__(self, function: Any, args: tuple, kwargs: dict, device: torch.device) -> None:
        self.function, self.args, self.kwargs = function, args, kwargs
        self.warnings: list[str] = []
        given = [one for one in tree_leaves((args, kwargs)) if isinstance(one, torch.Tensor)]
        for tensor in given:
            require_recordable(tensor)
        self.inputs = [tensor.detach().to(device).clone() for tensor in given]
        self.usual = self.run([tensor.clone() for tensor in self.inputs])
        for tensor in self.usual.tensors():
            require_recordable(tensor)
        self.errors = self.measure_errors()

    def run(self, tensors: list[torch.Tensor]) -> Outcome:
        before, queue = [tensor.clone() for tensor in tensors], iter(tensors)
        args, kwargs = tree_map_only(torch.Tensor, lambda _: next(queue), (self.args, self.kwargs))
        return Outcome(before, tensors, self.function(*args, **kwargs))

    def measure_errors(self) -> list[torch.Tensor]:
        usual = self.usual.tensors()
        # Nudged runs would take a random op's results for rounding.
        again = self.run([tensor.clone() for tensor in self.inputs]).tensors()
        runs = []
        for number in range(NUDGED_RUNS):
            try:
                runs.append(self.run([nudged(tensor, number) for tensor in self.inputs]))
            except Exception:  # it checks its data
                continue
        errors = []
        for index, tensor in enumerate(usual):
            error = torch.zeros(tensor.shape, dtype=torch.float64)
            floor = 0.0
            if tensor.is_floating_point() and tensor.numel():
                largest = tensor.cpu().double().abs().nan_to_num(0, 0).max().item()
                floor = torch.finfo(tensor.dtype).eps * largest
            if (distance(tensor, again[index]) > 100 * floor).any():
                raise ExampleError("it gives other results each time, so nothing can be compared")
            for run in runs:
                error = error.maximum(distance(tensor, run.tensors()[index]))
            error = FACTOR * (error + floor)
            if index < len(self.inputs):
                moves = [
                    distance(one.before[index], one.after[index]) for one in (self.usual, *runs)
                ]
                error = error.masked_fill(torch.stack(moves).sum(0) == 0, 0)
            errors.append(error)
        return errors

    def agrees(self, outcome: Outcome) -> bool:
        triples = zip(self.usual.tensors(), outcome.tensors(), self.errors)
        return all((distance(ours, theirs) <= error).all() for ours, theirs, error in triples)

    def takes_any_strides(self, index: int) -> bool:
        for layout in other_layouts(self.inputs[index]):
            tensors = [layout if i == index else one.clone() for i, one in enumerate(self.inputs)]
            try:
                outcome = self.run(tensors)
            except Exception:  # it declines, as it may
                return False
            if not self.agrees(outcome):
                self.warnings.append(
                    f"gives other values, and no error, if its tensor {index + 1} has strides "
                    f"{layout.stride()}. Programs keep to {self.inputs[index].stride()}"
                )
                return False
        return True

    def ops(self, call: dict[str, Any]) -> list[dict[str, Any]]:
        """One for each result that is no view of an argument, or else one without a result."""
        names = iter(f"x{index}" for index in range(len(self.inputs)))
        args = [argument_json(one, names.__next__) for one in (*self.args, *self.kwargs.values())]
        operands = []
        for index, (tensor, after) in enumerate(zip(self.inputs, self.usual.after)):
            operand: dict[str, Any] = {"before": tensor_json(tensor)}
            if raw_bytes(after) != raw_bytes(tensor):
                operand["after"] = tensor_json(after, self.errors[index])
            operands.append({**operand, "any_strides": self.takes_any_strides(index)})
        several = isinstance(self.usual.returned, (list, tuple))
        call = {**call, "keywords": list(self.kwargs), "operands": operands}
        name = call["function"].split(".")[3 if call["function"].startswith("torch.ops.") else -1]
        op = {"op": f"user::{name}", "args": args}

        storages = {one.untyped_storage().data_ptr() for one in self.usual.after if one.numel()}
        errors = iter(self.errors[len(self.inputs) :])
        ops = []
        for pick, tensor in enumerate(self.usual.returned if several else [self.usual.returned]):
            error = None if tensor is None else next(errors)
            if tensor is not None and tensor.untyped_storage().data_ptr() not in storages:
                result = {"result": tensor_json(tensor, error), "several": several}
                ops.append({**op, "pick": pick, "user": {**call, **result}})
        if not ops and not any("after" in operand for operand in operands):
            raise ExampleError("it writes to no argument and returns no new tensor")
        return ops or [{**op, "user": call}]


def record_examples(spec: str, device: torch.device) -> dict[str, Any]:
    """Raises ExampleError."""
    module_name, _, name = spec.partition(":")
    name = name or DEFAULT_NAME
    module = importlib.import_module(module_name)
    if not hasattr(module, name):
        raise ExampleError(
            f"{module_name} has no `{name}`. Define it as a list of (function, args) or "
            "(function, args, kwargs)"
        )
    ops: list[dict[str, Any]] = []
    warnings: list[str] = []
    where = f"{module_name}.{name}"
    try:
        listed = getattr(module, name)
        entries = list(islice(listed(device) if callable(listed) else listed, MOST_EXAMPLES + 1))
        if not 0 < len(entries) <= MOST_EXAMPLES:
            raise ExampleError(f"it must have from 1 to {MOST_EXAMPLES} examples")
        for number, entry in enumerate(entries):
            where = f"example {number + 1} of {module_name}.{name}"
            kinds = [type(one) for one in entry[1:]] if isinstance(entry, (list, tuple)) else []
            if kinds not in ([tuple], [list], [tuple, dict], [list, dict]):
                raise ExampleError("it must be (function, args) or (function, args, kwargs)")
            spelling = spelling_of(entry[0], module)
            where += f", {spelling}"
            example = Example(entry[0], tuple(entry[1]), entry[2] if entry[2:] else {}, device)
            ops += example.ops({"module": module_name, "function": spelling})
            warnings += [f"{spelling} {text}." for text in example.warnings]
    except ExampleError as error:
        raise ExampleError(f"{where}: {error}") from None
    except Exception as error:
        raise ExampleError(f"{where}, raises {type(error).__name__}: {error}") from None
    return {"examples": ops, "warnings": warnings}

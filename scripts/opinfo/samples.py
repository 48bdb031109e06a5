"""Prints corpus/samples.jsonl: valid arguments for ATen ops, as torch's OpInfo database gives them.

Run it with the newest torch, beside which expecttest and hypothesis are installed.
generators/samples.h says what a line holds.
"""

from __future__ import annotations

import argparse
import json
import logging
import math
import random
import re
import subprocess
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any

import torch
from torch._inductor.decomposition import select_decomp_table
from torch._inductor.lowering import fallbacks, lowerings
from torch._subclasses.fake_tensor import FakeTensorMode
from torch.testing._internal import common_methods_invocations as database
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only

SAMPLES_TRIED = 40
SAMPLES_KEPT = 8
MOST_TENSORS = 6
MOST_ELEMENTS = 400
MOST_LISTED_ELEMENTS = 50

DTYPES = [torch.float32, torch.int64, torch.complex64, torch.bfloat16, torch.bool]
KINDS = ["float", "integer", "complex", "half", "bool"]

COMPILED = select_decomp_table().keys() | (lowerings.keys() - fallbacks)

UNSUITABLE = re.compile(
    r"empty|as_strided|resize|^set_|^to$|^_to_copy|^__|zerotensor"  # about memory, not values
    r"|scatter_?$|put|index_copy|unpool"  # undefined if an index repeats
    r"|searchsorted|bucketize|_unsafe|_ex$"  # undefined on data that they do not check
    r"|native_|batch_norm|embedding_bag|sparse|_forward$"  # some results are not promised
)


class Unsuitable(Exception):
    pass


Call = tuple[Any, tuple, dict]


class Recorder(TorchDispatchMode):
    def __init__(self) -> None:
        super().__init__()
        self.calls: list[Call] = []
        self.free_calls: list[Call] = []  # that read no result of the forward pass
        self.results: list[torch.UntypedStorage] = []
        self.is_forward = True

    def __torch_dispatch__(self, op: Any, types: Any, args: tuple = (), kwargs: Any = None) -> Any:
        self.calls.append((op, *tree_map_only(torch.Tensor, torch.clone, (args, kwargs or {}))))
        if not any(one is result for one in storages_in(args, kwargs) for result in self.results):
            self.free_calls.append(self.calls[-1])
        result = op(*args, **(kwargs or {}))
        if self.is_forward and not op.is_view:
            self.results += storages_in(result)
        return result


def storages_in(*values: Any) -> list[torch.UntypedStorage]:
    return [one.untyped_storage() for one in tree_leaves(values) if isinstance(one, torch.Tensor)]


def name_of(dtype: torch.dtype) -> str:
    return str(dtype).removeprefix("torch.")


def number(value: float) -> Any:
    return value if math.isfinite(value) else {"float": str(value)}


def describe_tensor(tensor: torch.Tensor, dtype: torch.dtype) -> dict[str, Any]:
    if tensor.layout != torch.strided or tensor.numel() > MOST_ELEMENTS:
        raise Unsuitable
    described: dict[str, Any] = {"shape": list(tensor.shape)}
    if tensor.dtype != dtype:
        described["dtype"] = name_of(tensor.dtype)
    if tensor.is_floating_point() or tensor.is_complex() or tensor.dtype == dtype:
        parts = torch.view_as_real(tensor.resolve_conj()) if tensor.is_complex() else tensor
        finite = parts[parts.isfinite()].double().clamp(-9, 9).tolist() or [0]
        return {**described, "range": [math.floor(min(finite)), math.ceil(max(finite))]}
    if tensor.numel() > MOST_LISTED_ELEMENTS:
        raise Unsuitable
    return {**described, "values": tensor.long().flatten().tolist()}


def describe(value: Any, add_tensor: Callable[[torch.Tensor], str]) -> Any:
    """As an argument in a program file."""
    if isinstance(value, torch.Tensor):
        return add_tensor(value)
    if value is None or isinstance(value, int):
        return value
    if isinstance(value, float):
        return number(round(value, 3) or value)
    if isinstance(value, complex) and math.isfinite(abs(value)):
        return {"complex": [round(value.real, 3), round(value.imag, 3)]}
    if isinstance(value, torch.dtype):
        return {"dtype": name_of(value)}
    if isinstance(value, (str, torch.device, torch.memory_format)):
        return {"text": str(value).removeprefix("torch.")}
    if value is torch.strided:
        return None
    kinds = {type(item) for item in value} if isinstance(value, (list, tuple)) else {object}
    if kinds <= {int} or kinds == {torch.Tensor}:
        return [describe(item, add_tensor) for item in value]
    if kinds == {float} and all(map(math.isfinite, value)):
        return {"floats": [round(item, 3) for item in value]}
    if kinds == {torch.Tensor, type(None)}:
        return {"indices": [describe(item, add_tensor) for item in value]}
    raise Unsuitable


def whole_call(function: Callable[[], Any]) -> list[Call]:
    # Only under inference mode does a composite op arrive whole.
    with torch.inference_mode(), Recorder() as recorder:
        function()
    return recorder.calls if len(recorder.calls) == 1 else []


def inner_calls(function: Callable[[], Any]) -> list[Call]:
    """What it and its backward pass come to, where Inductor has code of its own for that."""
    with Recorder() as recorder:
        results = [one for one in tree_leaves(function()) if getattr(one, "requires_grad", False)]
        recorder.is_forward = False
        torch.autograd.backward(results, [torch.rand_like(one) * 4 - 2 for one in results])
    return [call for call in recorder.free_calls if call[0] in COMPILED and not call[0].is_view]


def line_of(call: Call, dtype: torch.dtype, known: set[str]) -> dict[str, Any]:
    op, args, kwargs = call
    schema = op._schema
    name = op.name()
    if (
        name in known
        or UNSUITABLE.search(schema.name.removeprefix("aten::"))
        or not name.startswith("aten::")
        or torch.Tag.nondeterministic_seeded in op.tags
        or not schema.returns
        or any(one.is_out for one in schema.arguments)
        or kwargs.get("assume_unique")
    ):
        raise Unsuitable
    # This fails if a shape depends on data, which would break the graph.
    with torch.inference_mode(), FakeTensorMode() as mode:
        fake_args, fake_kwargs = tree_map_only(torch.Tensor, mode.from_tensor, (args, kwargs))
        result = op(*fake_args, **fake_kwargs)
    if not all(isinstance(one, torch.Tensor) for one in tree_leaves(result)):
        raise Unsuitable

    tensors: list[dict[str, Any]] = []

    def add_tensor(tensor: torch.Tensor) -> str:
        tensors.append(describe_tensor(tensor, dtype))
        return f"x{len(tensors) - 1}"

    positional = [one for one in schema.arguments if not one.kwarg_only]
    keywords = [one for one in schema.arguments if one.kwarg_only] if kwargs else []
    while keywords and keywords[-1].name not in kwargs:
        keywords.pop()
    values = list(args)
    if keywords:
        values += [kwargs.get(one.name, one.default_value) for one in positional[len(args) :]]
        values += [kwargs.get(one.name, one.default_value) for one in keywords]
    line = {"op": name, "args": [describe(value, add_tensor) for value in values]}
    if len(tensors) > MOST_TENSORS:
        raise Unsuitable
    if keywords:
        line["keywords"] = [one.name for one in keywords]
    if not isinstance(result, torch.Tensor):
        line["several"] = True
    return {**line, "tensors": tensors}


def functions_of(info: Any, dtype: torch.dtype, grad: bool) -> Iterator[Callable[[], Any]]:
    few = {"num_input_tensors": [2]} if info.name.startswith("_foreach") else {}
    for sample in islice(info.sample_inputs("cpu", dtype, grad, **few), SAMPLES_TRIED):
        for function in filter(None, (info.op or info.method_variant, info.inplace_variant)):
            arguments = tree_map_only(torch.Tensor, torch.clone, (sample.input, *sample.args))
            yield partial(function, *arguments, **sample.kwargs)


def lines_of(info: Any, known: set[str], inner: bool) -> Iterator[dict[str, Any]]:
    dtypes_on = info.supported_backward_dtypes if inner else info.supported_dtypes
    supported = set(dtypes_on("cpu")) & set(dtypes_on("cuda"))
    kinds = {
        dtype: kind
        for dtype, kind in zip(DTYPES, KINDS)
        if dtype in supported and (dtype.is_floating_point or not inner)
    }
    if not kinds or info.has_nondeterministic_output:
        return
    dtype = next(iter(kinds))
    with suppress(Exception):  # some samples need a GPU
        for function in functions_of(info, dtype, inner):
            calls = []
            with suppress(Exception):  # it is not valid in place
                calls = inner_calls(function) if inner else whole_call(function)
            for call in calls:
                with suppress(Exception):  # it is unsuitable
                    yield {**line_of(call, dtype, known), "kinds": list(kinds.values())}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("viewfuzz", help="the binary, whose own ops are left out")
    listing = [parser.parse_args().viewfuzz, "generate", "--list-ops", "--json"]
    known = {entry["op"] for entry in json.loads(subprocess.check_output(listing))}
    warnings.simplefilter("ignore")
    logging.disable()
    lists = [value for key, value in vars(database).items() if re.match(r"(foreach_.+)?op_db", key)]
    by_op: dict[str, dict[str, bool]] = {}
    for inner in (False, True):
        for info in (info for infos in lists for info in infos):
            for line in lines_of(info, known, inner):
                text = json.dumps(line, separators=(",", ":"))
                is_roomy = any(math.prod(tensor["shape"]) > 1 for tensor in line["tensors"])
                by_op.setdefault(line["op"], {})[text] = is_roomy
        known |= by_op.keys()
    for op, lines in sorted(by_op.items()):
        # One may be empty or a single number.
        order = random.Random(op).sample(sorted(lines), len(lines))
        order[1:] = sorted(order[1:], key=lambda text: not lines[text])
        print(*order[: 2 if op.partition(".")[0].endswith("_") else SAMPLES_KEPT], sep="\n")
    print(f"{len(by_op)} overloads, from torch {torch.__version__}", file=sys.stderr)


main()

"""Runs a program, eagerly or compiled, and describes its results or its error as JSON."""

from __future__ import annotations

import itertools
import traceback
from collections.abc import Callable, Generator
from typing import Any

import torch

from .memory import add_guards
from .support import call_once, in_memory_order, payload, raw_bytes, root_cause

Calls = Generator[tuple[Any, ...], None, None]


def describe_layout(tensor: torch.Tensor) -> dict[str, Any]:
    return {
        "dtype": str(tensor.dtype).removeprefix("torch."),
        "shape": list(tensor.shape),
        "strides": list(tensor.stride())
        if isinstance(tensor, torch.Tensor) and not hasattr(tensor, "__tensor_flatten__")
        else [0] * len(tensor.shape),
    }


def describe_tensor(tensor: Any, with_data: bool) -> dict[str, Any]:
    inner = payload(tensor)
    if not isinstance(inner, torch.Tensor):
        raise TypeError(f"an output is of type {type(tensor).__name__}, not a tensor")
    return {
        **describe_layout(tensor),
        **({} if inner is tensor else {"inner": describe_layout(inner)}),
        "address": inner.data_ptr(),
        "data": raw_bytes(tensor).hex() if with_data else "",
    }


def contents(buffers: list[torch.Tensor]) -> list[str]:
    return [raw_bytes(in_memory_order(buffer)).hex() for buffer in buffers]


def flat(tensor: torch.Tensor) -> torch.Tensor:
    return tensor.detach().contiguous().view(-1)


def printable(text: str) -> str:
    return text.encode(errors="replace").decode()


def describe_error(error: BaseException) -> dict[str, Any]:
    cause = root_cause(error)
    frames = traceback.extract_tb(cause.__traceback__)
    return {
        "outer_type": type(error).__name__,
        "type": type(cause).__name__,
        "message": printable(str(cause)),
        "frames": [printable(f"{frame.filename}:{frame.name}") for frame in frames],
        "traceback": printable(
            "".join(traceback.format_exception(type(cause), cause, cause.__traceback__, limit=-8))
        ),
    }


def context_is_poisoned(device: str) -> bool:
    """After a kernel faults, every later CUDA call in the process fails too."""
    if device == "cpu":
        return False
    try:
        torch.cuda.synchronize()
    except RuntimeError:
        return True
    return False


def observe_in_bulk(function: Callable[..., Any], calls: Calls) -> list[dict[str, Any]]:
    """Without guard bytes, and with one copy from the device, since each waits for the GPU."""
    seen: list[dict[str, Any]] = []
    copies: list[torch.Tensor] = []
    for buffers, inputs in calls:
        outputs, gradients = call_once(function, inputs)
        described = {"inputs": inputs, "outputs": outputs, "gradients": gradients}
        seen.append({"buffers": buffers, "initial": [], "damaged": []})
        for name, tensors in described.items():
            seen[-1][name] = [describe_tensor(tensor, with_data=False) for tensor in tensors]
        for tensor in (*outputs, *gradients, *map(in_memory_order, buffers)):
            dense = tensor.detach().clone(memory_format=torch.contiguous_format)
            copies.append(dense.view(-1).view(torch.uint8))
    data = raw_bytes(torch.cat(copies)) if copies else b""
    ends = list(itertools.accumulate(len(copy) for copy in copies))
    pieces = (data[start:end].hex() for start, end in zip([0, *ends], ends))
    for call in seen:
        for tensor in call["outputs"] + call["gradients"]:
            tensor["data"] = next(pieces)
        call["buffers"] = [next(pieces) for _ in call["buffers"]]
    return seen


def observe(
    function: Callable[..., Any],
    calls: Calls,
    device: str,
    watched: int | None = None,
    with_initial: bool = False,
    kept: list[torch.Tensor] | None = None,
) -> dict[str, Any]:
    """Calls after the first `watched` are observed in bulk. With `kept`, the outputs, gradients and
    buffers go there, flat, and no data is described."""
    seen: list[dict[str, Any]] = []
    with_data = kept is None
    try:
        for buffers, inputs, *python in itertools.islice(calls, watched):
            initial = contents(buffers) if with_initial else []
            damaged = add_guards(buffers, inputs)
            outputs, gradients = call_once(function, inputs, *python[:1])
            if kept is not None:
                kept += [flat(tensor) for tensor in (*outputs, *gradients, *buffers)]
            seen.append(
                {
                    "state": list(python[1]().items()) if python else [],
                    "inputs": [describe_tensor(tensor, with_data=False) for tensor in inputs],
                    "outputs": [describe_tensor(tensor, with_data) for tensor in outputs],
                    "gradients": [describe_tensor(tensor, with_data) for tensor in gradients],
                    "buffers": contents(buffers) if with_data else [""] * len(buffers),
                    "initial": initial,
                    "damaged": damaged(),
                }
            )
        seen += observe_in_bulk(function, calls)
    except Exception as error:
        return {
            "calls": seen,
            "error": describe_error(error),
            "poisoned": context_is_poisoned(device),
        }
    finally:
        calls.close()  # it may be suspended inside a mode
    return {"calls": seen}

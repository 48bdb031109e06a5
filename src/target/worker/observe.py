"""Runs one side of a program, and writes down what happened."""

from __future__ import annotations

import traceback
from collections.abc import Callable, Iterable
from typing import Any

import torch

from .support import as_tuple, raw_bytes, root_cause

Calls = Iterable[tuple[list[torch.Tensor], list[torch.Tensor]]]


def describe_tensor(tensor: torch.Tensor, with_data: bool) -> dict[str, Any]:
    if not isinstance(tensor, torch.Tensor):
        raise TypeError(f"an output is of type {type(tensor).__name__}, not a tensor")
    return {
        "dtype": str(tensor.dtype).removeprefix("torch."),
        "shape": list(tensor.shape),
        "strides": list(tensor.stride()),
        "address": tensor.data_ptr(),
        "data": raw_bytes(tensor).hex() if with_data else "",
    }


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


def observe(function: Callable[..., Any], calls: Calls, device: str) -> dict[str, Any]:
    seen = []
    try:
        for buffers, inputs in calls:
            outputs = as_tuple(function(*inputs))
            seen.append(
                {
                    "inputs": [describe_tensor(tensor, with_data=False) for tensor in inputs],
                    "outputs": [describe_tensor(tensor, with_data=True) for tensor in outputs],
                    "buffers": [raw_bytes(buffer).hex() for buffer in buffers],
                }
            )
    except Exception as error:
        return {
            "calls": seen,
            "error": describe_error(error),
            "poisoned": context_is_poisoned(device),
        }
    return {"calls": seen}

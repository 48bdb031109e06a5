"""Describes a program's Python variables as text. Repro scripts copy these functions in."""

import collections
import enum
import types
from collections.abc import Iterable, Mapping
from typing import Any

import torch


def describe_state(variables: dict) -> dict:
    # The tensors in the log get a backward pass. An object that is met twice is named by its place.
    log = variables.get("log", [])
    roots = [x for x in log if isinstance(x, torch.Tensor) and x.grad_fn]
    torch.autograd.backward(roots, [torch.ones_like(x) for x in roots])
    entries = {name: value for name, value in variables.items() if value is not log}
    entries.update({f"log[{i}]": value for i, value in enumerate(log)})
    seen: dict = {}
    state = {name: describe_value(value, name, seen) for name, value in entries.items()}
    return {**state, "len(log)": str(len(log))}


def describe_value(value: Any, place: str, seen: dict) -> str:
    def inner(item: Any, key: object) -> str:
        return describe_value(item, f"{place}[{key!r}]", seen)

    kind = type(value).__name__
    if value is None or isinstance(value, (int, str, range, slice, enum.Enum, torch.dtype)):
        return repr(value)
    if isinstance(value, float):
        return repr(value + 0.0)  # the sign of a zero is not promised
    if isinstance(value, tuple):
        items = ", ".join(inner(item, i) for i, item in enumerate(value))
        return f"{'' if type(value) is tuple else kind}({items})"
    if isinstance(value, (type, types.FunctionType, types.ModuleType)):
        public = {key: item for key, item in vars(value).items() if key[0] != "_"}
        return (value.__name__ if isinstance(value, type) else kind) + inner(public, "")
    if isinstance(value, frozenset) or hasattr(value, "__code__") or hasattr(value, "func"):
        return f"{kind}({sorted(value) if isinstance(value, frozenset) else ''})"
    if id(value) in seen:
        return f"<the object at {seen[id(value)][0]}>"
    is_tensor = isinstance(value, torch.Tensor)
    # Which new tensors share memory is the alias oracle's question.
    if not (is_tensor and place.startswith("log")):
        seen[id(value)] = place, value
    if is_tensor:
        text = f"{(value.detach() + 0).tolist()}, {value.dtype}"
        if value.requires_grad and value.is_leaf:
            gradient = torch.zeros_like(value) if value.grad is None else value.grad
            text += f", grad {(gradient + 0).tolist()}"
        for key in sorted(key for key in vars(value) if key[0] != "_"):
            text += f", {key}={inner(vars(value)[key], key)}"
        return f"{kind}({text}{', requires grad' if value.requires_grad else ''})"
    if isinstance(value, torch.nn.Module):
        parts = {**value._parameters, **value._buffers, **value._modules}
        parts.update({key: item for key, item in vars(value).items() if key[0] != "_"})
        return kind + inner(parts, "")
    if isinstance(value, Mapping):
        items = ", ".join(f"{key!r}: {inner(item, key)}" for key, item in value.items())
        return f"{'' if type(value) is dict else kind}{{{items}}}"
    if isinstance(value, set):
        return f"{kind}({sorted(value)})"
    if isinstance(value, (list, collections.deque)):
        items = ", ".join(inner(item, i) for i, item in enumerate(value))
        limit = f", maxlen={value.maxlen}" if isinstance(value, collections.deque) else ""
        return f"{'' if type(value) is list else kind}[{items}{limit}]"
    if isinstance(value, Iterable):  # Dynamo may rebuild an iterator as one of another type
        return f"<an iterable of {list(value)}>"
    names = getattr(value, "__slots__", None) or list(getattr(value, "__dict__", ()))
    fields = (f"{n}={inner(getattr(value, n), n)}" for n in names if hasattr(value, n))
    return f"{kind}({', '.join(fields)})"

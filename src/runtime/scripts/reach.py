"""Finds every object that a call in a user's script can read or change."""

import collections
import contextlib
import functools
import glob
import os
import sys
import types
from collections.abc import Callable
from typing import Any

import torch


@functools.cache
def is_user_file(path: str) -> bool:
    """Whether a file is the user's own, and no part of Python, torch or an installed library."""
    libraries = (os.path.dirname(os.__file__), os.path.dirname(torch.__file__), "<frozen")
    if not path or path.startswith(libraries) or "viewfuzz_runtime" in path or "-packages" in path:
        return False
    # As `pip install --target` leaves one: a package in a folder that has pip's records.
    return not any(
        path.startswith(os.path.join(folder, ""))
        and glob.glob(f"{glob.escape(folder)}/*.dist-info")
        for folder in sys.path[1:]
        if folder
    )


def is_from_user(value: Any) -> bool:
    """For a function, a class or a module."""
    if isinstance(value, types.FunctionType):
        return is_user_file(value.__code__.co_filename)
    module = sys.modules.get(value.__module__) if isinstance(value, type) else value
    return is_user_file(getattr(module, "__dict__", {}).get("__file__") or "")


def is_atom(value: Any) -> bool:
    plain = (bool, int, float, complex, str, bytes, range, torch.dtype, torch.device)
    return value is None or isinstance(value, plain)


def has_memory(value: Any) -> bool:
    if not isinstance(value, torch.Tensor) or hasattr(value, "__tensor_flatten__"):
        return False
    odd = (
        value.is_meta or value.is_nested or value.is_quantized or torch.nn.parameter.is_lazy(value)
    )
    return value.layout == torch.strided and not odd


def global_names(code: Any) -> list:
    inner = [global_names(value) for value in code.co_consts if isinstance(value, types.CodeType)]
    return [*code.co_names, *(name for names in inner for name in names)]


def attributes_of(value: Any) -> dict:
    """Without those that Python and torch keep for themselves."""
    kind = type(value)
    if isinstance(value, (type, types.ModuleType, types.FunctionType)):
        if not is_from_user(value):
            return {}
    elif kind.__module__.startswith(("torch._", "logging")) and not hasattr(value, "_modules"):
        return {}
    found = dict(vars(value)) if kind.__dictoffset__ else {}
    for base in kind.__mro__ if hasattr(kind, "__slots__") else ():
        for key, slot in vars(base).items():
            if isinstance(slot, types.MemberDescriptorType):
                with contextlib.suppress(AttributeError):  # it has no value yet
                    found[key] = slot.__get__(value)
    hidden = "_" if isinstance(value, torch.Tensor) else "__"
    return {
        key: item
        for key, item in found.items()
        if isinstance(key, str) and not key.startswith(hidden) and "dynamo" not in key
    }


def slots_of(value: Any) -> dict:
    """The places in a value that a call can assign to, as {(sort, key): what is there now}."""
    slots: dict = {}
    # A subclass's own methods may compute or refuse, so those of the built-in base are used.
    if isinstance(value, dict):
        base: Any = collections.OrderedDict if isinstance(value, collections.OrderedDict) else dict
        slots = {("item", key): dict.__getitem__(value, key) for key in base.keys(value)}
    elif isinstance(value, (list, collections.deque, bytearray)):
        slots = {("item", index): item for index, item in enumerate(value)}
    elif isinstance(value, set):
        slots = {("member", item): item for item in sorted(value, key=repr)}
    elif isinstance(value, types.CellType) and value != types.CellType():
        slots = {("cell", ""): value.cell_contents}
    elif isinstance(value, types.FunctionType) and is_from_user(value):
        # Not all of its globals: Dynamo keeps what it has compiled among them.
        names = [key for key in global_names(value.__code__) if key in value.__globals__]
        slots = {("global", key): value.__globals__[key] for key in names}
    elif isinstance(value, torch.Tensor) and value.is_leaf:
        slots = {("grad", "grad"): value.grad}
    if type(value) not in (dict, list, set, tuple):
        slots.update({("attribute", key): item for key, item in attributes_of(value).items()})
    return slots


def restore_slots(value: Any, slots: dict) -> None:
    """Makes `slots` the value's slots."""
    now = slots_of(value)
    items = {key: item for (sort, key), item in slots.items() if sort in ("item", "member")}
    for base in (collections.OrderedDict, dict, list, collections.deque, bytearray, set):
        if isinstance(value, base):
            kind: Any = base
            kind.clear(value)
            for key, item in items.items():
                if isinstance(value, dict):
                    kind.__setitem__(value, key, item)
                else:
                    (set.add if base is set else kind.append)(value, item)
            break
    owner: Any = type if isinstance(value, type) else object
    for sort, key in {**now, **slots}:
        space = value.__globals__ if sort == "global" else getattr(value, "__dict__", None)
        is_kept = (sort, key) in slots
        if sort == "cell" and is_kept:
            value.cell_contents = slots[sort, key]
        elif sort == "cell":
            del value.cell_contents
        elif sort == "grad":
            value.grad = slots.get((sort, key))
        elif sort in ("item", "member"):
            continue
        elif isinstance(space, dict) and (key in space or not hasattr(type(value), "__slots__")):
            space.update({key: slots[sort, key]}) if is_kept else space.pop(key)
        elif is_kept:
            owner.__setattr__(value, key, slots[sort, key])
        else:
            owner.__delattr__(value, key)


def slot_names(name: str, slots: dict) -> list:
    """The expression for each slot of the value that `name` stands for."""

    def spell(index: int, sort: str, key: Any) -> str:
        if sort in ("item", "member"):
            return f"{name}[{repr(key) if is_atom(key) else index}]"
        return name if sort == "cell" else key if sort == "global" else f"{name}.{key}"

    return [spell(index, *slot) for index, slot in enumerate(slots)]


def code_of(name: str, value: Any) -> list:
    """The functions, classes and closures through which a value can reach more."""
    if isinstance(value, types.MethodType):
        return [("self", value.__self__), (name, value.__func__)]
    if isinstance(value, functools.partial):
        return [(name, value.func), ("args", value.args), ("kwargs", value.keywords)]
    if isinstance(value, (staticmethod, classmethod)):
        return [(name, value.__func__)]
    if isinstance(value, property):
        return [(name, value.fget), (name, value.fset)]
    if isinstance(value, types.BuiltinMethodType):
        return [(name, value.__self__)]
    if isinstance(value, types.FunctionType):
        parts = [(name, getattr(value, "__wrapped__", None))]
        is_torchs = str(value.__globals__.get("__name__")).startswith("torch.")
        if is_torchs or value.__code__.co_name == "watched_call":
            return parts
        cells = zip(value.__code__.co_freevars, value.__closure__ or ())
        return [*parts, *cells, ("defaults", (value.__defaults__, value.__kwdefaults__))]
    if not isinstance(value, type):
        return [(type(value).__name__, type(value))]
    own = vars(value).values() if is_from_user(value) else ()
    methods = [(name, item) for item in own if isinstance(item, types.FunctionType)]
    return [*methods, *((base.__name__, base) for base in value.__bases__)]


def parts_of(name: str, value: Any) -> list:
    """The data that a value holds, each part with the expression for it."""
    parts = []
    if isinstance(value, tuple):
        parts = [(f"{name}[{index}]", item) for index, item in enumerate(value)]
    elif isinstance(value, torch.Tensor) and hasattr(value, "__tensor_flatten__"):
        parts = [(f"{name}.{key}", getattr(value, key)) for key in value.__tensor_flatten__()[0]]
    elif isinstance(value, torch.nn.Module):
        groups = [vars(value).get(key, {}) for key in ("_parameters", "_buffers", "_modules")]
        parts = [(f"{name}.{key}", item) for group in groups for key, item in group.items()]
    elif type(value).__name__ == "ndarray" and value.flags.writeable:
        with contextlib.suppress(TypeError, ValueError):  # torch has no such dtype or strides
            parts = [(name, torch.from_numpy(value))]
    slots = slots_of(value)
    return [*parts, *zip(slot_names(name, slots), slots.values())]


def reachable(roots: list) -> list:
    """Every object that the (name, value) roots lead to, once each, breadth first. No scalars."""
    found: dict = {}
    waiting = collections.deque(roots)
    while waiting:
        name, value = waiting.popleft()
        if not is_atom(value) and id(value) not in found:
            found[id(value)] = name, value
            waiting += (*parts_of(name, value), *code_of(name, value))
    return list(found.values())


def roots_of(function: Callable, args: Any, kwargs: dict) -> list:
    plain = getattr(function, "__self__", function)
    code = getattr(getattr(plain, "forward", function), "__code__", None)
    names = list(code.co_varnames[: code.co_argcount] if code else ())
    if names[:1] == ["self"] and (hasattr(plain, "forward") or plain is not function):
        del names[0]
    names += [f"args[{index}]" for index in range(len(names), len(args))]
    is_function = isinstance(function, types.FunctionType)
    return [
        *zip(names, args),
        *kwargs.items(),
        (function.__name__ if is_function else "self", function),
    ]

"""What a call in a user's script can see and change. Repros copy these functions in by name."""

import functools
import random
import sys
import types
from collections.abc import Callable
from typing import Any

import torch

from .support import backward


def is_users(function: Any) -> bool:
    name = function.__code__.co_filename
    return not name.startswith((sys.prefix, sys.base_prefix)) and "viewfuzz_worker" not in name


def global_names(code: Any) -> list:
    inner = [global_names(value) for value in code.co_consts if isinstance(value, types.CodeType)]
    return [*code.co_names, *(name for names in inner for name in names)]


def parts_of(name: str, value: Any) -> list:
    # What a value holds, each part with the expression for it.
    if isinstance(value, torch.Tensor):
        inner = value.__tensor_flatten__()[0] if hasattr(value, "__tensor_flatten__") else []
        parts = [(f"{name}.{key}", getattr(value, key)) for key in inner]
        has_grad = value.is_leaf and value.grad is not None
        return [*parts, (f"{name}.grad", value.grad)] if has_grad else parts
    if isinstance(value, dict):
        keys = [repr(key) if isinstance(key, (str, int)) else i for i, key in enumerate(value)]
        return [(f"{name}[{key}]", item) for key, item in zip(keys, value.values())]
    if isinstance(value, (list, tuple)):
        return [(f"{name}[{index}]", item) for index, item in enumerate(value)]
    if isinstance(value, types.MethodType):
        return [("self", value.__self__), (name, value.__func__)]
    if isinstance(value, functools.partial):
        return [(name, value.func), ("args", value.args), ("kwargs", value.keywords)]
    if isinstance(value, types.FunctionType):
        if hasattr(value, "__wrapped__") or not is_users(value):
            return [(name, getattr(value, "__wrapped__", None))]
        cells = zip(value.__code__.co_freevars, value.__closure__ or ())
        used = [(key, value.__globals__.get(key)) for key in global_names(value.__code__)]
        return [*cells, *used, ("defaults", value.__defaults__)]
    if isinstance(value, types.CellType):
        return [] if value == types.CellType() else [(name, value.cell_contents)]
    if isinstance(value, (type, types.ModuleType)) or not hasattr(value, "__dict__"):
        return []
    if type(value).__module__.startswith(("torch._", "logging")) and not hasattr(value, "_modules"):
        return []
    fields = dict(vars(value))
    for group in ("_parameters", "_buffers", "_modules"):
        fields = {**fields.get(group, {}), **fields}
    methods = [item for base in type(value).__mro__ for item in vars(base).values()]
    return [
        *((f"{name}.{key}", item) for key, item in fields.items()),
        *((name, item) for item in methods if isinstance(item, types.FunctionType)),
    ]


def reachable(roots: list) -> list:
    # Everything that named values lead to, once each, and those that are nearest first.
    found, seen = list(roots), set()
    for name, value in found:
        if id(value) not in seen and len(found) < 200_000:
            seen.add(id(value))
            found += parts_of(name, value)
    return list({id(value): (name, value) for name, value in reversed(found)}.values())[::-1]


def has_memory(value: Any) -> bool:
    if not isinstance(value, torch.Tensor) or hasattr(value, "__tensor_flatten__"):
        return False
    odd = (
        value.is_meta or value.is_nested or value.is_quantized or torch.nn.parameter.is_lazy(value)
    )
    return value.layout == torch.strided and not odd


def memory_of(tensor: torch.Tensor) -> torch.Tensor:
    return torch.empty(0, dtype=torch.uint8, device=tensor.device).set_(tensor.untyped_storage())


def storages_of(tensors: list) -> list:
    # Each storage once, as a vector of its first tensor's dtype if that fits.
    storages: dict = {}
    for tensor in tensors:
        memory = memory_of(tensor)
        fits = len(memory) > 0 and len(memory) % tensor.element_size() == 0
        storages.setdefault(
            tensor.untyped_storage()._cdata, memory.view(tensor.dtype) if fits else memory
        )
    return list(storages.values())


def snapshot(values: list) -> Callable:
    # Gives a function that puts these values, and the random generators, back as they are now.
    def refill(container: Any, old: Any) -> None:
        if isinstance(container, list):
            container[:] = old
            return
        for key in [key for key in container if key not in old]:
            del container[key]
        for key, item in old.items():
            if key not in container or container[key] is not item:
                container[key] = item

    def reset(tensor: torch.Tensor, old: torch.Tensor, grad: Any, tracked: bool) -> None:
        if tensor.requires_grad and not tracked and not tensor._is_view():
            tensor.detach_()
        if not tensor.is_set_to(old):
            tensor.data = old
        if tensor.is_leaf:
            tensor.grad = grad

    steps: list = [
        (random.setstate, random.getstate()),
        (torch.set_rng_state, torch.get_rng_state()),
    ]
    if torch.cuda.is_initialized():
        steps.append((torch.cuda.set_rng_state, torch.cuda.get_rng_state()))
    if numpy := sys.modules.get("numpy"):
        steps.append((numpy.random.set_state, numpy.random.get_state()))
    for memory in map(memory_of, storages_of(list(filter(has_memory, values)))):
        steps.append((memory.copy_, memory.clone()))
    for value in values:
        if has_memory(value):
            grad = value.grad if value.is_leaf else None
            steps.append((reset, value, value.detach(), grad, value.requires_grad))
        elif isinstance(value, torch.Generator):
            steps.append((value.set_state, value.get_state()))
        elif numpy and isinstance(value, numpy.ndarray) and value.flags.writeable:
            steps.append((numpy.copyto, value, value.copy()))
        elif isinstance(value, (list, dict)):
            steps.append((refill, value, list(value) if isinstance(value, list) else dict(value)))
        elif isinstance(value, types.CellType) and value != types.CellType():
            steps.append((setattr, value, "cell_contents", value.cell_contents))
        elif isinstance(value, types.FunctionType) and is_users(value):
            # Not all of its globals: Dynamo keeps what it has compiled among them.
            names = value.__globals__.keys() & global_names(value.__code__)
            steps.append((value.__globals__.update, {key: value.__globals__[key] for key in names}))
        elif not isinstance(value, (torch.Tensor, types.FunctionType)) and parts_of("", value):
            if isinstance(getattr(value, "__dict__", None), dict):
                steps.append((refill, vars(value), dict(vars(value))))

    def restore() -> None:
        for action, *arguments in steps:
            action(*arguments)
        torch.clear_autocast_cache()

    return restore


def roots_of(function: Callable, args: tuple, kwargs: dict) -> list:
    plain = getattr(function, "__self__", function)
    code = getattr(getattr(plain, "forward", function), "__code__", None)
    names = list(code.co_varnames[: code.co_argcount] if code else ())
    if names[:1] == ["self"] and (hasattr(plain, "forward") or plain is not function):
        del names[0]
    names += [f"args[{index}]" for index in range(len(names), len(args))]
    return [*zip(names, args), *kwargs.items(), ("self", function)]


def results_of(result: Any, roots: list, before: list) -> list:
    # What a call returned, and the tensors that it left behind, by name.
    def unpack(name: str, value: Any, depth: int) -> list:
        if type(value) in (bool, int, float, complex) or type(value).__module__ == "numpy":
            try:
                value = torch.as_tensor(value, device="cpu")
            except (RuntimeError, TypeError, ValueError):
                return [(name, repr(value))]
        if (
            isinstance(value, torch.Tensor)
            and value.layout != torch.strided
            and not value.is_nested
        ):
            value = value.to_dense()
        if has_memory(value):
            return [(name, value)]
        if value is None or isinstance(value, (str, torch.dtype, torch.device)):
            return [(name, repr(value))]
        is_data = depth < 8 and not callable(value)
        parts = [part for part in parts_of(name, value) if is_data and not callable(part[1])]
        return [leaf for key, part in parts for leaf in unpack(key, part, depth + 1)]

    results = unpack("output", result, 0)
    known = {id(value) for _, value in (*before, *results)}
    left = [(name, x) for name, x in reachable(roots) if has_memory(x) and id(x) not in known]
    return results + sorted(left, key=lambda entry: entry[0])


def leaves_of(tensors: list) -> list:
    # Those whose gradients are compared: as many as can be.
    leaves, room = [], 1 << 22
    for tensor in tensors:
        if tensor.requires_grad and torch.is_grad_enabled() and tensor.numel() <= room:
            leaves.append(tensor)
            room -= tensor.numel()
    return leaves


def with_own_history(value: Any, tracked: bool) -> Any:
    # A leaf in place of a computed argument, whose history a write would change for good.
    if type(value) in (list, tuple):
        parts = [with_own_history(part, tracked) for part in value]
        return value if all(a is b for a, b in zip(parts, value)) else type(value)(parts)
    is_computed = has_memory(value) and not value.is_leaf
    return value.detach().requires_grad_(tracked) if is_computed else value


def run_call(function: Callable, args: tuple, kwargs: dict, roots: list, leaves: list) -> tuple:
    before = reachable(roots)
    results = results_of(function(*args, **kwargs), roots, before)
    outputs = tuple(value for _, value in results if isinstance(value, torch.Tensor))
    return results, outputs, backward(leaves, outputs)

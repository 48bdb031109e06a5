"""Runs a call of a user's script, and lists its results, side effects and gradients."""

import collections
import contextlib
import types
from collections.abc import Callable
from typing import Any

import torch

from ..support import backward
from .reach import has_memory, is_atom, parts_of, reachable, roots_of, slot_names, slots_of
from .state import StandIns, State, is_same, tangent_of, torch_modes


def summary_of(value: Any, slots: dict) -> str:
    """Describes a container or an object by its type and keys, without its values."""
    if isinstance(value, (list, tuple, collections.deque, bytearray)):
        return f"a {type(value).__name__} of {len(value)}"
    keys = [
        repr(key) if is_atom(key) else type(key).__name__
        for sort, key in slots
        if sort != "attribute"
    ]
    # Nothing promises the order of attributes, but a dict keeps that of its keys.
    keys += sorted(f".{key}" for sort, key in slots if sort == "attribute")
    return f"a {type(value).__name__} with {', '.join(keys) or 'nothing'}"


def as_tensor(value: Any) -> Any:
    """Numbers that rounding may move become tensors, and tensors of any layout dense ones."""
    is_floats = type(value) is list and len(value) > 0 and {type(x) for x in value} == {float}
    if is_floats or type(value) in (float, complex):
        wide = torch.complex128 if type(value) is complex else torch.float64
        return torch.tensor(value, dtype=wide, device="cpu")
    if type(value).__module__ == "numpy":
        with contextlib.suppress(RuntimeError, TypeError, ValueError):
            return torch.as_tensor(value, device="cpu")
    if not isinstance(value, torch.Tensor) or value.is_meta:
        return value
    if value.is_quantized:
        return value.dequantize()
    if value.is_nested and value.layout == torch.strided:
        return value.unbind()
    return value if value.is_nested or value.layout == torch.strided else value.to_dense()


class Results:
    """Values split into their tensors and their `form`: a text for each part that is no tensor."""

    def __init__(self, state: State) -> None:
        self.form: dict = {}  # {(role, name): text}
        self.names: list = []
        self.tensors: list = []
        self.subclasses: list = []
        self.seen = {id(value): (name, value) for name, value in state.values}

    def add(self, role: str, name: str, given: Any) -> None:
        if (role, name) in self.form:
            return
        value, kind = as_tensor(given), type(given).__name__
        is_code = isinstance(value, (types.FunctionType, types.MethodType, type, types.ModuleType))
        parts = []
        if has_memory(value):
            text = "a NumPy value" if type(given).__module__ == "numpy" else f"a {kind}"
            if isinstance(given, torch.Tensor):
                text = f"a tensor on {value.device.type}"
            self.names.append(name)
            self.tensors.append(value)
            if (tangent := tangent_of(value)) is not None:
                self.add("tangent", f"the tangent of {name}", tangent)
        elif is_atom(value) or isinstance(value, slice) or type(value).__module__ == "numpy":
            text = repr(value)
        elif isinstance(value, frozenset):
            text = summary_of(value, slots_of(set(value)))
        elif is_code or hasattr(value, "__next__"):
            text = "a function or an iterator"
        elif id(value) in self.seen and not isinstance(value, (tuple, torch.Tensor)):
            text = f"the same object as {self.seen[id(value)][0]}"
        else:
            self.seen[id(value)] = name, value
            text, parts = summary_of(value, slots_of(value)), parts_of(name, value)
            if isinstance(value, torch.Tensor):
                text = f"a {kind} of {value.dtype} and shape {tuple(value.shape)}"
                inner = (
                    value.__tensor_flatten__()[0] if hasattr(value, "__tensor_flatten__") else []
                )
                parts = parts[: len(inner)]
                self.subclasses.append(value)
            elif not isinstance(value, (tuple, list, dict, collections.deque)):
                parts.sort(key=lambda part: part[0])
        self.form[role, name] = text
        for key, part in parts:
            self.add(role, key, part)

    def add_effects(self, state: State) -> None:
        for name, value, old, new in state.changes():
            if summary_of(value, old) != summary_of(value, new) or len(old) != len(new):
                self.form["effect", f"what {name} holds"] = summary_of(value, new)
            assigned = [
                (place, item)
                for place, (key, item) in zip(slot_names(name, new), new.items())
                if key not in old or not is_same(old[key], item)
            ]
            for place, item in sorted(assigned, key=lambda entry: entry[0]):
                self.add("effect", place, item)
        for name, mode in torch_modes().items():
            if mode != state.modes[name]:
                self.add("effect", f"torch.{name}", mode)
        for name, tensor, (_, required) in zip(state.names, state.inputs, state.layouts):
            if tensor.is_leaf and tensor.requires_grad != required:
                self.add("effect", f"{name}.requires_grad", tensor.requires_grad)


def is_lazy_module(value: Any) -> bool:
    lazy = torch.nn.modules.lazy.LazyModuleMixin
    return isinstance(value, lazy) and value.has_uninitialized_params()


class Call:
    """One call, which can be run any number of times from the same state.

    `backward` says where a backward pass follows: "outside" autocast, "inside" it, or "nowhere".
    `hidden` has the tensors that it uses although reachable() does not find them.
    """

    def __init__(self, eager: Callable, args: Any, kwargs: dict, backward: str, hidden: list):
        self.eager, self.args, self.kwargs, self.backward = eager, [*args], {**kwargs}, backward
        roots = [("", self.args), ("", self.kwargs), ("", eager)]
        values = [value for _, value in reachable(roots)]
        if lazy := [value for value in values if is_lazy_module(value)]:
            # Such a module changes its own class at its first call, which cannot be undone.
            before = State(roots)
            with contextlib.suppress(Exception):  # the real call will raise it again
                eager(*args, **kwargs)
            before.forget([value for _, value in reachable([("", lazy)])])
            before.restore()
        self.stand_ins = StandIns(values)
        self.state = State([*roots_of(eager, self.args, self.kwargs), *hidden])
        self.leaves = {
            id(value): (name, self.stand_ins.leaves.get(id(value), value))
            for name, value in self.state.values
            if isinstance(value, torch.Tensor)
            and value.requires_grad
            and not torch.nn.parameter.is_lazy(value)
            and torch.is_grad_enabled()
            and backward != "nowhere"
        }

    def results_of(self, returned: Any) -> Results:
        results = Results(self.state)
        results.add("returned", "output", returned)
        results.add_effects(self.state)
        return results

    def run(self, function: Callable, around_backward: Callable = contextlib.nullcontext) -> tuple:
        """Gives the Results of the call, and those that hold its gradients."""
        returned = function(*self.args, **self.kwargs)
        results, gradients = self.results_of(returned), Results(self.state)
        if not self.leaves:
            return results, gradients
        with contextlib.ExitStack() as stack:
            for device in ("cpu", "cuda") if self.backward == "outside" else ():
                stack.enter_context(torch.autocast(device, enabled=False))
            stack.enter_context(around_backward())
            leaves = [leaf for _, leaf in self.leaves.values()]
            found = backward(leaves, (*results.tensors, *results.subclasses))
        for (name, _), gradient in zip(self.leaves.values(), found):
            gradients.add("gradient", f"{name}.grad", gradient)
        for name, tensor in zip(results.names, results.tensors):
            gradients.add("history", f"{name}.requires_grad", tensor.requires_grad)
        # Hooks have effects too.
        return self.results_of(returned), gradients

    def restore(self) -> None:
        self.state.restore()
        self.stand_ins.attach()

    def finish(self) -> None:
        self.restore()
        self.stand_ins.remove()

"""Saves and restores all that a call in a user's script can change."""

import contextlib
import random
import sys
import types
from collections.abc import Iterator
from typing import Any

import torch

from .reach import has_memory, is_atom, reachable, restore_slots, slots_of


def memory_of(tensor: torch.Tensor) -> torch.Tensor:
    return torch.empty(0, dtype=torch.uint8, device=tensor.device).set_(tensor.untyped_storage())


def storages_of(tensors: list) -> list:
    """Each storage once, as a vector of its first tensor's dtype if that fits."""
    storages: dict = {}
    for tensor in tensors:
        if (key := tensor.untyped_storage()._cdata) not in storages:
            memory = memory_of(tensor)
            fits = len(memory) > 0 and len(memory) % tensor.element_size() == 0
            storages[key] = memory.view(tensor.dtype) if fits else memory
    return list(storages.values())


def has_changed(buffer: torch.Tensor, initial: torch.Tensor) -> bool:
    now, then = memory_of(buffer)[: initial.nbytes], memory_of(initial)
    words = torch.int64 if len(now) == len(then) > 0 and len(now) % 8 == 0 else torch.uint8
    return not torch.equal(now.view(words), then.view(words))


def is_same(a: Any, b: Any) -> bool:
    """Whether putting `b` where `a` was changes nothing that Python promises."""
    if a is b or type(a) is not type(b):
        return a is b
    if isinstance(a, tuple):
        return len(a) == len(b) and all(map(is_same, a, b))
    if has_memory(a) and has_memory(b):
        alike = (a.dtype, a.device, a.requires_grad) == (b.dtype, b.device, b.requires_grad)
        return alike and a.is_set_to(b)
    return (is_atom(a) or isinstance(a, types.MethodType)) and a == b


def torch_modes() -> dict:
    """By the name of the function that sets each."""
    return {
        "set_grad_enabled": torch.is_grad_enabled(),
        "set_default_dtype": torch.get_default_dtype(),
    }


def generators_of(values: list) -> list:
    """(get, set) for the global random generators, and for those among the values."""
    found: list = [(torch.get_rng_state, torch.set_rng_state), (random.getstate, random.setstate)]
    if torch.cuda.is_initialized():
        found.append((torch.cuda.get_rng_state, torch.cuda.set_rng_state))
    if numpy := sys.modules.get("numpy"):
        found.append((numpy.random.get_state, numpy.random.set_state))
    for value in values:
        if isinstance(value, torch.Generator) or type(value).__name__ == "RandomState":
            found.append((value.get_state, value.set_state))
        elif type(value) is random.Random:
            found.append((value.getstate, value.setstate))
        elif numpy and isinstance(value, numpy.random.Generator):
            found.append((value.bit_generator.__getstate__, value.bit_generator.__setstate__))
    return found


def seed_everything(seed: int) -> None:
    random.seed(seed)
    torch.manual_seed(seed)
    if numpy := sys.modules.get("numpy"):
        numpy.random.seed(seed)


def forget_history(view: Any) -> None:
    """Does for a view what detach_() does for other tensors."""
    base = view._base.detach_()
    torch._C._swap_tensor_impl(view, view._view_func(base))


class State:
    """A snapshot of every object that the (name, value) roots lead to."""

    def __init__(self, roots: list) -> None:
        self.values = reachable(roots)
        self.names = [name for name, value in self.values if has_memory(value)]
        self.inputs = [value for _, value in self.values if has_memory(value)]
        self.buffers = storages_of(self.inputs)
        self.initial = [buffer.clone() for buffer in self.buffers]
        self.layouts = [(x.detach(), x.requires_grad) for x in self.inputs]
        self.slots = [slots_of(value) for _, value in self.values]
        self.generators = generators_of([value for _, value in self.values])
        self.draws = [get() for get, _ in self.generators]
        self.modes = torch_modes()

    def changes(self) -> list:
        """(name, value, slots then, slots now) for each value in which something was assigned."""
        found = []
        for (name, value), old in zip(self.values, self.slots):
            new = slots_of(value)
            if len(old) != len(new) or not all(
                is_same(key, other) and old[key] is new[other] for key, other in zip(old, new)
            ):
                found.append((name, value, old, new))
        return found

    @contextlib.contextmanager
    def ignoring_changes(self) -> Iterator[None]:
        """What is assigned meanwhile counts as having been there from the start."""
        before = [slots_of(value) for _, value in self.values]
        try:
            yield
        finally:
            for (_, value), start, old in zip(self.values, self.slots, before):
                new = slots_of(value)
                start.update({key: x for key, x in new.items() if old.get(key, old) is not x})
                for key in old.keys() - new.keys():
                    start.pop(key, None)

    def forget(self, values: list) -> None:
        """Leaves what has been assigned in these values as it is."""
        ids = set(map(id, values))
        self.slots = [
            slots_of(x) if id(x) in ids else old for (_, x), old in zip(self.values, self.slots)
        ]

    def restore(self) -> None:
        for name, mode in self.modes.items():
            getattr(torch, name)(mode)
        for (_, put), state in zip(self.generators, self.draws):
            put(state)
        for buffer, initial in zip(self.buffers, self.initial):
            if has_changed(buffer, initial):
                memory_of(buffer)[: initial.nbytes] = memory_of(initial)
        for tensor, (old, requires_grad) in zip(self.inputs, self.layouts):
            if tensor.requires_grad and not requires_grad:
                if not tensor._is_view():
                    tensor.detach_()
                elif not tensor.is_leaf or tensor._base.requires_grad:
                    forget_history(tensor)
            if tensor.dtype != old.dtype or not tensor.is_set_to(old):
                tensor.data = old
            if tensor.is_leaf and tensor.requires_grad != requires_grad:
                tensor.requires_grad = requires_grad
        for _, value, old, _ in self.changes():
            restore_slots(value, old)
        torch.clear_autocast_cache()


class Attach(torch.autograd.Function):
    """Makes a tensor pass its gradient to a leaf."""

    @staticmethod
    def forward(context: Any, tensor: torch.Tensor, _: torch.Tensor) -> torch.Tensor:
        context.mark_dirty(tensor)
        return tensor

    @staticmethod
    def backward(_: Any, gradient: torch.Tensor) -> tuple:
        return None, gradient


class StandIns:
    """Replaces non-leaf tensors by others with the same memory and their own autograd history.

    A write would change the real history for good, and a backward pass would free it.
    """

    def __init__(self, values: list) -> None:
        self.by_original: dict = {}  # by the id of the original
        self.leaves: dict = {}  # by the id of the stand-in
        self.replaced = []
        for value in values if torch.is_grad_enabled() else ():
            old = slots_of(value)
            new = {key: self.stand_in_for(item) for key, item in old.items()}
            if any(old[key] is not new[key] for key in old):
                restore_slots(value, new)
                self.replaced.append((value, old))
        self.attach()

    def stand_in_for(self, value: Any) -> Any:
        if isinstance(value, tuple):
            parts = [self.stand_in_for(part) for part in value]
            is_kept = all(a is b for a, b in zip(parts, value))
            return value if is_kept else getattr(value, "_make", type(value))(parts)
        if not has_memory(value) or value.is_leaf or tangent_of(value) is not None:
            return value
        if id(value) not in self.by_original:
            stand_in = self.by_original[id(value)] = value.data
            vars(stand_in).update(vars(value))
            self.leaves[id(stand_in)] = value.data.requires_grad_()
        return self.by_original[id(value)]

    def attach(self) -> None:
        for stand_in in self.by_original.values():
            Attach.apply(stand_in.detach_(), self.leaves[id(stand_in)])
            self.leaves[id(stand_in)].grad = None

    def remove(self) -> None:
        for value, old in self.replaced:
            restore_slots(value, old)


def tangent_of(tensor: torch.Tensor) -> Any:
    """Its forward-mode tangent, or None."""
    return torch.autograd.forward_ad.unpack_dual(tensor).tangent

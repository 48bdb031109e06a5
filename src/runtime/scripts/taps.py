"""Cuts a graph of Dynamo's into pieces, by passing values through an op that hands them to us.

The compiler cannot look into that op, so each piece starts from just the values that we saw.
"""

from __future__ import annotations

import copy
import functools
import itertools
import operator
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import torch
from torch.fx import GraphModule, Node

# Takes a tap's number, whether the tensor is its gradient, and the tensor. Gives what goes on.
Listener = Callable[[int, bool, torch.Tensor], torch.Tensor]
LISTENERS: list[Listener] = []

IN_PLACE_OPERATORS = {operator.setitem} | {
    getattr(operator, f"i{name}")
    for name in ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "and", "or", "xor")
}


@functools.cache
def tap_op() -> Any:
    def tap(x: torch.Tensor, number: int, is_gradient: bool) -> torch.Tensor:
        return LISTENERS[-1](number, is_gradient, x)

    def keep_number(ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
        ctx.number = inputs[1]

    schema = "(Tensor x, int number, bool is_gradient) -> Tensor"
    op = torch.library.custom_op("viewfuzz::tap", tap, mutates_args=(), schema=schema)
    op.register_fake(lambda x, *_: torch.empty_like(x))
    op.register_autograd(
        lambda ctx, gradient: (op(gradient, ctx.number, True), None, None),
        setup_context=keep_number,
    )
    return torch.ops.viewfuzz.tap.default


def is_tap(op: Any) -> bool:
    return op is tap_op()


@dataclass
class Tap:
    """The end of one piece. Its nodes are those of a copy of the graph that has no taps."""

    node: Node
    graph: int
    nodes: list[Node] = field(default_factory=list)  # the piece, in order
    sources: list[Node] = field(default_factory=list)  # inputs of the graph, and other taps' nodes


def tensor_of(node: Any) -> Any:
    """Its fake value, if that is a plain tensor."""
    value: Any = node.meta.get("example_value") if isinstance(node, Node) else None
    is_plain = type(value).__name__ == "FakeTensor"
    if not is_plain or torch._C._functorch.is_functorch_wrapped_tensor(value):
        return None
    return value if value.layout == torch.strided and not value.is_nested else None


def storage_of(node: Any) -> int | None:
    value = tensor_of(node)
    return None if value is None else int(value.untyped_storage()._cdata)


def target_name(node: Node) -> str:
    return node.target if isinstance(node.target, str) else getattr(node.target, "__name__", "")


def is_write(node: Node) -> bool:
    """Whether it changes the data of its first argument."""
    name = target_name(node).partition(".")[0]
    if not node.op.startswith("call_") or not node.args or storage_of(node.args[0]) is None:
        return False
    if name.rstrip("_") in ("requires_grad", "detach", "squeeze", "unsqueeze", "t", "transpose"):
        return False
    is_named_so = name.endswith("_") and not name.endswith("__") or node.kwargs.get("inplace")
    return node.target in IN_PLACE_OPERATORS or (
        bool(is_named_so) and storage_of(node) == storage_of(node.args[0])
    )


def written_list(node: Node) -> list[Any]:
    """The tensors that an op like `_foreach_add_` changes."""
    name, first = target_name(node), next(iter(node.args), None)
    writes = node.op == "call_function" and name.startswith("_foreach") and name.endswith("_")
    return [one for one in first if storage_of(one)] if writes and isinstance(first, list) else []


def module_of(node: Node) -> str:
    """The innermost one, by Dynamo's key for it."""
    return next(reversed(node.meta.get("nn_module_stack") or {"": None}))


def ends_a_module(node: Node) -> bool:
    return any(module_of(user) != module_of(node) or user.op == "output" for user in node.users)


def written_root(node: Any) -> Node:
    while is_write(node):
        node = node.args[0]
    return node


def base_of(node: Any) -> Node:
    """What it is a view of. A wrong write may spoil more than the view."""
    while node.args and storage_of(node.args[0]) == storage_of(node):
        if any(type(step) is int and step == 0 for step in tensor_of(node.args[0]).stride()):
            break
        node = node.args[0]
    return node


class Tapper:
    def __init__(self, module: GraphModule, number: int, taps: list[Tap]) -> None:
        self.module, self.number, self.taps = module, number, taps
        self.nodes: list[Node] = list(module.graph.nodes)
        self.plain = dict(zip(self.nodes, copy.deepcopy(module.graph).nodes))
        self.sharing: dict[int | None, list[Node]] = {}
        self.fresh = set()
        for node in self.nodes:
            if (storage := storage_of(node)) is not None and storage not in self.sharing:
                self.fresh.add(node)
            self.sharing.setdefault(storage, []).append(node)
        self.writes = {node: node.args[0] for node in self.nodes if is_write(node)}
        self.roots = {node: written_root(node) for node in self.writes}
        self.bases = {node: base_of(tensor) for node, tensor in self.writes.items()}
        self.lists = {node: list(map(base_of, written_list(node))) for node in self.nodes}
        listed = itertools.chain.from_iterable(self.lists.values())
        self.written = {storage_of(tensor) for tensor in (*self.writes.values(), *listed)}
        self.current: dict[Node, Node] = {}  # the tap that stands for a node from here on
        self.tapped: set[Node] = set()

    def add_tap(self, node: Node, tensor: Any, before: Node) -> Node:
        tap = Tap(self.plain[node], self.number)
        waiting, seen = list(tap.node.all_input_nodes), {tap.node}
        while waiting:
            if (other := waiting.pop()) in seen:
                continue
            if other in self.tapped or other.op == "placeholder":
                tap.sources += [] if other in tap.sources else [other]
            else:
                seen.add(other)
                waiting += other.all_input_nodes
        tap.nodes = sorted(seen, key=self.order.__getitem__)
        self.taps.append(tap)
        self.tapped.add(tap.node)
        with self.module.graph.inserting_before(before):
            return self.module.graph.call_function(tap_op(), (tensor, len(self.taps) - 1, False))

    @functools.cached_property
    def order(self) -> dict[Node, int]:
        return {node: place for place, node in enumerate(self.plain.values())}

    def tap_a_write(self, node: Node, before: Node) -> None:
        root, names = self.roots[node], self.sharing[storage_of(self.writes[node])]
        is_local = root in self.fresh and root.op.startswith("call_")
        if is_local and all(self.roots.get(name, name) is root for name in names):
            added = self.add_tap(node, node.args[0], before)
            done = self.order[self.plain[node]]
            self.current |= {name: added for name in names if self.order[self.plain[name]] <= done}
        else:
            self.tap_in_place(node, self.bases[node], before)

    def tap_in_place(self, node: Node, base: Node, before: Node) -> None:
        # Autograd would take the copy for one more write.
        if not (tensor_of(base).requires_grad and torch.is_grad_enabled()):
            whole = self.current.get(base, base)
            added = self.add_tap(node, whole, before)
            with self.module.graph.inserting_before(before):
                self.module.graph.call_method("copy_", (whole, added))

    def run(self, by_module: bool) -> None:
        first_op = next(node for node in self.nodes if node.op != "placeholder")
        for node in self.nodes:
            node.args, node.kwargs = torch.fx.map_arg(
                (node.args, node.kwargs), lambda one: self.current.get(one, one)
            )
            if node.op == "placeholder":
                # For its gradient.
                is_trained = node in self.fresh and tensor_of(node).requires_grad
                if is_trained and torch.is_grad_enabled() and storage_of(node) not in self.written:
                    self.current[node] = self.add_tap(node, node, first_op)
            elif not node.op.startswith("call_") or (by_module and not ends_a_module(node)):
                continue
            elif node in self.writes:
                self.tap_a_write(node, node.next)
            elif node in self.fresh:
                self.current[node] = self.add_tap(node, node, node.next)
            else:
                after = node.next
                for base in self.lists[node]:
                    self.tap_in_place(node, base, after)
        self.module.recompile()


def add_taps(module: GraphModule, number: int, taps: list[Tap], by_module: bool) -> GraphModule:
    """Adds a tap after each op that makes or writes a tensor, or only where a module ends.

    Gives a copy of the edited module, since a backend may change the one that it gets.
    """
    Tapper(module, number, taps).run(by_module)
    return GraphModule(module, copy.deepcopy(module.graph))

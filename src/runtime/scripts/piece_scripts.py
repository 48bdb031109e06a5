"""Writes one piece of a model as a script of its own, which needs only torch."""

from __future__ import annotations

import contextlib
import math
import operator
import re
import tempfile
from pathlib import Path
from typing import Any

import torch
from torch.fx import Graph, GraphModule, Node

from .pieces import Key, Pieces
from .state import State

FOLDER = Path(__file__).absolute().parents[1]

# Each larger size gives way to one of these, in the smallest version.
SMALL_SIZES = (6, 8, 10, 12, 14, 16)
LARGEST_KEPT = 5


def graph_of(nodes: list[Node], sources: dict[Node, Any], sizes: dict[int, int]) -> Graph:
    """Takes the sources that are tensors, and has the others as constants."""
    graph, known = Graph(), dict(sources)
    for count, source in enumerate(one for one in sources if torch.is_tensor(sources[one])):
        known[source] = graph.placeholder(f"x{count}")

    def argument(value: Any) -> Any:
        value = known[value] if isinstance(value, Node) else value
        return sizes.get(value, value) if type(value) is int else value

    for node in nodes:
        args, kwargs = torch.fx.node.map_aggregate((node.args, dict(node.kwargs)), argument)
        known[node] = graph.create_node(node.op, node.target, tuple(args), dict(kwargs))
    last = known[nodes[-1]]
    graph.output(last.args[0] if last.target is operator.setitem else last)
    return graph


def function_text(graph: Graph) -> str:
    code = graph.python_code("self")
    text = re.sub(r";  [\w =]+ = None$", "", code.src.strip(), flags=re.MULTILINE)
    lines = []
    for name, value in code.globals.items():
        if name == "torch" or not re.search(rf"(?<![\w.]){name}\b(?! =)", text):
            continue
        if name in ("inf", "nan", "device"):
            lines.append(f"from {'torch' if name == 'device' else 'math'} import {name}")
        elif value in (math, operator):
            lines.append(f"import {value.__name__} as {name}")
        else:
            module = value.__module__.removeprefix("_")
            if module.partition(".")[0] not in ("math", "operator", "builtins", "torch"):
                raise LookupError(name)
            lines.append(f"from {module} import {value.__name__} as {name}")
    return "\n".join([*lines, "", re.sub(r"def forward\(self(, )?", "def f(", text)])


def drawn_like(tensor: torch.Tensor, sizes: dict[int, int]) -> str:
    """An expression for random numbers in the same range, and the same order in memory."""
    shape = tuple(sizes.get(size, size) for size in tensor.shape)
    how = f"dtype={tensor.dtype}, device={tensor.device.type!r}"
    numbers = tensor.detach().real.double() if tensor.numel() else torch.zeros(1)
    low, high = (float(one) for one in numbers.nan_to_num(0).clamp(-1e4, 1e4).aminmax())
    if not (tensor.is_floating_point() or tensor.is_complex()):
        high = min(high, min(SMALL_SIZES) - 1) if sizes else high
        text = f"torch.randint({int(min(low, high))}, {int(high) + 1}, {shape}, {how})"
    else:
        text = f"torch.empty({shape}, {how}).uniform_({low:.3g}, {high:.3g})"
    order = sorted(range(tensor.dim()), key=tensor.stride, reverse=True)
    if tensor.is_contiguous():
        return text
    return f"torch.empty_permuted({shape}, {order}, {how}).copy_({text})"


class PieceScripts:
    """`preamble` sets the script's config, and `arguments` are those of its torch.compile."""

    def __init__(self, pieces: Pieces, key: Key, preamble: str, arguments: dict[str, Any]) -> None:
        self.tap, self.preamble = pieces.taps[key[0]], preamble
        self.has_gradients, self.autocast = key[1], pieces.autocast.get(key[0])
        numbers = {tap.node: number for number, tap in enumerate(pieces.taps)}
        runs = pieces.inputs[self.tap.graph]
        # The backward pass takes a graph's runs in the other order.
        run = len(runs) - 1 - key[2] if key[1] else key[2]
        placeholders = [node for node in self.tap.node.graph.nodes if node.op == "placeholder"]
        given = dict(zip(placeholders, runs[run]))
        self.sources = {
            node: given[node] if node in given else pieces.values[numbers[node], False, run]
            for node in self.tap.sources
        }
        is_symbolic = any(type(value) is int for value in given.values())
        self.arguments = {**arguments, **({"dynamic": True} if is_symbolic else {})}

    def text(self, graph: Graph, tensors: list[torch.Tensor], inputs: list[str]) -> str:
        options = "".join(f", {key}={value!r}" for key, value in self.arguments.items())
        lines = ["import torch", self.preamble, function_text(graph), "", "torch.manual_seed(0)"]
        for place, (tensor, text) in enumerate(zip(tensors, inputs)):
            is_trained = self.has_gradients and tensor.is_floating_point()
            lines.append(f"x{place} = {text}{'.requires_grad_()' if is_trained else ''}")
        call = f"torch.compile(f{options})({', '.join(f'x{i}' for i in range(len(inputs)))})"
        if self.autocast:
            call = f"with torch.autocast({tensors[0].device.type!r}, {self.autocast}):\n    {call}"
        return "\n".join([*lines, call, ""])

    def with_drawn_data(self, nodes: list[Node], sources: dict[Node, Any], is_small: bool) -> str:
        tensors = list(filter(torch.is_tensor, sources.values()))
        large = sorted({size for one in tensors for size in one.shape if size > LARGEST_KEPT})
        sizes = dict(zip(large, map(min, large, SMALL_SIZES))) if is_small else {}
        inputs = [drawn_like(one, sizes) for one in tensors]
        return self.text(graph_of(nodes, sources, sizes), tensors, inputs)

    def last_op_alone(self) -> str:
        operands = self.tap.node.all_input_nodes
        if not all(torch.is_tensor(node.meta.get("example_value", 0)) for node in operands):
            return self.with_drawn_data(self.tap.nodes, self.sources, is_small=True)
        values = dict(self.sources)
        interpreter = torch.fx.Interpreter(GraphModule(torch.nn.Module(), Graph()))
        interpreter.env = values
        for node in self.tap.nodes[:-1]:
            values[node] = interpreter.run_node(node)
        return self.with_drawn_data([self.tap.node], {n: values[n] for n in operands}, True)

    def with_real_data(self) -> str:
        tensors = [one.detach() for one in self.sources.values() if torch.is_tensor(one)]
        with tempfile.NamedTemporaryFile(suffix=".pt", dir=FOLDER, delete=False) as file:
            torch.save(tensors, file)
        inputs = [f"torch.load({file.name!r})[{place}]" for place in range(len(tensors))]
        return self.text(graph_of(self.tap.nodes, self.sources, {}), tensors, inputs)

    def all(self) -> list[dict[str, Any]]:
        """The smallest first. Any of them may fail, or lose the bug."""
        found: dict[str, bool] = {}
        state = State([("", list(self.sources.values()))])
        for stands_alone, write in (
            (True, self.last_op_alone),
            (True, lambda: self.with_drawn_data(self.tap.nodes, self.sources, is_small=False)),
            (False, self.with_real_data),
        ):
            # It may call a submodule, or a function that torch alone does not have.
            with contextlib.suppress(Exception), torch.no_grad():
                found.setdefault(write(), stands_alone)
            state.restore()
        return [{"source": text, "stands_alone": alone} for text, alone in found.items()]

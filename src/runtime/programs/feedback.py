"""What the compiler did with a program: the lines and branches that it reached, and its decisions.

A feature is a number. Its top bits say what it is, as src/ir/feature.h has them, and the rest is a
hash that is the same in every process.
"""

from __future__ import annotations

import importlib
import linecache
import os
import re
import sys
import types
import zlib
from collections.abc import Iterator
from typing import Any

import torch

from ..changes.markers import helper_key, line_key

PARTS = {"_dynamo": 0, "_functorch": 1, "_decomp": 2, "_refs": 2, "_inductor": 3}
BRANCH, DECISION = 4, 8
HASH_BITS = 32

# A branch that has gone one way this often is no longer watched, since each look costs time.
MOST_LOOKS = 200

# The functions that get each op as it is functionalized, traced and lowered, and its name there.
OP_HANDLERS = {
    "FunctionalTensorMode.__torch_dispatch__": "func",
    "proxy_call": "func",
    "GraphLowering.call_function": "target",
}

CODE_MARKS = re.compile(
    r"# reuse|reinterpret_tensor|aten\.view\.dtype|\.copy_\(|as_strided|alloc_from_pool|"
    r"VectorizedN|Vectorized<\w+|transpose_mxn|VecMask|atomic_add|bit_?cast|"
    r"triton_(?:poi|red|per|tem|spl|for)|tl\.(?:dot|make_block_ptr|debug_barrier|associative_scan)"
)


def feature(kind: int, text: str) -> int:
    return kind << HASH_BITS | zlib.crc32(text.encode())


def layout_class(buffer: Any) -> str:
    try:
        sizes, strides = list(buffer.get_size()), list(buffer.get_stride())
    except (AttributeError, NotImplementedError, AssertionError):
        return "none"
    if not all(getattr(n, "is_number", True) for n in sizes + strides):
        return "symbolic"
    real = [int(stride) for size, stride in zip(sizes, strides) if size != 1]
    if not real or 0 in sizes:
        return "empty" if real else "single"
    if 0 in real:
        return "expanded"
    if real != sorted(real, reverse=True):
        return "permuted"
    return "dense" if real[-1] == 1 else "stepped"


def decisions_of(scheduler: Any) -> Iterator[str]:
    graph = importlib.import_module("torch._inductor.virtualized").V.graph
    for kernel in scheduler.nodes:
        for step in kernel.get_nodes():
            buffer = step.node
            kind = f"{type(buffer).__name__} {type(getattr(buffer, 'data', None)).__name__}"
            origins = [node for node in buffer.origins if node.op == "call_function"]
            yield f"{type(kernel).__name__} holds {kind}"
            for node in origins:
                dtype = getattr(node.meta.get("val"), "dtype", None)
                yield f"{node.target} gives {dtype}"
                yield f"{node.target} in {kind}, {layout_class(buffer)}"
                for source in node.all_input_nodes:
                    if source.op == "call_function":
                        yield f"{source.target} to {node.target}, fused: {source in origins}"
                    elif source.name in graph.graph_inputs:
                        yield f"{node.target} reads {layout_class(graph.graph_inputs[source.name])}"


class Feedback:
    """Each line and branch is reported the first time that this process reaches it."""

    def __init__(self) -> None:
        self.reached: list[tuple[types.CodeType, int, int]] = []
        self.decisions: set[str] = set()
        self.root = os.path.dirname(torch.__file__) + os.sep
        self.watch_decisions()
        if hasattr(sys, "monitoring"):
            self.watch_code(sys.monitoring)

    def take(self, codes: list[str]) -> list[int]:
        """`codes` are what Inductor generated."""
        for marks in (sorted(set(CODE_MARKS.findall(code))) for code in codes):
            self.decisions.update(f"{a} with {b}" for a in marks for b in marks if a <= b)
        features = {feature(DECISION, text) for text in self.decisions}
        for name in re.findall(r"triton_helpers\.(\w+)\(", "".join(codes)):
            features.add(PARTS["_inductor"] << HASH_BITS | helper_key(name))
        for code, place, target in self.reached:
            path = code.co_filename[len(self.root) :]
            kind = PARTS[path.partition(os.sep)[0]]
            if target < 0:
                text = linecache.getline(code.co_filename, place)
                features.add(kind << HASH_BITS | line_key(path, code.co_name, text))
            else:
                features.add(
                    feature(kind + BRANCH, f"{path}:{code.co_firstlineno}:{place}:{target}")
                )
        self.reached.clear()
        self.decisions.clear()
        return sorted(features)

    def watch_decisions(self) -> None:
        scheduler = importlib.import_module("torch._inductor.scheduler").Scheduler
        codegen = scheduler.codegen

        def watched_codegen(instance: Any) -> Any:
            try:
                self.decisions.update(decisions_of(instance))
            except Exception as error:  # an error of ours must never pass for the compiler's
                self.decisions.add(type(error).__name__)
            return codegen(instance)

        scheduler.codegen = watched_codegen

    def watch_code(self, monitoring: Any) -> None:
        tool, events, done = monitoring.COVERAGE_ID, monitoring.events, monitoring.DISABLE
        if monitoring.get_tool(tool):
            return
        watched = tuple(self.root + part + os.sep for part in PARTS)
        reached = self.reached
        looks: dict[tuple[int, int], list[int]] = {}

        def on_start(code: Any, offset: int) -> Any:
            if name := OP_HANDLERS.get(code.co_qualname):
                op = sys._getframe(1).f_locals.get(name)
                if isinstance(op, torch._ops.OpOverload):
                    self.decisions.add(f"meets {op._schema.name}")
            if code.co_filename.startswith(watched):
                monitoring.set_local_events(tool, code, events.LINE | events.BRANCH)
            return None if name else done

        def on_line(code: types.CodeType, line: int) -> Any:
            reached.append((code, line, -1))
            return done

        def on_branch(code: types.CodeType, offset: int, target: int) -> Any:
            state = looks.get((id(code), offset))
            if state is None:
                looks[id(code), offset] = [target, MOST_LOOKS]
                reached.append((code, offset, target))
            elif state[0] != target:
                reached.append((code, offset, target))
                return done
            else:
                state[1] -= 1
                if state[1] <= 0:
                    return done
            return None

        monitoring.use_tool_id(tool, "viewfuzz")
        for event, callback in (
            (events.PY_START, on_start),
            (events.LINE, on_line),
            (events.BRANCH, on_branch),
        ):
            # They are called in the midst of compiled functions, where Dynamo would trace them.
            importlib.import_module("torch._dynamo.eval_frame").skip_code(callback.__code__)
            monitoring.register_callback(tool, event, callback)
        monitoring.set_events(tool, events.PY_START)

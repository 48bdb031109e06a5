"""Says where in a model a node of Dynamo's graph comes from."""

from __future__ import annotations

import ast
import linecache
import operator
import os
import re
import sys
from typing import Any

import torch
from torch.fx import Node

from ..observe import printable
from .taps import target_name

FRAME = re.compile(r'^\s*File "(.*)", line (\d+)', re.MULTILINE)


def op_of(node: Node) -> str:
    # One of several results goes by the op that made them.
    if node.target is operator.getitem and isinstance(source := node.args[0], Node):
        is_several = isinstance(source.meta.get("example_value"), (tuple, list))
        return op_of(source) if is_several else "index"
    return target_name(node).removesuffix(".default")


def function_at(file: str, line: int) -> str:
    """As MODULE:NAME, or empty if the function has no name that can be imported."""
    modules = [
        name for name, one in sys.modules.items() if vars(one or sys).get("__file__") == file
    ]
    try:
        scope: Any = ast.parse("".join(linecache.getlines(file)))
    except SyntaxError:
        return ""
    names: list[str] = []
    while modules and not isinstance(scope, ast.FunctionDef):
        inner = (one for one in scope.body if isinstance(one, (ast.ClassDef, ast.FunctionDef)))
        scope = next((one for one in inner if one.lineno <= line <= (one.end_lineno or 0)), None)
        if scope is None:
            return ""
        names.append(scope.name)
    return f"{modules[0]}:{'.'.join(names)}" if names else ""


def place_of(node: Node, names: dict[int, str]) -> dict[str, Any]:
    """The line is the innermost that is not torch's own. `names` has each module's, by its id."""
    inside_torch = os.path.join(os.path.dirname(torch.__file__), "")
    frames = FRAME.findall(node.meta.get("stack_trace") or "")
    outside = [frame for frame in frames if not frame[0].startswith(inside_torch)]
    file, line = (outside or frames or [("", 0)])[-1]
    # A module that stands in for a function need not be among the model's own.
    keys = [key.partition("@")[0] for key in node.meta.get("nn_module_stack") or ()]
    known = [names.get(int(key), "") for key in keys if key.isdigit()]
    module = next((name for name in reversed(known) if name.startswith("self.")), "")
    module = module or next(filter(None, reversed(known)), "")
    return {
        "module": printable("" if module == "self" else module.removeprefix("self.")),
        "file": printable(file),
        "line": int(line),
        "code": printable(linecache.getline(file, int(line)).strip()),
        "function": printable(function_at(file, int(line))),
        "op": op_of(node),
    }

"""Prints, as JSON, the features that show that a campaign has reached each part of this torch."""

from __future__ import annotations

import ast
import importlib
import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import torch

from src.runtime.changes.markers import line_key
from src.runtime.programs.feedback import DECISION, HASH_BITS, PARTS, feature


def ops(in_aten: bool) -> dict[str, list[int]]:
    """Those that Inductor lowers or decomposes, with all overloads of each as one."""
    lowered = importlib.import_module("torch._inductor.lowering").lowerings
    decomposed = importlib.import_module("torch._inductor.decomposition").select_decomp_table()
    names = {
        op._schema.name for op in [*lowered, *decomposed] if isinstance(op, torch._ops.OpOverload)
    }
    return {
        name: [feature(DECISION, f"meets {name}")]
        for name in sorted(names)
        if name.startswith("aten::") == in_aten
    }


def lines_of(function: ast.FunctionDef) -> Iterator[tuple[str, int]]:
    """Those of its body, each with the name of a function that it lies in."""
    for node in ast.walk(function):
        if isinstance(node, ast.FunctionDef):
            for number in range(node.body[0].lineno, (node.end_lineno or 0) + 1):
                yield node.name, number


def functions(file: str, pattern: str) -> dict[str, list[int]]:
    """The top-level ones whose names match. Each is reached if a line of its body has run."""
    text = (Path(torch.__file__).parent / file).read_text(encoding="utf-8")
    lines = text.split("\n")
    return {
        node.name: [
            PARTS["_inductor"] << HASH_BITS | line_key(file, name, lines[number - 1])
            for name, number in lines_of(node)
        ]
        for node in ast.parse(text).body
        if isinstance(node, ast.FunctionDef) and re.fullmatch(pattern, node.name)
    }


if not hasattr(sys, "monitoring"):
    sys.exit("reach needs Python 3.12 or later in the environment under test")
parts = {
    "ATen ops": ops(in_aten=True),
    "other ops": ops(in_aten=False),
    "lowerings": functions("_inductor/lowering.py", ".*"),
    # A pattern's replacement runs only once the pattern has matched.
    "attention patterns": functions(
        "_inductor/fx_passes/fuse_attention.py", r"_sfdp_replacement_\d+"
    ),
}
print(json.dumps(parts))

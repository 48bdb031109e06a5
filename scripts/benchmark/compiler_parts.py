"""Prints, as JSON, the features that show that a campaign has reached each part of this torch."""

from __future__ import annotations

import ast
import importlib
import json
import re
import sys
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


def functions(file: str, pattern: str) -> dict[str, list[int]]:
    """The top-level ones whose names match. Each is reached if a line of its body has run."""
    text = (Path(torch.__file__).parent / file).read_text(encoding="utf-8")
    lines = text.split("\n")
    return {
        node.name: [
            PARTS["_inductor"] << HASH_BITS | line_key(file, node.name, line)
            for line in lines[node.body[0].lineno - 1 : node.end_lineno]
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

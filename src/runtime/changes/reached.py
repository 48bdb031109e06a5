"""Collects the markers that torch's code passes in this process."""

from __future__ import annotations

import builtins
import json
import os
import re

from .markers import HOOK

passed: set[int] = set()
kernels: dict[str, list[int]] = {}


def reach(marker: int) -> None:
    passed.add(marker)


def listen(overlay: str) -> None:
    # Where Dynamo traces a marked function, it then makes this call at once and keeps no trace.
    vars(reach)["_dynamo_marked_constant"] = True
    vars(builtins)[HOOK] = reach
    if os.path.exists(path := os.path.join(overlay, "kernels.json")):
        with open(path, encoding="utf-8") as file:
            kernels.update(json.load(file))


def read_generated_code(code: str) -> list[str]:
    """Gives the changed Triton functions that it calls."""
    called = sorted(kernels.keys() & re.findall(r"(\w+)\(", code)) if kernels else []
    passed.update(marker for name in called for marker in kernels[name])
    return called


def take() -> list[int]:
    markers = sorted(passed)
    passed.clear()
    return markers

"""Spares each new process from compiling torch's Python again, which takes longer than all else."""

from __future__ import annotations

import importlib.util
import os
import sys
from pathlib import Path


def lacks_bytecode_for_good() -> bool:
    """As in a read-only image that uv installed, or under PYTHONDONTWRITEBYTECODE."""
    spec = importlib.util.find_spec("torch")
    if not spec or not spec.origin:
        return False
    source = Path(spec.origin).parent / "_inductor" / "lowering.py"
    if os.path.exists(importlib.util.cache_from_source(str(source))):
        return False
    return sys.dont_write_bytecode or not os.access(source.parent, os.W_OK)


def keep_bytecode(folder: Path) -> dict[str, str]:
    """Returns the variables with which another process shares the folder."""
    if not lacks_bytecode_for_good():
        return {}
    folder.mkdir(exist_ok=True)
    sys.pycache_prefix, sys.dont_write_bytecode = str(folder), False
    variables = {"PYTHONPYCACHEPREFIX": str(folder), "PYTHONDONTWRITEBYTECODE": ""}
    os.environ.update(variables)
    return variables

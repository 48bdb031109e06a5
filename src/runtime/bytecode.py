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


def keep_bytecode(own_folder: Path) -> None:
    """Workers share one folder of it. A link in each one's own folder tells viewfuzz of that."""
    if not lacks_bytecode_for_good():
        return
    shared, link = own_folder.parent / "bytecode", own_folder / "bytecode"
    shared.mkdir(exist_ok=True)
    if not link.is_symlink():
        link.symlink_to(shared)
    sys.pycache_prefix, sys.dont_write_bytecode = str(shared), False
    os.environ.update(PYTHONPYCACHEPREFIX=str(shared), PYTHONDONTWRITEBYTECODE="")

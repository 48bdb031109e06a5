"""The files of an installed torch that a baseline is compared by."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path

from .overlay import files_under

NOT_SOURCES = {"__pycache__", "bin", "csrc", "include", "lib", "share", "test"}


def source_files(root: str) -> Iterator[str]:
    """Python and its templates, by their paths within the package."""
    for parent, folders, names in os.walk(root, followlinks=True):
        folders[:] = [name for name in folders if name not in NOT_SOURCES]
        for name in names:
            if name.endswith((".py", ".jinja")):
                yield os.path.relpath(os.path.join(parent, name), root)


def digest(root: str, overlay: str) -> str:
    """Tells a patched torch from the same version without the patch."""
    paths = {file: Path(root, file) for file in source_files(root)}
    if overlay:
        paths |= {f: Path(path) for f, path in files_under(os.path.join(overlay, "text")).items()}
    whole = hashlib.sha256()
    for file, path in sorted(paths.items()):
        if path.exists() and (data := path.read_bytes()):
            whole.update(os.fsencode(file) + b"\0" + data)
    return whole.hexdigest()[:16]

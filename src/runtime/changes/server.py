"""Answers one question about a baseline; src/target/baseline.cpp asks them."""

from __future__ import annotations

import gc
import json
import marshal
import shutil
import sys
from pathlib import Path
from typing import Any

from ..channel import Channel
from . import overlay
from .markers import Change, helper_key
from .old_sources import at_revision, read, without_patch
from .patches import ChangeError
from .sources import source_files

# Between releases nearly every file changes, and only these are followed.
COMPILER = (
    *(f"{name}/" for name in ("_dynamo", "_functorch", "_inductor", "_decomp", "_refs", "fx")),
    *(f"{name}/" for name in ("_prims", "_prims_common", "_subclasses", "utils/_sympy")),
    "_meta_registrations.py",
)
MOST_FILES_OF_A_PATCH = 200
MOST_NEARBY_LINES = 2000


def save(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)


def lay_out(root: Path, request: dict[str, Any]) -> dict[str, Any]:
    """Makes the baseline's overlay."""
    find = without_patch if request["kind"] == "patch" else at_revision
    old = find(root, request["name"])
    folder = Path(request["overlay"])
    (folder / "text").mkdir(parents=True)
    for file, text in old.items():
        save(folder / "text" / file, text.encode(errors="surrogateescape"))
    shutil.copy(overlay.__file__, folder / "sitecustomize.py")
    return {"sources": str(folder / "text")}


def mark(root: Path, request: dict[str, Any]) -> dict[str, Any]:
    """Makes the overlay with markers, for the torch under test."""
    before, folder = Path(request["sources"]), Path(request["overlay"])
    files = source_files(str(root if request["is_whole"] else before))
    texts = {file: (read(before / file), read(root / file)) for file in sorted(files)}
    changed = [file for file, (old, new) in texts.items() if old != new]
    if len(changed) > MOST_FILES_OF_A_PATCH:
        changed = [file for file in changed if file.startswith(COMPILER)]
    change = Change(request["most_lines_to_aim_at"])
    for file in (file for file in changed if file.endswith(".py") and texts[file][1]):
        old, new = (text.removeprefix("\ufeff") for text in texts[file])
        if code := change.add(file, str(root / file), old, new):
            save(folder / "code" / file, marshal.dumps(code))
    kernels = change.markers_by_kernel()
    save(folder / "kernels.json", json.dumps(kernels).encode())
    change.nearby += [(0, helper_key(name)) for name in kernels]
    nearby = dict.fromkeys(key for _, key in sorted(change.nearby, key=lambda entry: entry[0]))
    return {
        "files": changed,
        "lines": change.lines,
        "markers": change.markers,
        "nearby": list(nearby)[:MOST_NEARBY_LINES],
        "words": sorted(change.words),
    }


def answer(request: dict[str, Any]) -> dict[str, Any]:
    if not (root := overlay.torch_folder()):
        raise ChangeError(f"`{sys.executable}` has no torch")
    if request["question"] == "locate":
        return {"sources": root}
    return (mark if request["question"] == "mark" else lay_out)(Path(root), request)


def main() -> None:
    channel = Channel()
    gc.disable()  # syntax trees are large, and have no cycles
    try:
        channel.send(answer(channel.receive()))
    except (ChangeError, OSError) as error:
        channel.send({"unusable": str(error)})

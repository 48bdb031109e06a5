"""Makes a copy of torch with edits in it, and the patch that takes them out again."""

from __future__ import annotations

import difflib
import os
import shlex
import subprocess
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .runs import ROOT

LOCATE = "import importlib.util; print(importlib.util.find_spec('torch').origin)"


@dataclass(frozen=True)
class Edit:
    area: str
    file: str
    anchor: str  # the edit is to the first `old` after this text, or on the line with this number
    old: str
    new: str


@dataclass(frozen=True)
class Planted:
    target: list[str]  # the flags that test the edited torch
    baseline: list[str]  # and those that compare it with the original


def torch_of(python: str) -> Path:
    origin = subprocess.run([python, "-c", LOCATE], capture_output=True, text=True).stdout
    if not origin:
        raise RuntimeError(f"{python} has no torch")
    return Path(origin.strip()).parent


def run_uncached(
    python: str, device: str, module: str, *words: str
) -> subprocess.CompletedProcess[str]:
    """Runs a module of this package. With torch's caches on, an edit to torch might not run."""
    variables = {**os.environ, "TORCHINDUCTOR_FORCE_DISABLE_CACHES": "1"}
    if device == "cpu":
        variables["CUDA_VISIBLE_DEVICES"] = ""
    command = [python, "-m", f"scripts.benchmark.{module}", *words]
    return subprocess.run(command, cwd=ROOT, env=variables, capture_output=True, text=True)


def edited(text: str, edit: Edit) -> str | None:
    """None if this torch has no such line."""
    if edit.anchor.isdigit():
        start = sum(len(line) + 1 for line in text.split("\n")[: int(edit.anchor) - 1])
    else:
        start = text.find(edit.anchor)
    at = text.find(edit.old, start) if start >= 0 else -1
    return None if at < 0 else text[:at] + edit.new + text[at + len(edit.old) :]


def plant(options: Namespace, torch: Path, edits: Sequence[Edit], folder: Path) -> Planted | None:
    """None if this torch has no place for one of the edits."""
    if not all((torch / edit.file).exists() for edit in edits):
        return None
    before = {edit.file: (torch / edit.file).read_text() for edit in edits}
    after = dict(before)
    for edit in edits:
        if (text := edited(after[edit.file], edit)) is None:
            return None
        after[edit.file] = text
    (folder / "site").mkdir(parents=True)
    subprocess.run(["cp", "-rs", torch, folder / "site/torch"], check=True)
    with open(folder / "change.patch", "w") as patch:
        for file, text in after.items():
            (folder / "site/torch" / file).unlink()
            (folder / "site/torch" / file).write_text(text)
            old, new = (side.splitlines(keepends=True) for side in (before[file], text))
            patch.writelines(difflib.unified_diff(old, new, f"a/torch/{file}", f"b/torch/{file}"))
    python = folder / "python"
    site, real = shlex.quote(str(folder / "site")), shlex.quote(options.python)
    python.write_text(
        f'#!/bin/sh\nPYTHONPATH={site}${{PYTHONPATH:+:$PYTHONPATH}} exec {real} "$@"\n'
    )
    python.chmod(0o755)
    target = ["--python", str(python), "--device", options.device]
    return Planted(target, ["--baseline-patch", patch.name])

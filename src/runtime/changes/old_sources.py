"""The files of torch's package as they were before a patch, or at a git revision.

Each function gives them by their paths within the package. One that did not exist is empty.
"""

from __future__ import annotations

import os
import re
import subprocess
from pathlib import Path, PurePosixPath

from .patches import NO_FILE, ChangeError, parse, undo

# What a build turns into torch's libraries, or copies to where the C++ compiler reads it.
BUILT = re.compile(
    r"(^|/)(torchgen/|tools/autograd/|third_party/|"
    r"(aten|c10|caffe2|torch/(csrc|headeronly|include|lib))/.*\.(c|cc|cpp|cuh?|h|hpp|yaml)$)"
)
TESTS = re.compile(r"(^|/)(test|benchmarks|docs)/")


def refuse_built_files(paths: list[str]) -> None:
    if built := [path for path in paths if BUILT.search(path) and not TESTS.search(path)]:
        raise ChangeError(
            f"it changes {built[0]}, which is built into torch, so its baseline needs a build of "
            "its own. Pass --baseline with that build's Python"
        )


def read(path: Path) -> str:
    return path.read_bytes().decode(errors="surrogateescape") if path.is_file() else ""


def within_package(path: str, root: Path, is_gone: bool) -> str:
    """Empty for a file elsewhere. A path may start at a checkout, at torch/ or at /."""
    parts = PurePosixPath(path).parts
    if path == NO_FILE or ".." in parts:
        return ""
    starts = [index + 1 for index, part in enumerate(parts[:-1]) if part == "torch"]
    if not starts:
        guesses = ["/".join(parts[start:]) for start in (0, 1) if len(parts) > start + 1]
        places = [(root / guess).parent if is_gone else root / guess for guess in guesses]
        is_relative = not path.startswith("/")
        return next((g for g, place in zip(guesses, places) if is_relative and place.exists()), "")
    guesses = ["/".join(parts[start:]) for start in starts]
    return next((guess for guess in guesses if (root / guess).exists()), guesses[-1])


def without_patch(root: Path, file: str) -> dict[str, str]:
    text = Path(file).read_bytes().decode("utf-8-sig", errors="surrogateescape")
    patches = parse(text)
    if text.strip() and not patches and "diff --git " not in text:
        raise ChangeError("it holds no unified diff in UTF-8. Make one with `git diff > FILE`")
    refuse_built_files([path for one in patches for path in (one.old_path, one.new_path)])
    old: dict[str, str] = {}
    for patch in reversed(patches):
        is_deleted = patch.new_path == NO_FILE
        now = within_package(patch.new_path, root, is_gone=False)
        before = within_package(patch.old_path, root, is_gone=True)
        if not (before if is_deleted else now):
            continue
        text = undo(patch, "" if is_deleted else old.get(now, read(root / now)))
        # `diff -u x.py.orig x.py` names two files too, and renames none.
        is_moved = before != now and before.endswith(".py") and not (root / before).exists()
        old.update({before: text} if is_deleted else {now: "", before: text} if is_moved else {})
        if not is_deleted and not is_moved:
            old[now] = text
    return old


def git(folder: Path, *words: str) -> str | None:
    """None if it fails."""
    try:
        done = subprocess.run(["git", "-C", folder, *words], capture_output=True, check=False)
    except FileNotFoundError:
        raise ChangeError("there is no git on PATH") from None
    if b"dubious ownership" in done.stderr:
        raise ChangeError(os.fsdecode(done.stderr).strip())
    return done.stdout.decode(errors="surrogateescape") if done.returncode == 0 else None


def at_revision(root: Path, revision: str) -> dict[str, str]:
    if not git(root, "ls-files", "__init__.py"):
        raise ChangeError(
            f"the torch under test, in {root}, is no git checkout. For an installed torch, pass "
            "--baseline or --baseline-patch"
        )
    commit = git(root, "rev-parse", "--verify", "--end-of-options", revision + "^{commit}")
    if not commit:
        raise ChangeError(f"the checkout in {root} has no such commit. Fetch it first")
    commit, prefix = commit.strip(), (git(root, "rev-parse", "--show-prefix") or "").strip()
    options = ("--name-only", "--no-renames", "--no-relative", "--ignore-submodules=dirty", "-z")
    changed = git(root, "diff", *options, commit, "--")
    if changed is None:
        raise ChangeError(f"`git diff {commit}` fails in {root}")
    added = git(root, "ls-files", "--others", "--exclude-standard", "--full-name", "-z", "*.py")
    paths = list(filter(None, (changed + (added or "")).split("\0")))
    refuse_built_files([path if prefix else "torch/" + path for path in paths])
    old = {}
    for path in (path for path in paths if path.startswith(prefix)):
        text = git(root, "cat-file", "blob", f"{commit}:{path}")
        if text is None and git(root, "ls-tree", "--full-tree", commit, "--", path) != "":
            raise ChangeError(f"git cannot read {path} at that commit")
        old[path.removeprefix(prefix)] = text or ""
    return old

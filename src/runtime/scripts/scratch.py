"""Gives an edited script a working folder of its own, and notes what it tries to change.

This is no protection, which is the kernel's job. It lets a script write where it used to, and
keeps a version that tries to change other files from being handed to the user.
"""

from __future__ import annotations

import collections
import os
import shutil
import sys
import tempfile
from collections.abc import Callable
from typing import Any

MOST_MIRRORED = 5000  # entries; the folders beyond are only linked to

# Audit events, with the arguments that name a path or a command.
CHANGES = {
    **dict.fromkeys(("os.remove", "os.rmdir", "os.mkdir", "os.truncate", "os.chmod"), 1),
    **dict.fromkeys(("os.chown", "os.utime", "shutil.rmtree"), 1),
    **dict.fromkeys(("os.rename", "os.link", "os.symlink", "shutil.move"), 2),
}
COMMANDS = {"os.system": 0, "subprocess.Popen": 1, "os.exec": 1, "os.posix_spawn": 1}


def mirror(source: str, target: str, since: float) -> None:
    """Links to each file. Those written `since` are the script's own output, and are copied."""
    waiting, room = collections.deque([(source, target)]), MOST_MIRRORED
    while waiting:
        here, there = waiting.popleft()
        if (
            room < 0
            or not os.access(here, os.R_OK | os.X_OK)
            or os.path.basename(here).startswith((".", "viewfuzz-"))
            and here != source
        ):
            os.symlink(here, there)
            continue
        os.mkdir(there)
        for entry in os.scandir(here):
            room -= 1
            mirrored = os.path.join(there, entry.name)
            if entry.is_dir(follow_symlinks=False):
                waiting.append((entry.path, mirrored))
            elif entry.is_file(follow_symlinks=False) and entry.stat().st_mtime >= since:
                shutil.copyfile(entry.path, mirrored)
            else:
                os.symlink(entry.path, mirrored)


def move_to_mirror(
    folder: str, since: float, report: Callable[[str], None], is_ours: Callable[[], bool]
) -> None:
    """`report` gets each change that the script attempts outside the temporary folder."""
    shutil.rmtree(folder, ignore_errors=True)
    mirror(os.getcwd(), folder, since)
    os.chdir(folder)
    temporary = tempfile.gettempdir() + os.sep
    reported: set[str] = set()

    def attempts(event: str, arguments: tuple[Any, ...]) -> list[str]:
        if event in COMMANDS:
            return [f"runs {arguments[COMMANDS[event]]}"] if is_scripts_own() else []
        is_write = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR | os.O_TRUNC)
        paths = arguments[: 1 if is_write else CHANGES.get(event, 0)]
        # A name that goes with a descriptor lies within a tree that has been reported.
        if event in ("os.remove", "os.rmdir") and arguments[1] not in (None, -1):
            return []
        named = [os.path.abspath(os.fsdecode(path)) for path in paths if not isinstance(path, int)]
        return [
            f"{event} {path.replace(folder, '.', 1)}"
            for path in named
            if (path + os.sep).startswith(folder + os.sep)
            or not (path.startswith((temporary, "/dev/")) or "__pycache__" in path)
        ]

    def listen(event: str, arguments: tuple[Any, ...]) -> None:
        if (event == "open" or event in CHANGES or event in COMMANDS) and not is_ours():
            for attempt in set(attempts(event, arguments)) - reported:
                reported.add(attempt)
                report(attempt)

    sys.addaudithook(listen)


def is_scripts_own() -> bool:
    """Libraries run commands of their own, such as compilers, with names that always differ."""
    frame: Any = sys._getframe()
    ours = os.path.dirname(os.path.dirname(__file__))
    skipped = (ours, os.path.dirname(os.__file__), "<frozen")
    while (
        frame.f_back
        and frame.f_code.co_filename.startswith(skipped)
        and "-packages" not in frame.f_code.co_filename
    ):
        frame = frame.f_back
    return "-packages" not in frame.f_code.co_filename

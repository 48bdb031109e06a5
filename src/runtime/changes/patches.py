"""Reads a unified diff, and undoes it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

HUNK = re.compile(r"@@ -\d+(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")
NO_FILE = "/dev/null"


class ChangeError(Exception):
    """The baseline cannot be made. The message is for the user."""


@dataclass
class Hunk:
    start: int  # of its new lines, from 0
    old: list[str] = field(default_factory=list)
    new: list[str] = field(default_factory=list)


@dataclass
class FilePatch:
    old_path: str
    new_path: str
    hunks: list[Hunk] = field(default_factory=list)


def lines_of(text: str) -> list[str]:
    """Unlike str.splitlines(), this takes a form feed for no end of a line."""
    return re.split(r"\r?\n", re.sub(r"\r?\n\Z", "", text)) if text else []


def read_hunk(header: re.Match[str], lines: Iterator[str]) -> Hunk:
    old_count, start, new_count = (int(number or 1) for number in header.groups())
    hunk = Hunk(start - 1 if new_count else start)
    while len(hunk.old) < old_count or len(hunk.new) < new_count:
        # Editors strip the space from a blank line of context, and blank lines from a file's end.
        line = next(lines, None)
        if line is None and old_count - len(hunk.old) == new_count - len(hunk.new):
            break
        if line is None or line[:1] not in " +-\\":
            raise ChangeError(f"the hunk `{header[0]}` has fewer lines than it says")
        if line[:1] in " -":
            hunk.old.append(line[1:])
        if line[:1] in " +":
            hunk.new.append(line[1:])
    return hunk


def parse(text: str) -> list[FilePatch]:
    patches: list[FilePatch] = []
    lines = iter(lines_of(text))
    previous, is_renamed = "", False
    for line in lines:
        if previous.startswith("rename from ") and line.startswith("rename to "):
            patches.append(FilePatch(previous[12:], line[10:]))
            is_renamed = True
        elif previous.startswith("--- ") and line.startswith("+++ "):
            if not is_renamed:
                old, new = (header[4:].split("\t")[0].strip('" ') for header in (previous, line))
                patches.append(FilePatch(old, new))
        elif line.startswith("diff "):
            is_renamed = False
        elif patches and (header := HUNK.match(line)):
            patches[-1].hunks.append(read_hunk(header, lines))
        previous = line
    return patches


def find(block: list[str], lines: list[str], near: int) -> int | None:
    wanted = [line.rstrip() for line in block]
    stripped = [line.rstrip() for line in lines]
    places = sorted(range(len(lines) - len(block) + 1), key=lambda place: abs(place - near))
    return next((at for at in places if stripped[at : at + len(block)] == wanted), None)


def undo(patch: FilePatch, text: str) -> str:
    """The file as it was before the patch."""
    lines = lines_of(text)
    for hunk in reversed(patch.hunks):
        at = find(hunk.new, lines, hunk.start)
        if at is None:
            is_unapplied = find(hunk.old, lines, hunk.start) is not None
            raise ChangeError(
                f"it is not applied to the torch under test: see line {hunk.start + 1} of "
                f"{patch.new_path}. Apply it first, since the baseline is torch without it"
                if is_unapplied
                else f"{patch.new_path} in the torch under test does not have its lines from "
                f"{hunk.start + 1} on. Was it made for another torch?"
            )
        lines[at : at + len(hunk.new)] = hunk.old
    return "".join(line + "\n" for line in lines)

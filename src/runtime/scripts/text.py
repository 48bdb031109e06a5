"""Turns the bytes of a script or a notebook into Python source."""

from __future__ import annotations

import ast
import bisect
import importlib.util
import json
import re
from dataclasses import dataclass, field

# IPython commands that have no bearing on what a notebook computes, and are left out.
IDLE = re.compile(
    r"[%!]\s*((python3? -m )?(pip3?|conda|mamba|uv|apt(-get)?)|nvidia-smi|nvcc|lscpu|ls|pwd"
    r"|python3? (-V|--version|-m torch.utils.collect_env)"
    r"|matplotlib|(re)?load_ext|autoreload|config|%time(it)?|%capture)(\s.*)?"
)
TIMED = re.compile(r"%time(it)?(\s+-[nrp]\s*\d+|\s+-[oqtc])*\s+(?P<statement>.+)")
VARIABLE = re.compile(r"%(set_)?env\s+(?P<name>\w+)(\s*=\s*|\s+)(?P<value>.*)")


class UnreadableError(Exception):
    """The message is for the user."""


@dataclass
class Text:
    source: str
    cells: list[tuple[int, int]] = field(default_factory=list)  # (first line, number in the file)

    def place(self, line: int) -> str:
        """Where the user finds a line of the source."""
        if not self.cells or line < 1:
            return f"line {line}" if line else ""
        start, number = self.cells[bisect.bisect(self.cells, (line + 1,)) - 1]
        return f"cell {number}, line {line - start + 1}"


def as_python(line: str, cell: int) -> str:
    command = line.strip()
    margin = line[: len(line) - len(line.lstrip())]
    if not re.match(r"%%?[a-z]|![^=]", command):
        return line
    if timed := TIMED.fullmatch(command):
        return margin + timed["statement"]
    if variable := VARIABLE.fullmatch(command):
        return f"{margin}import os; os.environ[{variable['name']!r}] = {variable['value']!r}"
    if IDLE.fullmatch(command):
        return margin + "pass"
    raise UnreadableError(
        f"cell {cell} has `{command}`, which needs IPython. Write it in Python, or take it out"
    )


def read_notebook(data: bytes) -> Text:
    try:
        cells = [(cell["cell_type"], "".join(cell["source"])) for cell in json.loads(data)["cells"]]
    except (ValueError, RecursionError) as error:
        raise UnreadableError(f"a notebook is JSON, and this is not: {error}") from None
    except (KeyError, TypeError):
        raise UnreadableError("this is no notebook in format 4. Save it with Jupyter") from None
    lines: list[str] = []
    starts = []
    for number, (kind, source) in enumerate(cells, 1):
        if kind != "code":
            continue
        starts.append((len(lines) + 1, number))
        own = re.split(r"\r\n?|\n", source)
        try:
            ast.parse(source)
        except SyntaxError:
            own = [as_python(line, number) for line in own]
        lines += own
    return Text("\n".join(lines) + "\n", starts)


def read_script(data: bytes) -> Text:
    try:
        return Text(importlib.util.decode_source(data))
    except (SyntaxError, UnicodeDecodeError) as error:
        raise UnreadableError(f"Python cannot decode it: {error}. Save it as UTF-8") from None

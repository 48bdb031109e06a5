"""Faults that are made by changing one operator in a line that compiling runs."""

from __future__ import annotations

import json
import random
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from .hand_slips import Slip
from .planting import run_uncached

AREAS = {
    "guards": ("_dynamo/guards.py", "_dynamo/variables/builder.py"),
    "AOTAutograd": ("_functorch/",),
    "graph passes": ("_inductor/fx_passes/",),
    "decompositions": ("_decomp/", "_refs/", "_inductor/decomposition.py"),
    "lowerings": ("_inductor/lowering.py", "_inductor/ir.py"),
    "scheduler": ("_inductor/scheduler.py", "_inductor/dependencies.py"),
    "C++": ("_inductor/codegen/cpp",),
    "Triton": ("_inductor/codegen/triton", "_inductor/codegen/simd.py"),
}

SWAPS = (
    (" < ", " <= "), (" <= ", " < "), (" > ", " >= "), (" >= ", " > "), (" == ", " != "),
    (" != ", " == "), (" and ", " or "), (" or ", " and "), (" + ", " - "), (" - ", " + "),
    ("if not ", "if "), ("all(", "any("), ("any(", "all("), ("return True", "return False"),
    ("return False", "return True"),
)  # fmt: skip

MOST_PROGRAMS = 3


def mechanical_slips(options: Namespace, torch_folder: Path) -> Iterator[tuple[str, Slip]]:
    """Candidates from each area in turn. Many change nothing that a program could show."""
    done = run_uncached(options.python, options.device, "lines_run")
    if done.returncode != 0:
        raise RuntimeError(
            f"the lines that compiling runs cannot be listed:\n{done.stderr[-2000:]}"
        )
    draw = random.Random(options.seeds[0])
    by_area: dict[str, list[Slip]] = {area: [] for area in AREAS}
    texts: dict[str, list[str]] = {}
    for file, number, programs in json.loads(done.stdout):
        area = next((area for area, paths in AREAS.items() if file.startswith(paths)), None)
        if area and file not in texts:
            texts[file] = (torch_folder / file).read_text().split("\n")
        line = texts[file][number - 1].partition("#")[0] if area else ""
        swaps = [swap for swap in SWAPS if swap[0] in line]
        if area and swaps and "assert" not in line.lower() and "log." not in line:
            shown_by = "\n".join(programs[:MOST_PROGRAMS])
            by_area[area].append(Slip(area, file, str(number), *draw.choice(swaps), shown_by))
    for slips in by_area.values():
        draw.shuffle(slips)
    while any(by_area.values()):
        for slip in (slips.pop() for slips in by_area.values() if slips):
            yield f"{Path(slip.file).name}:{slip.anchor}", slip

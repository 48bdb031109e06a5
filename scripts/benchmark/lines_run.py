"""Prints, as JSON, which programs make the compiler run each of its lines. It needs Python 3.12.

The lines that `x + 1` runs are left out, since a fault there is seen at once.
"""

from __future__ import annotations

import json
import os
import sys
from typing import Any

import torch

from .hand_slips import HAND_SLIPS, PREAMBLE
from .held_out_slips import HELD_OUT_SLIPS


def main() -> None:
    root = os.path.dirname(torch.__file__) + os.sep
    monitoring: Any = vars(sys)["monitoring"]
    seen: set[tuple[str, int]] = set()

    def on_line(code: Any, line: int) -> Any:
        is_source = code.co_filename.startswith(root) and code.co_filename.endswith(".py")
        if is_source and code.co_name != "<module>":
            seen.add((code.co_filename[len(root) :], line))
        return monitoring.DISABLE

    def lines_of(program: str) -> set[tuple[str, int]]:
        seen.clear()
        torch._dynamo.reset()
        monitoring.restart_events()
        try:
            exec(PREAMBLE + program, {})
        except Exception:  # an old bug of this torch, so the program can show no new one
            return set()
        return set(seen)

    torch._dynamo.eval_frame.skip_code(on_line.__code__)
    monitoring.use_tool_id(monitoring.COVERAGE_ID, "lines")
    monitoring.register_callback(monitoring.COVERAGE_ID, monitoring.events.LINE, on_line)
    monitoring.set_events(monitoring.COVERAGE_ID, monitoring.events.LINE)
    usual = lines_of("run(lambda x: x + 1, floats(32))")
    programs: dict[tuple[str, int], list[str]] = {}
    for slip in (HAND_SLIPS | HELD_OUT_SLIPS).values():
        for line in lines_of(slip.programs) - usual:
            programs.setdefault(line, []).append(slip.programs)
    print(json.dumps([[*line, these] for line, these in sorted(programs.items())]))


main()

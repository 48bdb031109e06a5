"""What a process and its descendants have used, from /proc."""

from __future__ import annotations

import contextlib
import os
from dataclasses import dataclass, field
from pathlib import Path

TICKS_PER_SECOND = os.sysconf("SC_CLK_TCK")


@dataclass
class Process:
    pid: int
    name: str
    own_seconds: float
    ended_children_seconds: float
    children: list[Process] = field(default_factory=list)

    def family(self) -> list[Process]:
        return [self, *(member for child in self.children for member in child.family())]

    def cpu_seconds(self) -> float:
        return sum(one.own_seconds + one.ended_children_seconds for one in self.family())

    def megabytes(self) -> float:
        """Pages that several processes share are split among them."""
        kilobytes = 0
        for one in self.family():
            with contextlib.suppress(OSError, IndexError):
                text = Path(f"/proc/{one.pid}/smaps_rollup").read_text()
                kilobytes += int(text.split("Pss:")[1].split()[0])
        return kilobytes / 1024


def process_tree(pid: int) -> Process | None:
    processes, parents = {}, {}
    for number in map(int, filter(str.isdigit, os.listdir("/proc"))):
        with contextlib.suppress(OSError):
            text = Path(f"/proc/{number}/stat").read_text(errors="replace")
            name, _, rest = text.partition("(")[2].rpartition(")")
            user, system, *ended = (int(word) / TICKS_PER_SECOND for word in rest.split()[11:15])
            processes[number] = Process(number, name, user + system, sum(ended))
            parents[number] = int(rest.split()[1])
    for number, parent in parents.items():
        if parent in processes:
            processes[parent].children.append(processes[number])
    return processes.get(pid)

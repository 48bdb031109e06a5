"""One run of `viewfuzz fuzz` on a copy of the database. Ray sends this code to each node."""

from __future__ import annotations

import ctypes
import fcntl
import os
import shutil
import signal
import sqlite3
import subprocess
import tempfile
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

PR_SET_PDEATHSIG = 1
SECONDS_TO_STOP = 15
LOG_LINES = 8


@dataclass
class Harvest:
    database: bytes | None
    exit_code: int
    result: str  # what `fuzz --json` printed
    log: str  # its last lines


def snapshot(database: Path) -> bytes | None:
    """With the writes that are still in SQLite's log."""
    if not database.exists():
        return None
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "copy.db")
        with closing(sqlite3.connect(database)) as source, closing(sqlite3.connect(copy)) as target:
            source.backup(target)
        return copy.read_bytes()


def die_with_parent() -> None:
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)


class Shard:
    def __init__(self, binary: str, folder: str, flags: list[str], database: bytes | None) -> None:
        # Named as viewfuzz names its own, so that the next run removes it if this node is killed.
        self.scratch = hold_scratch_folder()
        self.database = self.scratch / "shard.db"
        if database:
            self.database.write_bytes(database)
        program = binary if os.path.exists(binary) else "viewfuzz"
        with open(self.scratch / "out", "w") as out, open(self.scratch / "log", "w") as log:
            self.process = subprocess.Popen(
                [program, "fuzz", *flags, "--json", "--db", self.database],
                cwd=folder if os.path.isdir(folder) else None,
                stdout=out,
                stderr=log,
                start_new_session=True,
                preexec_fn=die_with_parent,
            )

    def is_running(self) -> bool:
        return self.process.poll() is None

    def harvest(self) -> Harvest:
        """Stops the run if it is still going."""
        self.process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(SECONDS_TO_STOP)
        self.process.kill()
        exit_code = self.process.wait()
        result, log = ((self.scratch / name).read_text(errors="replace") for name in ("out", "log"))
        tail = "\n".join(log.splitlines()[-LOG_LINES:])
        harvest = Harvest(snapshot(self.database), exit_code, result, tail)
        shutil.rmtree(self.scratch)
        return harvest


def hold_scratch_folder() -> Path:
    """A new folder that is locked until this process ends."""
    draft = Path(tempfile.mkdtemp(prefix="viewfuzz-shard-"))
    with suppress(OSError):
        fcntl.flock(os.open(draft, os.O_RDONLY), fcntl.LOCK_SH)
    return draft.rename(draft.with_name(draft.name.replace("shard", "scratch-shard", 1)))

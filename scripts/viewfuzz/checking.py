"""Runs `viewfuzz check` on one call, for tests and notebooks."""

from __future__ import annotations

import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from . import calls
from .binary import binary_path

SCRIPT = """import sys

sys.path[:0] = {path!r}
from viewfuzz.calls import make

make({file!r})
"""


@dataclass(frozen=True)
class Where:
    """The first value that goes wrong."""

    module: str | None
    file: str
    line: int
    op: str | None


@dataclass(frozen=True)
class Verdict:
    """It is true only for `agree`, and prints as the command's report."""

    verdict: Literal["agree", "diverge", "inconclusive", "invalid"]
    severity: Literal["low", "medium", "high"] | None
    kinds: tuple[str, ...]
    where: Where | None
    report: str
    entry: dict[str, Any]  # all that `viewfuzz check --json` gives

    def __bool__(self) -> bool:
        return self.verdict == "agree"

    def __repr__(self) -> str:
        return self.report


class Checker:
    """Checks calls under these arguments of torch.compile, such as `dynamic=True`.

    With `diagnose`, a call that diverges is also reduced and blamed, which takes a minute or two.
    """

    def __init__(self, *, diagnose: bool = False, **compile_options: Any) -> None:
        self.diagnose, self.compile_options = diagnose, compile_options

    def check(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Verdict:
        """Compares `torch.compile(function)(*args, **kwargs)` with eager, in another process."""
        if not callable(function):
            raise TypeError(
                f"viewfuzz checks a function or a module, not a {type(function).__name__}"
            )
        if hasattr(function, "_torchdynamo_orig_callable") or hasattr(function, "_orig_mod"):
            raise TypeError(
                "this is compiled already. Pass the plain function or module, and give "
                "torch.compile's arguments to viewfuzz.Checker(...)."
            )
        with tempfile.TemporaryDirectory(prefix="viewfuzz-call-") as folder:
            script, file = Path(folder, "call.py"), Path(folder, "saved")
            try:
                calls.save(calls.Call(function, args, kwargs, self.compile_options), file)
            except Exception as error:
                raise TypeError(f"the call cannot be copied to another process: {error}") from error
            path = [str(Path(one).absolute()) for one in sys.path]
            script.write_text(SCRIPT.format(path=path, file=str(file)), encoding="utf-8")
            return self._judge(script)

    def assert_compiles_right(
        self, function: Callable[..., Any], /, *args: Any, **kwargs: Any
    ) -> None:
        """Raises AssertionError unless all was judged, and nothing above low severity differs."""
        __tracebackhide__ = True  # for pytest
        verdict = self.check(function, *args, **kwargs)
        was_judged = verdict.entry["calls_judged"] == verdict.entry["calls"]
        if not verdict and not (verdict.severity == "low" and was_judged):
            raise AssertionError(verdict.report)

    def _judge(self, script: Path) -> Verdict:
        command = [str(binary_path()), "check", str(script), "--python", sys.executable, "--json"]
        done = subprocess.run(
            command + ([] if self.diagnose else ["--no-diagnosis"]),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
        if not done.stdout:
            raise RuntimeError(done.stderr.strip())
        [entry] = json.loads(done.stdout)
        where = entry["where"] and entry["where"]["op"] and Where(**entry["where"])
        report = done.stderr.partition(f"{script}: ")[2].strip()
        return Verdict(
            entry["verdict"], entry["severity"], tuple(entry["kinds"]), where or None, report, entry
        )


def check(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Verdict:
    """Compares `torch.compile(function)(*args, **kwargs)` with eager.

    Both run on copies in another process, so nothing of the caller's changes.
    """
    return Checker().check(function, *args, **kwargs)


def assert_compiles_right(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> None:
    """Raises AssertionError, with the report, if the compiled call is wrong or cannot be judged."""
    __tracebackhide__ = True  # for pytest
    Checker().assert_compiles_right(function, *args, **kwargs)

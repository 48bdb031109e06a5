"""Finds the viewfuzz binary, and becomes it."""

from __future__ import annotations

import os
import signal
import sys
from pathlib import Path


def binary_path() -> Path:
    """In the wheel, or else in the checkout's build folder."""
    package = Path(__file__).resolve().parent
    installed = package / "bin/viewfuzz"
    return installed if installed.exists() else package.parents[1] / "build/viewfuzz"


def main() -> None:
    # Python ignores these, and a new program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(binary_path(), ["viewfuzz", *sys.argv[1:]])

"""The socket to viewfuzz. Messages are lines of JSON."""

from __future__ import annotations

import faulthandler
import gc
import json
import os
import socket
import sys
import warnings
from pathlib import Path
from typing import Any

from .bytecode import keep_bytecode
from .changes import overlay, reached

DESCRIPTOR = 3

# The scratch folder, which all processes of a command share.
SHARED_FOLDER = Path(__file__).parents[2]


class Channel:
    def __init__(self) -> None:
        faulthandler.enable(all_threads=False)
        warnings.simplefilter("ignore")
        # A compiler that outlived us would hold the socket open, and hide that we have died.
        os.set_inheritable(DESCRIPTOR, False)
        self.file = socket.socket(fileno=DESCRIPTOR).makefile("rw", encoding="utf-8")

    def send(self, message: dict[str, Any]) -> None:
        self.file.write(json.dumps(message) + "\n")
        self.file.flush()

    def receive(self) -> dict[str, Any]:
        """Empty once viewfuzz has gone."""
        return dict(json.loads(self.file.readline() or "{}"))

    def receive_greeting(self) -> dict[str, Any]:
        """Call this before torch is imported."""
        settings = self.receive()
        gc.disable()  # until configure(): what importing makes is nearly all there to stay
        if settings["overlay"]:
            reached.listen(settings["overlay"])
            overlay.install(settings["overlay"])
        return settings


def introduce(channel: Channel, settings: dict[str, Any]) -> dict[str, Any] | None:
    """Prepares the process, and answers the greeting with what it found or why it is unusable."""
    for_bytecode = keep_bytecode(SHARED_FOLDER / "bytecode")
    try:
        from .environment import UnusableError, prepare
    except ImportError as error:
        missing = isinstance(error, ModuleNotFoundError) and error.name == "torch"
        problem = "has no torch" if missing else f"cannot import torch ({error})"
        advice = "Install it there, or pass --python."
        channel.send({"unusable": f"`{sys.executable}` {problem}. {advice}"})
        return None
    try:
        facts = prepare(settings)
    except UnusableError as error:
        channel.send({"unusable": str(error)})
        return None
    facts["script_variables"] |= for_bytecode
    channel.send({**facts, "markers": reached.take()})
    return facts

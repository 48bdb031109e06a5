"""Looks at the code that Dynamo and Inductor generate for a program."""

from __future__ import annotations

import contextlib
import dis
import importlib
import re
import zlib
from collections.abc import Callable, Iterator
from typing import Any
from unittest import mock

# Comments name graphs by their number in the process, and files by their cache folder.
INCIDENTAL = re.compile(r"^\s*#(?!pragma|include).*|(/[\w.+-]+){3,}", re.MULTILINE)

# Comments say where in torch a guard was made. Names are numbered, and objects go by their address.
INCIDENTAL_IN_TRACES = re.compile(r"#.*|0x\w+|\d{6,}|(?<=[a-z_])\d[\da-f_]*|[\da-f]{8}_\w+")


@contextlib.contextmanager
def watching_code(watch: Callable[[str], None]) -> Iterator[None]:
    lowering = importlib.import_module("torch._inductor.graph").GraphLowering
    earlier = getattr(lowering, "save_output_code", None)

    def both(code: str) -> None:
        if earlier:
            earlier(code)
        watch(code)

    with mock.patch.object(lowering, "save_output_code", both, create=True):
        yield


@contextlib.contextmanager
def watching_traces(watch: Callable[[str], None]) -> Iterator[None]:
    """`watch` gets the bytecode and the guards of each frame that Dynamo compiles."""
    guarded_code = importlib.import_module("torch._dynamo.types").GuardedCode
    make = guarded_code.__init__

    def watched(made: Any, *arguments: Any, **keywords: Any) -> None:
        make(made, *arguments, **keywords)
        with contextlib.suppress(Exception):  # an error of ours must never pass for the compiler's
            steps = [f"{one.opname} {one.argrepr}" for one in dis.get_instructions(made.code)]
            guards = str(getattr(made, "guard_manager", ""))
            watch(INCIDENTAL_IN_TRACES.sub("", "\n".join([*steps, guards])))

    with mock.patch.object(guarded_code, "__init__", watched):
        yield


def digest_of(codes: list[str]) -> int:
    """Equal for two torches that compile a program alike. It is 0 without any code."""
    return zlib.crc32(" ".join(INCIDENTAL.sub("", "\n".join(codes)).split()).encode())

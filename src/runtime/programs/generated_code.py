"""Looks at the code that Inductor generates for a program."""

from __future__ import annotations

import contextlib
import importlib
import re
import zlib
from collections.abc import Callable, Iterator
from unittest import mock

# Comments name graphs by their number in the process, and files by their cache folder.
INCIDENTAL = re.compile(r"^\s*#(?!pragma|include).*|(/[\w.+-]+){3,}", re.MULTILINE)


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


def digest_of(codes: list[str]) -> int:
    """Equal for two torches that compile a program alike. It is 0 without any code."""
    return zlib.crc32(" ".join(INCIDENTAL.sub("", "\n".join(codes)).split()).encode())

"""Finds the vector instructions that Inductor's C++ will use, which may be less than there are."""

from __future__ import annotations

import contextlib
import importlib
import os
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest import mock


@contextlib.contextmanager
def remembering_trials(isa_class: Any, folder: Path) -> Iterator[None]:
    """Torch tries each set in a new Python, which takes longer than all else in a worker's start.
    The workers that share a folder share the trials that went well."""
    if not (try_out := getattr(isa_class, "check_build", None)):
        yield
        return

    def remembered(isa: Any, code: str) -> bool:
        mark = folder / f"isa-{zlib.crc32(os.fsencode(f'{sys.executable} {isa} {code}'))}"
        if not mark.exists() and try_out(isa, code):
            mark.touch()
        return mark.exists()

    with mock.patch.object(isa_class, "check_build", remembered):
        yield


def forgo_vector_instructions() -> None:
    """On a GPU, Inductor builds C++ for what stays on the host, such as a NumPy array or a loop's
    counter. The trials would take the first such program most of its time limit."""
    importlib.import_module("torch._inductor.config").cpp.vec_isa_ok = False


def vector_instructions(folder: Path) -> dict[str, Any]:
    try:
        module = importlib.import_module("torch._inductor.cpu_vec_isa")
    except ImportError:
        module = importlib.import_module("torch._inductor.codecache")
    with remembering_trials(module.VecISA, folder):
        isa, tried = module.pick_vec_isa(), module.valid_vec_isa_list()
        # A script is spared most trials if they rule nothing out.
        with module.config.patch({"cpp.vec_isa_ok": True}):
            all_work = tried == module.valid_vec_isa_list.__wrapped__()
    return {
        "vector_isa": str(isa) if isa else "none",
        "script_variables": {"TORCHINDUCTOR_VEC_ISA_OK": "1"} if isa and all_work else {},
    }

"""Finds the vector instructions that Inductor's C++ will use, which may be less than there are."""

from __future__ import annotations

import contextlib
import importlib
import os
import sys
import zlib
from collections.abc import Iterator
from typing import Any
from unittest import mock

from .channel import SHARED_FOLDER


def isa_module() -> Any:
    try:
        return importlib.import_module("torch._inductor.cpu_vec_isa")
    except ImportError:
        return importlib.import_module("torch._inductor.codecache")


@contextlib.contextmanager
def remembering_trials() -> Iterator[None]:
    """Torch tries each set in a new Python, which takes longer than all else in a process's start.
    So the trials that went well are shared."""
    isa_class = isa_module().VecISA
    if not (try_out := getattr(isa_class, "check_build", None)):
        yield
        return

    def remembered(isa: Any, code: str) -> bool:
        trial = f"{sys.executable} {os.environ.get('LD_PRELOAD')} {isa} {code}"
        mark = SHARED_FOLDER / f"isa-{zlib.crc32(os.fsencode(trial))}"
        if not mark.exists() and try_out(isa, code):
            mark.touch()
        return mark.exists()

    with mock.patch.object(isa_class, "check_build", remembered):
        yield


def forgo_vector_instructions() -> None:
    """On a GPU, Inductor builds C++ for what stays on the host, such as a NumPy array or a loop's
    counter. The trials would take the first such program most of its time limit."""
    importlib.import_module("torch._inductor.config").cpp.vec_isa_ok = False


def vector_instructions() -> dict[str, Any]:
    module = isa_module()
    with remembering_trials():
        isa, tried = module.pick_vec_isa(), module.valid_vec_isa_list()
        # A script is spared most trials if they rule nothing out.
        with module.config.patch({"cpp.vec_isa_ok": True}):
            all_work = tried == module.valid_vec_isa_list.__wrapped__()
    return {
        "vector_isa": str(isa) if isa else "none",
        "script_variables": {"TORCHINDUCTOR_VEC_ISA_OK": "1"} if isa and all_work else {},
    }

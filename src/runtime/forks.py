"""Runs scripts in forks of a process that has imported torch and done nothing else."""

from __future__ import annotations

import gc
import importlib
import os
import runpy
import sys
from typing import NoReturn

from .channel import DESCRIPTOR
from .vector_isa import remembering_trials

# Asking CUDA itself whether there is a GPU would make it unusable in a fork.
CHECK_BY_NVML = "PYTORCH_NVML_BASED_CUDA_CHECK"

# Each hashes the files of an installation once, for its caches.
HASHES = (("torch._inductor.codecache", "torch_key"), ("triton.runtime.cache", "triton_key"))


def import_torch() -> None:
    was_set = CHECK_BY_NVML in os.environ
    os.environ.setdefault(CHECK_BY_NVML, "1")
    gc.disable()
    importlib.import_module("torch._dynamo")
    importlib.import_module("torch._inductor.compile_fx")
    for module, name in HASHES:
        if function := getattr(sys.modules.get(module), name, None):
            function()
    gc.freeze()
    gc.enable()
    if not was_set:
        del os.environ[CHECK_BY_NVML]


def works_in_a_fork(device: str) -> bool:
    """If not, every script would raise, and a short repro would seem to show its bug."""
    if (child := os.fork()) == 0:
        try:
            os._exit(int(importlib.import_module("torch").zeros(1, device=device).item()))
        finally:
            os._exit(1)
    return os.waitpid(child, 0)[1] == 0


def become(script: str) -> NoReturn:
    """It ends as it would in plain Python, so nothing may catch what this raises."""
    os.close(DESCRIPTOR)
    sys.argv = [script]
    sys.path = [os.path.dirname(script), *sys.path[:-1]]
    with remembering_trials():
        runpy.run_path(script, run_name="__main__")
    sys.exit(0)


def main() -> None:
    import_torch()
    device, script = sys.argv[3:]
    if not works_in_a_fork(device):
        return
    # Each line asks for one run of the script as it is by then.
    while os.read(DESCRIPTOR, 1):
        if (child := os.fork()) == 0:
            become(script)
        os.write(DESCRIPTOR, b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))

"""Launches a Triton kernel through the CUDA driver. Triton would build a C launcher for each."""

from __future__ import annotations

import ctypes
import functools
from typing import Any

import torch

THREADS_IN_A_WARP = 32

# Triton appends pointers to scratch memory. The driver reads only as many as the kernel has.
HIDDEN_PARAMETERS = 4


@functools.cache
def driver() -> ctypes.CDLL:
    return ctypes.CDLL("libcuda.so.1")


class LoadedKernel:
    """Each parameter is a pointer or an integer, and so fits the low bytes of a 64-bit slot."""

    def __init__(self, built: Any, parameters: int) -> None:
        self.threads = built.metadata.num_warps * THREADS_IN_A_WARP
        self.shared_bytes = built.metadata.shared
        count = parameters + HIDDEN_PARAMETERS
        self.slots = (ctypes.c_int64 * count)()
        first = ctypes.addressof(self.slots)
        self.pointers = (ctypes.c_void_p * count)(*(first + 8 * k for k in range(count)))
        self.context, self.module, self.function = (ctypes.c_void_p() for _ in range(3))
        name = built.metadata.name.encode()
        if status := (
            driver().cuCtxGetCurrent(ctypes.byref(self.context))
            or driver().cuModuleLoadData(ctypes.byref(self.module), built.asm["cubin"])
            or driver().cuModuleGetFunction(ctypes.byref(self.function), self.module, name)
        ):
            raise RuntimeError(f"the CUDA driver cannot load a kernel: error {status}")

    def launch(self, grid: tuple[int, int, int], values: dict[int, int], stream: int) -> bool:
        for slot, value in values.items():
            self.slots[slot] = value
        # Autograd's thread may have no context yet.
        return not driver().cuCtxSetCurrent(self.context) and not driver().cuLaunchKernel(
            self.function,
            *grid,
            *(self.threads, 1, 1),
            self.shared_bytes,
            ctypes.c_void_p(stream),
            self.pointers,
            None,
        )

    def unload(self) -> None:
        torch.cuda.synchronize()
        driver().cuModuleUnload(self.module)

"""Functions that the worker shares with repro scripts, which copy them in by name."""

import ctypes
import os
import sys

import torch


def adapt_to_conda() -> None:
    # conda's torch needs both to compile vectorised C++, and silently goes scalar without Sleef.
    sleef = os.path.join(sys.prefix, "lib", "libsleef.so")
    if os.path.isdir(os.path.join(sys.prefix, "conda-meta")):
        os.environ["CONDA_PREFIX"] = sys.prefix
        if os.path.exists(sleef):
            ctypes.CDLL(sleef, ctypes.RTLD_GLOBAL)
            os.environ["LD_PRELOAD"] = f"{sleef} {os.environ.get('LD_PRELOAD', '')}".strip()


def raw_bytes(tensor: torch.Tensor) -> bytes:
    dense = tensor.detach().resolve_conj().resolve_neg().cpu().contiguous()
    size = dense.numel() * dense.element_size()
    return ctypes.string_at(dense.data_ptr(), size) if size else b""


def as_tuple(result: object) -> tuple:
    return () if result is None else result if isinstance(result, tuple) else (result,)


def root_cause(error: BaseException) -> BaseException:
    wrappers = ("LoweringException", "InternalTorchDynamoError", "TorchRuntimeError")
    hidden = error.__context__ if type(error).__name__ in wrappers else None
    inner = getattr(error, "inner_exception", None) or error.__cause__ or hidden
    return root_cause(inner) if inner else error


def warm_up(backend: object, device: str) -> None:
    # The first compile in a process is slow, and must not count against a time limit.
    name = "inductor" if backend == "inductor" else "aot_eager"
    torch.compile(lambda x: x + 1, backend=name)(torch.ones(32, device=device))

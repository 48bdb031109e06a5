"""Prepares the process to compile, and describes the torch that it found."""

from __future__ import annotations

import gc
import importlib
import os
import platform
import sys
from collections.abc import Callable
from typing import Any

import torch

from .support import adapt_to_conda, warm_up

OLDEST_TORCH = (2, 3)


class UnusableError(Exception):
    """The environment cannot do what was asked. The message is for the user."""


def choose_device(wanted: str) -> torch.device:
    if wanted == "cpu" or (not wanted and not torch.cuda.is_available()):
        return torch.device("cpu")
    if not torch.cuda.is_available():
        raise UnusableError(f"torch {torch.__version__} sees no CUDA device. Pass --device cpu.")
    device = torch.device(wanted or "cuda")
    count = torch.cuda.device_count()
    if (device.index or 0) >= count:
        raise UnusableError(f"there is no {wanted}: the last CUDA device is cuda:{count - 1}.")
    torch.cuda.set_device(device.index or 0)
    return device


def load_backend(spec: str) -> str | Callable[..., Any]:
    module, _, function = spec.partition(":")
    if not function:
        return spec
    backend: Callable[..., Any] = getattr(importlib.import_module(module), function)
    if not callable(backend):
        raise TypeError(f"{function} is not a function")
    return backend


def import_root(spec: str) -> str:
    """The folder that a script must have on its path to import the backend."""
    if ":" not in spec:
        return ""
    try:
        load_backend(spec)
    except Exception as error:
        raise UnusableError(
            f"cannot load the backend {spec}: {type(error).__name__}: {error}. "
            "Its module must be in the current folder or on PYTHONPATH."
        ) from error
    package = sys.modules[spec.partition(":")[0].partition(".")[0]]
    folders = list(getattr(package, "__path__", []))
    return os.path.dirname(os.path.abspath(folders[0] if folders else package.__file__ or "."))


def vector_instructions() -> str:
    """What Inductor's C++ will use, which may be less than the processor has."""
    try:
        module = importlib.import_module("torch._inductor.cpu_vec_isa")
    except ImportError:
        module = importlib.import_module("torch._inductor.codecache")
    isa = module.pick_vec_isa()
    return str(isa) if isa else "none"


def triton_version() -> str:
    try:
        return str(importlib.import_module("triton").__version__)
    except ImportError:
        return ""


def use_cache_folder(folder: str) -> None:
    os.environ["TORCHINDUCTOR_CACHE_DIR"] = folder
    os.environ["TRITON_CACHE_DIR"] = os.path.join(folder, "triton")
    # Old releases remember the first folder that they were given.
    remembered = getattr(importlib.import_module("torch._inductor.utils"), "cache_dir", None)
    getattr(remembered, "cache_clear", lambda: None)()


def prepare(settings: dict[str, str]) -> dict[str, Any]:
    if tuple(int(part) for part in torch.__version__.split(".")[:2]) < OLDEST_TORCH:
        raise UnusableError(f"torch {torch.__version__} is too old; 2.3 is the first that works.")
    adapt_to_conda()
    torch.set_num_threads(1)
    device = choose_device(settings["device"])
    backend = settings["backend"]
    importlib.import_module("torch._dynamo").config.suppress_errors = False

    facts = {
        "python": sys.executable,
        "python_version": platform.python_version(),
        "torch": str(torch.__version__),
        "triton": triton_version(),
        "device": str(device),
        "device_name": platform.machine(),
        "vector_isa": "",
        "conda": os.path.isdir(os.path.join(sys.prefix, "conda-meta")),
    }
    try:
        if device.type == "cuda":
            major, minor = torch.cuda.get_device_capability(device)
            facts["device_name"] = f"{torch.cuda.get_device_name(device)}, sm_{major}{minor}"
        elif backend == "inductor":
            # Probed before the cache moves, so that torch's own cache keeps the slow answer.
            facts["vector_isa"] = vector_instructions()
        use_cache_folder(settings["cache"])
        warm_up(backend, str(device))
    except Exception as error:
        reason = "\n".join(str(error).strip().splitlines()[:12])
        raise UnusableError(f"torch.compile fails on `x + 1` on {device}:\n{reason}") from error

    sys.path += [os.getcwd(), *filter(None, [settings["backend_path"]])]
    facts["backend_path"] = import_root(backend)
    # Everything so far lives as long as the process, so the collector need not walk it again.
    gc.collect()
    gc.freeze()
    return facts

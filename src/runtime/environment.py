"""Prepares the process to compile, and describes the torch that it found."""

from __future__ import annotations

import gc
import importlib
import os
import platform
import sys
import tempfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch

from . import subclasses
from .changes.sources import digest
from .compiling import through_aoti
from .examples import ExampleError, record_examples
from .memory import poison_allocations
from .probes import missing_abilities
from .support import adapt_to_conda, raw_bytes, set_graph_caches, warm_up
from .variables import variables_in_force
from .vector_isa import forgo_vector_instructions, vector_instructions

OLDEST_TORCH = (2, 3)

# Few of a compile's objects die before it ends, so collecting in its midst finds little.
OBJECTS_BETWEEN_COLLECTIONS = 50_000

BYPASSES = (
    "TORCHDYNAMO_DISABLE",
    "TORCH_COMPILE_DISABLE",
    "TORCH_BISECT_BACKEND",
    "TORCH_COMPILE_OVERRIDE_BACKENDS",
)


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


def load_subclass(spec: str) -> Any:
    return load_backend(spec) if ":" in spec else getattr(subclasses, spec.replace("-", "_"), None)


def try_subclass(spec: str, device: torch.device) -> None:
    try:
        weight = load_subclass(spec)(torch.rand(64, 128, device=device).bfloat16())
        if not hasattr(weight, "__tensor_flatten__"):
            raise TypeError(f"it gives a {type(weight).__name__}, which has no __tensor_flatten__")
        raw_bytes(weight)
    except Exception as error:
        advice = (
            " Install it beside the torch under test." if isinstance(error, ImportError) else ""
        )
        raise UnusableError(
            f"the subclass {spec} cannot quantize and dequantize a bfloat16 matrix on {device}: "
            f"{type(error).__name__}: {str(error).rstrip('.')}.{advice}"
        ) from error


def import_root(spec: str, what: str, load: Callable[[str], Any] = load_backend) -> str:
    """The folder that a script must have on its path to import MODULE or MODULE:FUNCTION."""
    try:
        load(spec)
    except Exception as error:
        raise UnusableError(
            f"cannot load the {what} {spec}: {type(error).__name__}: {error}. "
            "Its module must be in the current folder or on PYTHONPATH."
        ) from error
    package = sys.modules[spec.partition(":")[0].partition(".")[0]]
    folders = list(getattr(package, "__path__", []))
    return os.path.dirname(os.path.abspath(folders[0] if folders else package.__file__ or "."))


def triton_version() -> str:
    try:
        return str(importlib.import_module("triton").__version__)
    except ImportError:
        return ""


def use_cache_folder(folder: str) -> None:
    os.makedirs(folder, exist_ok=True)
    os.environ["TORCHINDUCTOR_CACHE_DIR"] = folder
    os.environ["TRITON_CACHE_DIR"] = os.path.join(folder, "triton")
    # Old releases remember the first folder that they were given.
    remembered = getattr(importlib.import_module("torch._inductor.utils"), "cache_dir", None)
    getattr(remembered, "cache_clear", lambda: None)()


def pin_for_programs() -> None:
    """What the verdicts on programs assume. A user's script runs without it."""
    torch.set_num_threads(1)
    set_graph_caches(False)
    # These also set the newer `fp32_precision`. After that one alone, reading these would raise.
    torch.backends.cuda.matmul.allow_tf32 = False
    torch.backends.cudnn.allow_tf32 = False


def require_compiling() -> None:
    """Torch has several switches that make torch.compile run eager, or some other backend."""
    graphs = []

    def backend(graph: torch.fx.GraphModule, _: list[torch.Tensor]) -> Any:
        graphs.append(graph)
        return graph.forward

    torch.compile(lambda x: x + 1, backend=backend)(torch.ones(2))
    # This one may spare the first graph, and take later ones.
    if graphs and not getattr(torch._dynamo.config, "debug_backend_override", ""):
        return
    culprits = [name for name in BYPASSES if os.environ.get(name, "0") not in ("", "0")]
    advice = (
        f"Unset {' and '.join(culprits)}."
        if culprits
        else "Look for a sitecustomize.py that disables Dynamo, or for a bisect_status.txt that "
        "torch's compiler bisector has left in Inductor's cache folder."
    )
    raise UnusableError(
        "torch.compile does not run the backend that it is given, so nothing would be tested. "
        + advice
    )


def configure(settings: dict[str, Any]) -> None:
    """All of the set-up that leaves CUDA alone."""
    gc.freeze()
    gc.enable()
    adapt_to_conda()
    if settings.get("runs_programs"):
        pin_for_programs()
    # A fork makes torch rebuild its thread pool at the next use. Autograd's threads would race to.
    os.register_at_fork(after_in_child=lambda: torch.set_num_threads(torch.get_num_threads()))
    importlib.import_module("torch._dynamo").config.suppress_errors = False
    poison_allocations()
    use_cache_folder(settings["cache"])
    # A compiler that is killed leaves its files behind. Python keeps the folder that it has found.
    tempfile.gettempdir()
    os.environ["TMPDIR"] = settings["cache"]
    # Last, so that no file there shadows one of torch's imports.
    sys.path += [os.getcwd(), *filter(None, [settings["backend_path"]])]


def warm_up_aoti(device: torch.device, cache: str) -> None:
    """What this builds stays on disk, so of the workers that share a cache only one need wait."""
    mark = Path(cache, f"aoti-{device.type}-{zlib.crc32(os.fsencode(sys.executable))}")
    if not mark.exists():
        through_aoti(lambda x: x + 1, {})(torch.ones(32, device=device))
        mark.touch()


def prepare(settings: dict[str, Any]) -> dict[str, Any]:
    if tuple(int(part) for part in torch.__version__.split(".")[:2]) < OLDEST_TORCH:
        raise UnusableError(f"torch {torch.__version__} is too old; 2.3 is the first that works.")
    adapt_to_conda()
    device = choose_device(settings["device"])
    backend = settings["backend"]
    facts: dict[str, Any] = {
        "python": sys.executable,
        "python_version": platform.python_version(),
        "torch": str(torch.__version__),
        "sources": digest(os.path.dirname(torch.__file__), settings["overlay"]),
        "triton": triton_version(),
        "device": str(device),
        "device_name": platform.machine(),
        "vector_isa": "",
        "script_variables": {},
        "conda": os.path.isdir(os.path.join(sys.prefix, "conda-meta")),
        "variables": variables_in_force(device.type == "cuda"),
        "built_for_gpus": torch.backends.cuda.is_built(),
    }
    try:
        if device.type == "cuda":
            major, minor = torch.cuda.get_device_capability(device)
            facts["device_name"] = f"{torch.cuda.get_device_name(device)}, sm_{major}{minor}"
            if settings.get("runs_programs"):
                forgo_vector_instructions()
        elif backend in ("inductor", "aoti"):
            # Probed before the cache moves, so that torch's own cache keeps the slow answer.
            facts |= vector_instructions()
        # Also before the cache moves: repro scripts would obey a bisection that was left in it.
        require_compiling()
        configure(settings)
        warm_up(backend, str(device))
        if backend == "aoti":
            warm_up_aoti(device, settings["cache"])
    except UnusableError:
        raise
    except Exception as error:
        reason = "\n".join(str(error).strip().splitlines()[:12])
        compiler = "AOTInductor, which needs torch 2.6," if backend == "aoti" else "torch.compile"
        raise UnusableError(f"{compiler} fails on `x + 1` on {device}:\n{reason}") from error

    subclass = settings["subclass"]
    own = {"backend": backend, "subclass": subclass}
    roots = [import_root(spec, what) for what, spec in own.items() if ":" in spec]
    if library := settings["with"]:
        torch.manual_seed(0)  # so that a seed gives the same programs from random examples
        roots.append(import_root(library.partition(":")[0], "module", importlib.import_module))
        try:
            facts |= record_examples(library, device)
        except ExampleError as error:
            raise UnusableError(f"--with: {str(error).rstrip('.')}.") from error
    facts["backend_path"] = roots[0] if roots else ""
    if subclass:
        try_subclass(subclass, device)
    facts["lacks"] = missing_abilities(device, settings["settings"], load_subclass(subclass))
    # Everything so far lives as long as the process, so the collector need not walk it again.
    gc.collect()
    gc.freeze()
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    return facts

"""Builds the Triton kernels of several programs as the branches of one kernel.

Three quarters of what a small kernel costs is setting up Triton's passes, LLVM and ptxas. So a
program is stopped at its first kernel, and run again once those of many programs have been built
together. Each keeps Inductor's code, block sizes, alignments and options.
"""

from __future__ import annotations

import contextlib
import importlib
import linecache
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any
from unittest import mock

import torch

from .cuda_driver import LoadedKernel

PLAIN_HEURISTICS = ("POINTWISE", "REDUCTION", "PERSISTENT_REDUCTION")
PLAIN_GRIDS = ("Grid1D", "Grid2D", "Grid3D", "Grid2DWithYZOverflow")

# A kernel's parameters may take 4 KiB, and Triton's passes are slow on long functions.
MOST_PARAMETERS = 400
MOST_CHARACTERS = 60_000
MOST_SHARED_BYTES = 48 * 1024

SOURCE_NAME = "<viewfuzz_kernels>.py"


class NotBuiltError(Exception):
    """Stops a run, since ops after a skipped kernel could take its garbage for indices."""


class CapturedError(BaseException):
    """Carries the arguments of triton.compile past Inductor's handlers."""


def compile_request(tuner: Any) -> tuple[Any, Any, dict[str, Any]]:
    """The source, target and options that Inductor would give Triton for its first config."""

    def capture(source: Any, target: Any, options: dict[str, Any]) -> None:
        raise CapturedError(source, target, options)

    try:
        with mock.patch("triton.compile", capture):
            tuner._precompile_config(tuner.configs[0])
    except CapturedError as captured:
        return captured.args
    raise NotImplementedError("it was not compiled by triton.compile")


class Kernel:
    """Stands in for Inductor's autotuner. Raises if the kernel is not a plain one."""

    def __init__(self, builds: TritonBuilds, tuner: Any) -> None:
        self.builds, self.tuner = builds, tuner
        self.loaded: LoadedKernel | None = None
        self.is_waiting = True
        self.branch = 0
        self.slots: dict[int, int] = {}  # for each of its parameters, that of the joint kernel
        meta = tuner.inductor_meta
        if tuner.heuristic_type.name not in PLAIN_HEURISTICS or (
            meta["grid_type"] not in PLAIN_GRIDS or meta.get("coordinate_descent_tuning")
        ):
            raise NotImplementedError("it has a launcher of its own")
        self.source, self.target, self.options = compile_request(tuner)
        heuristics = importlib.import_module("torch._inductor.runtime.triton_heuristics")
        self.grid = heuristics.GridExpr.from_meta(meta, tuner.configs[0])
        self.names: list[str] = self.source.fn.arg_names
        self.types = {
            place: self.source.signature[name]
            for place, name in enumerate(self.names)
            if (place,) not in self.source.constants
        }
        if not all(kind[0] == "*" or kind in ("i32", "i64") for kind in self.types.values()):
            raise NotImplementedError("it takes more than pointers and integers")

    def __getattr__(self, name: str) -> Any:
        return getattr(self.tuner, name)

    def run(self, *arguments: Any, stream: int, **keywords: Any) -> None:
        if self.is_waiting and self.builds.may_wait:
            self.builds.ran_dry = True
            raise NotBuiltError
        if keywords or not self.loaded or not self.launch(self.loaded, arguments, stream):
            self.tuner.run(*arguments, stream=stream, **keywords)  # it compiles when first run

    def launch(self, loaded: LoadedKernel, arguments: tuple[Any, ...], stream: int) -> bool:
        numbers = [x.data_ptr() if isinstance(x, torch.Tensor) else x for x in arguments]
        slots = {slot: numbers[place] for place, slot in self.slots.items()}
        grid = self.grid.eval_slow(dict(zip(self.names, numbers)))
        return 0 in grid or loaded.launch(grid, {0: self.branch, **slots}, stream)


def joint_source(kernels: list[Kernel]) -> Any:
    """Its line 3 + 2k calls kernel k. Triton copies all parameters for each branch, so the branches
    share those of one type and alignment."""
    triton = importlib.import_module("triton")
    signature, attributes, lines = {"branch": "i32"}, {}, []
    scope: dict[str, Any] = {"__name__": __name__}
    slots: dict[tuple[str, int], int] = {}
    for branch, kernel in enumerate(kernels):
        kernel.branch, kernel.slots = branch, {}
        scope[f"kernel{branch}"] = kernel.source.fn
        arguments = []
        taken: Counter[str] = Counter()
        for place in range(len(kernel.names)):
            if place not in kernel.types:
                arguments.append(repr(kernel.source.constants[place,]))
                continue
            attribute = kernel.source.attrs.get((place,))
            kind = f"{kernel.types[place]} {attribute}"
            taken[kind] += 1
            slot = kernel.slots[place] = slots.setdefault((kind, taken[kind]), len(signature))
            if attribute:
                attributes[slot,] = attribute
            arguments.append(f"a{slot}")
            signature[arguments[-1]] = kernel.types[place]
        lines += [
            f"    if branch == {branch}:\n",
            f"        kernel{branch}({', '.join(arguments)})\n",
        ]
    lines.insert(0, f"def together({', '.join(signature)}):\n")
    # Triton reads a kernel's source through linecache.
    linecache.cache[SOURCE_NAME] = 0, None, lines, SOURCE_NAME
    exec(compile("".join(lines), SOURCE_NAME, "exec", dont_inherit=True), scope)
    return triton.compiler.ASTSource(triton.jit(scope["together"]), signature, {}, attributes)


def groups_of(kernels: list[Kernel]) -> Iterator[list[Kernel]]:
    by_options = defaultdict(list)
    for kernel in kernels:
        by_options[repr(kernel.options)].append(kernel)
    for alike in by_options.values():
        group: list[Kernel] = []
        for kernel in alike:
            if group and (
                sum(len(one.types) for one in (*group, kernel)) > MOST_PARAMETERS
                or sum(len(one.source.fn.src) for one in (*group, kernel)) > MOST_CHARACTERS
            ):
                yield group
                group = []
            group.append(kernel)
        yield group


class TritonBuilds:
    def __init__(self) -> None:
        self.kernels: dict[str, Kernel] = {}
        self.loaded: list[LoadedKernel] = []
        self.may_wait = False
        self.ran_dry = False  # the run was stopped at a kernel, so its error means nothing
        self.is_usable: bool | None = None  # until it has been tried

    @contextlib.contextmanager
    def collecting(self, may_wait: bool) -> Iterator[None]:
        """Unless they may wait, new kernels go Inductor's own way."""
        self.may_wait, self.ran_dry = may_wait and bool(self.is_usable), False
        if not self.may_wait:
            yield
            return
        compiler = importlib.import_module("torch._inductor.async_compile").AsyncCompile
        build_alone = compiler.triton

        def load(instance: Any, name: str, source: str, *others: Any, **keywords: Any) -> Any:
            # A run that is stopped would leave CUDA graphs half recorded.
            if not torch._inductor.config.triton.cudagraphs:
                with contextlib.suppress(Exception):  # Inductor's own way raises its own errors
                    if source not in self.kernels:
                        module = torch._inductor.codecache.PyCodeCache.load(source)
                        self.kernels[source] = Kernel(self, getattr(module, name))
                    return self.kernels[source]
            return build_alone(instance, name, source, *others, **keywords)

        try:
            with mock.patch.object(compiler, "triton", load):
                yield
        finally:
            self.may_wait = False

    def take_waiting(self) -> list[Kernel]:
        waiting = [kernel for kernel in self.kernels.values() if kernel.is_waiting]
        for kernel in waiting:
            kernel.is_waiting = False
        return waiting

    def forget_waiting(self) -> None:
        self.take_waiting()

    def build(self) -> None:
        for group in groups_of(self.take_waiting()):
            self.build_together(group)

    def build_together(self, kernels: list[Kernel]) -> None:
        """What does not build is left to go Inductor's own way, and so gets its own error."""
        if not kernels:
            return
        try:
            source = joint_source(kernels)
            built = importlib.import_module("triton").compile(
                source, target=kernels[0].target, options=kernels[0].options
            )
            if built.metadata.shared > MOST_SHARED_BYTES or built.metadata.global_scratch_size:
                raise NotImplementedError("it needs more memory than a plain launch gives")
            self.loaded.append(LoadedKernel(built, len(source.signature)))
        except Exception as error:
            line = getattr(getattr(error, "node", None), "lineno", 0)
            if line >= 3 and str(getattr(error, "src", "")).startswith("def together"):
                self.build_together([k for k in kernels if k.branch != (line - 3) // 2])
            elif len(kernels) > 1:
                self.build_together(kernels[: len(kernels) // 2])
                self.build_together(kernels[len(kernels) // 2 :])
            return
        for kernel in kernels:
            kernel.loaded = self.loaded[-1]

    def release(self) -> None:
        self.take_waiting()
        for kernel in self.kernels.values():
            kernel.loaded = None
        for loaded in self.loaded:
            loaded.unload()
        self.kernels, self.loaded = {}, []

    def try_out(self, device: str) -> None:
        """This leans on torch's internals, so it is used only where it is seen to work."""
        if self.is_usable is not None:
            return
        self.is_usable = True

        def function(x: torch.Tensor) -> tuple[torch.Tensor, ...]:
            return x.t()[1:] + 1, x.sum(1)

        x = torch.arange(100, device=device).view(5, 20)
        compiled = torch.compile(function)
        try:
            with self.collecting(True), contextlib.suppress(NotBuiltError):
                compiled(x)
            self.build()
            are_right = all(map(torch.equal, compiled(x), function(x)))
            self.is_usable = are_right and any(kernel.loaded for kernel in self.kernels.values())
        except Exception:
            self.is_usable = False
        self.release()

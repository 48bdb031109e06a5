"""Builds the C++ kernels of several programs in one run of the compiler.

Most of what one kernel costs is loading headers and instantiating templates. So programs are first
run dry, with kernels that write zeros, and then again once all those have been built together. The
code and the flags are Inductor's own.
"""

from __future__ import annotations

import contextlib
import ctypes
import re
from collections.abc import Callable, Iterator
from typing import Any
from unittest import mock

import torch
from torch._inductor import codecache

PLAIN_KERNEL = re.compile(r'\s*(#include [^\n]*)\s*extern "C"\s+void\s+kernel(\(.*)', re.DOTALL)

WRAPPER = """#line 1 "viewfuzz_kernel_{index}"
extern "C" void kernel_{index}{body}
extern "C" int call_{index}(long* arguments) {{
  try {{ kernel_{index}({arguments}); }} catch (...) {{ return 1; }}
  return 0;
}}
"""

# Read now, since the class is patched later.
build_alone = codecache.CppPythonBindingsCodeCache.load_pybinding


class Libraries(codecache.CppPythonBindingsCodeCache):
    """Built as kernels are, and loaded without Python bindings."""

    cache: dict[str, Any] = {}

    @classmethod
    def _load_library_inner(cls, path: str, key: str) -> Any:
        return ctypes.CDLL(path)


class Kernel:
    def __init__(self, builds: KernelBuilds, types: list[str], source: str) -> None:
        self.builds, self.types, self.source = builds, types, source
        self.function: Callable[..., int] | None = None
        self.is_waiting = True

    def __call__(self, *arguments: Any) -> None:
        if self.is_waiting and not self.builds.may_wait:
            self.builds.build()
        self.builds.ran_dry |= self.is_waiting or self.builds.skips_all
        if self.builds.ran_dry:
            # An op after it may take its result for indices, and write wherever they lead.
            for name, x in zip(self.types, arguments):
                if isinstance(x, torch.Tensor) and not name.startswith("const"):
                    x.untyped_storage().fill_(0)
            return
        numbers = [x.data_ptr() if isinstance(x, torch.Tensor) else x for x in arguments]
        # What does not build, or throws, goes Inductor's own way, and so gets its own error.
        if not self.function or self.function((ctypes.c_long * len(numbers))(*numbers)):
            build_alone(self.types, self.source)(*arguments)


def library_source(kernels: list[Kernel]) -> str:
    includes, parts = {}, []
    for index, kernel in enumerate(kernels):
        include, body = PLAIN_KERNEL.findall(kernel.source)[0]
        includes[include + "\n"] = True
        arguments = ", ".join(f"({name})arguments[{i}]" for i, name in enumerate(kernel.types))
        parts.append(WRAPPER.format(index=index, body=body, arguments=arguments))
    return "".join([*includes, *parts])


class KernelBuilds:
    def __init__(self) -> None:
        self.kernels: dict[str, Kernel] = {}
        self.may_wait = False
        self.skips_all = False  # those that are built too, or a kernel's error would pass for dry
        self.ran_dry = False  # a kernel was skipped, so the results mean nothing

    def load(self, types: list[str], source: str, *others: Any, **keywords: Any) -> Any:
        takes_words = all(re.search(r"\*|long|int64_t", name) for name in types)
        if others or keywords or not takes_words or not PLAIN_KERNEL.fullmatch(source):
            return build_alone(types, source, *others, **keywords)
        if source not in self.kernels:
            self.kernels[source] = Kernel(self, types, source)
        return self.kernels[source]

    @contextlib.contextmanager
    def collecting(self, may_wait: bool) -> Iterator[None]:
        """Kernels that are not built yet are skipped, or else built when the first is called."""
        self.may_wait, self.ran_dry = may_wait, False
        with mock.patch.object(codecache.CppPythonBindingsCodeCache, "load_pybinding", self.load):
            yield

    def forget_waiting(self) -> None:
        self.kernels = {source: k for source, k in self.kernels.items() if not k.is_waiting}

    def release(self) -> None:
        """A library cannot be unloaded, so its kernels serve later programs too."""

    def build(self) -> None:
        kernels = [kernel for kernel in self.kernels.values() if kernel.is_waiting]
        for kernel in kernels:
            kernel.is_waiting = False
        while kernels:
            try:
                library = Libraries.load(library_source(kernels))
            except Exception as error:
                named = {int(n) for n in re.findall(r"viewfuzz_kernel_(\d+):", str(error))}
                kernels = [k for index, k in enumerate(kernels) if named and index not in named]
                continue
            for index, kernel in enumerate(kernels):
                kernel.function = getattr(library, f"call_{index}")
            return

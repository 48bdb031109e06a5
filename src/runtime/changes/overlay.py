"""Lays other sources over an installed torch, as it is imported.

An overlay is a folder. It mirrors torch's package under `text/`, with files to read in place of
torch's own, and under `code/`, with marshalled code to run in place of a module's. Modules keep
their paths, since Dynamo tells torch's code from a user's by those. This file imports nothing of
ours, because it is also the `sitecustomize` of the processes that a baseline starts.
"""

from __future__ import annotations

import builtins
import importlib.machinery
import importlib.util
import io
import linecache
import marshal
import os
import sys
from typing import Any


def torch_folder() -> str:
    """Empty if this Python has no torch."""
    spec = importlib.util.find_spec("torch")
    return os.path.dirname(spec.origin) if spec and spec.origin else ""


def files_under(folder: str) -> dict[str, str]:
    """From each file's path within the folder to its whole path."""
    paths = (os.path.join(parent, name) for parent, _, names in os.walk(folder) for name in names)
    return {os.path.relpath(path, folder): path for path in paths}


class Loader(importlib.machinery.SourceFileLoader):
    def __init__(self, name: str, path: str, replacement: str, is_code: bool) -> None:
        super().__init__(name, path)
        self.replacement, self.is_code = replacement, is_code

    def get_code(self, _: str) -> Any:
        data = self.get_data(self.replacement)
        if self.is_code:
            return marshal.loads(data)
        # Triton and TorchScript read a function's source, and without a time this entry stays.
        lines = importlib.util.decode_source(data).splitlines(keepends=True)
        linecache.cache[self.path] = len(data), None, lines, self.path
        return compile(data, self.path, "exec", dont_inherit=True)

    def get_source(self, name: str) -> str | None:
        if self.is_code:
            return super().get_source(name)
        return importlib.util.decode_source(self.get_data(self.replacement))


class Finder:
    def __init__(self, folder: str) -> None:
        self.overlay, self.root = folder, torch_folder()
        self.text = files_under(os.path.join(folder, "text"))
        self.code = files_under(os.path.join(folder, "code"))

    def find_spec(self, name: str, *_: Any) -> importlib.machinery.ModuleSpec | None:
        package, *parts = name.split(".")
        if package != "torch":
            return None
        for file in (os.sep.join([*parts, "__init__.py"]), os.sep.join(parts) + ".py"):
            if replacement := self.code.get(file) or self.text.get(file):
                path = os.path.join(self.root, file)
                loader = Loader(name, path, replacement, file in self.code)
                return importlib.util.spec_from_file_location(name, path, loader=loader)
        return None


def redirect_reads(replacements: dict[str, str]) -> None:
    usual = io.open

    def redirected(file: Any, *arguments: Any, **keywords: Any) -> Any:
        if isinstance(file, (str, os.PathLike)):
            file = replacements.get(os.path.abspath(file), file)
        return usual(file, *arguments, **keywords)

    builtins.open = io.open = redirected


def install(folder: str) -> None:
    """Does nothing the second time."""
    if any(getattr(finder, "overlay", "") == folder for finder in sys.meta_path):
        return
    finder = Finder(folder)
    if finder.text and "torch" in sys.modules:
        sys.exit("This Python imports torch as it starts, so no sources can be laid over it.")
    sys.meta_path.insert(0, finder)
    templates = {
        os.path.join(finder.root, file): path
        for file, path in finder.text.items()
        if not file.endswith(".py")
    }
    if templates:
        redirect_reads(templates)
    paths = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    if finder.text and folder not in paths:
        os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [folder, *paths]))


def as_sitecustomize() -> None:
    folder = os.path.dirname(os.path.abspath(__file__))
    install(folder)
    sys.path[:] = [path for path in sys.path if path != folder]
    spec = importlib.machinery.PathFinder.find_spec("sitecustomize")
    if spec and spec.loader:
        spec.loader.exec_module(importlib.util.module_from_spec(spec))


if __name__ == "sitecustomize":
    as_sitecustomize()

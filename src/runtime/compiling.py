"""Compile options that take more than one call. Repro scripts copy these functions in by name."""

import contextlib
import importlib
import os
import tempfile
from collections.abc import Callable
from typing import Any

import torch

from .support import set_graph_caches


def through_aoti(function: Callable, options: dict) -> Callable:
    import torch._inductor

    class Model(torch.nn.Module):
        def forward(self, *inputs: Any) -> Any:
            return function(*inputs)

    packages: list[Callable] = []

    def call(*inputs: Any) -> Any:
        if not packages:
            exported = torch.export.export(Model(), inputs, strict=False)
            with tempfile.TemporaryDirectory() as folder:
                path = torch._inductor.aoti_compile_and_package(
                    exported, package_path=f"{folder}/program.pt2", inductor_configs=dict(options)
                )
                packages.append(torch._inductor.aoti_load_package(path))
        return packages[0](*inputs)

    return call


def through_disk_cache(compile_it: Callable, function: Callable, first: Any = None) -> Callable:
    # Each call starts as in a new process, which has only the disk cache from earlier ones.
    folder = tempfile.TemporaryDirectory()

    def call(*inputs: Any, function: Callable = function) -> Any:
        usual = os.environ.get("TORCHINDUCTOR_CACHE_DIR", "")
        os.environ["TORCHINDUCTOR_CACHE_DIR"] = folder.name
        torch._dynamo.reset()
        set_graph_caches(True)
        try:
            return compile_it(function)(*inputs)
        finally:
            set_graph_caches(False)
            os.environ["TORCHINDUCTOR_CACHE_DIR"] = usual or folder.name

    if first:
        with contextlib.suppress(Exception):  # a twin that fails just leaves the cache empty
            call(*first[1], function=first[0])
    return call


def with_frozen_weights(compile_it: Callable, function: Callable, places: list) -> Callable:
    # The first call's inputs at these places become a module's parameters.
    class Model(torch.nn.Module):
        def __init__(self, inputs: tuple) -> None:
            super().__init__()
            self.weights = torch.nn.ParameterList(inputs[place] for place in places)

        def forward(self, *others: Any) -> Any:
            inputs = list(others)
            for k, place in enumerate(places):
                inputs.insert(place, self.weights[k])
            return function(*inputs)

    models: list[Callable] = []

    def call(*inputs: Any) -> Any:
        if not models:
            models.append(compile_it(Model(inputs).eval()))
        with (
            torch.no_grad(),
            importlib.import_module("torch._inductor.config").patch(freezing=True),
        ):
            return models[0](*(one for i, one in enumerate(inputs) if i not in places))

    return call


def under_config(function: Callable, name: str, settings: dict) -> Callable:
    config = importlib.import_module(f"torch._{name}.config")

    def call(*inputs: Any) -> Any:
        with config.patch(settings):
            return function(*inputs)

    return call

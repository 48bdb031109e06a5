"""Makes a small change to a running script, as its author would, to see whether a bug goes away."""

from __future__ import annotations

import ast
import functools
import sys
from collections.abc import Callable
from typing import Any

import torch
from torch.utils._pytree import tree_map_only


def with_options(options: dict[str, Any], patches: dict[str, Any], more: str) -> dict[str, Any]:
    """torch.compile takes a mode or options, so `patches` stands for both."""
    plain = {key: options[key] for key in options.keys() - {"mode"}}
    return {**plain, "options": {**patches, **ast.literal_eval(more)}}


def with_clones(compiled: Callable[..., Any], of: str) -> Callable[..., Any]:
    def call(*args: Any, **kwargs: Any) -> Any:
        if of == "inputs":
            args, kwargs = tree_map_only(torch.Tensor, torch.clone, (args, kwargs))
        result = compiled(*args, **kwargs)
        return tree_map_only(torch.Tensor, torch.clone, result) if of == "results" else result

    return call


@functools.cache
def disable(function: str) -> None:
    """As the decorator on MODULE:NAME would."""
    module, _, name = function.partition(":")
    *path, last = name.split(".")
    owner = functools.reduce(getattr, path, sys.modules[module])
    if callable(plain := vars(owner)[last]) and not isinstance(plain, staticmethod):
        setattr(owner, last, torch.compiler.disable(plain))

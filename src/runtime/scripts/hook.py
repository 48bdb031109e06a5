"""Runs a user's script, and intercepts its compiled calls."""

import contextlib
import functools
import linecache
import os
import sys
import threading
import types
from collections.abc import Callable, Iterator
from typing import Any

import torch

from .state import seed_everything


class Hook:
    """From now on a compiled call goes to on_call(eager, compiled, options, args, kwargs).

    `compiled` comes from compile_it(model, **options). A compiled call within another one is not
    handed over: it runs as the outer one does, eagerly or, under compiling(), as it is written.
    """

    def __init__(self, on_call: Callable, compile_it: Callable) -> None:
        self.on_call, self.compile_it, self.real = on_call, compile_it, torch.compile
        self.lock = threading.Lock()
        self.owner = 0  # the thread that is in a call
        self.is_compiling = False
        torch.compile = self.compile

    def compile(self, model: Any = None, **options: Any) -> Any:
        caller = sys._getframe(1).f_globals.get("__name__", "")
        is_torchs_own = caller.startswith("torch.") and "modules" not in caller
        if self.is_compiling or is_torchs_own or isinstance(model, type):
            return self.real(model, **options)
        if model is None:
            return lambda function: self.compile(function, **options)
        compiled = self.compile_it(model, **options)
        if not isinstance(model, torch.nn.Module):
            return self.watched(model, compiled, options)
        # The script may go on to use it as a module.
        is_module = isinstance(compiled, torch.nn.Module) and compiled is not model
        shell = compiled if is_module else self.real(model, backend="eager")
        vars(shell)["forward"] = self.watched(
            model, shell.forward if is_module else compiled, options
        )
        return shell

    def watched(self, model: Any, compiled: Any, options: dict) -> Callable:
        def watched_call(*args: Any, **kwargs: Any) -> Any:
            in_backward = self.owner and torch._C._current_graph_task_id() != -1
            if self.owner == threading.get_ident() or in_backward:
                return (compiled if self.is_compiling else model)(*args, **kwargs)
            with self.lock:
                self.owner = threading.get_ident()
                try:
                    return self.on_call(model, compiled, options, args, kwargs)
                finally:
                    self.owner = 0

        # Dynamo knows a compiled function by its attributes, one of which holds its id.
        if isinstance(compiled, types.FunctionType):
            functools.update_wrapper(watched_call, compiled)
        marks = vars(watched_call)
        marks.update({key: id(watched_call) for key in marks if key.endswith("_wrapper_id")})
        marks["__wrapped__"] = model
        torch._dynamo.eval_frame.skip_code(watched_call.__code__)
        return watched_call

    @contextlib.contextmanager
    def compiling(self) -> Iterator[None]:
        torch.compile, self.is_compiling = self.real, True
        try:
            with torch._dynamo.config.patch(suppress_errors=False):
                yield
        finally:
            torch.compile, self.is_compiling = self.compile, False


def as_in_a_new_process(threads: int) -> None:
    """The graph caches stay on, but hold nothing from an earlier run."""
    torch.set_num_threads(threads)
    config: Any = getattr(torch.compiler, "config", None)
    if hasattr(config, "cache_key_tag"):
        config.cache_key_tag = os.urandom(16).hex()


def run_as_main(tree: Any, source: str, path: str) -> None:
    # Triton reads a kernel's source, which need not be what the file holds.
    linecache.cache[path] = len(source), None, source.splitlines(keepends=True), path
    # Dynamo finds a function's globals through sys.modules.
    module = sys.modules["__main__"] = types.ModuleType("__main__")
    module.__file__ = path
    sys.argv = [path]
    seed_everything(0)
    exec(compile(tree, path, "exec", dont_inherit=True), vars(module))

"""Runs a user's script, and steps in at its compiled calls. Repros copy these in by name."""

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

from ..support import raw_bytes
from .results import Call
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


def call_in_script(
    source: str, compile_it: Callable, last: int, backward: dict, look: Callable
) -> Any:
    """Runs a script up to its compiled call number `last`, and gives look(call, run, earlier).

    `run` runs that call, and `earlier` is what the one before it gave.
    `backward` has the calls whose backward pass does not run "outside" autocast.
    """

    numbers: list = []
    earlier: tuple = ()

    class Reached(BaseException):
        pass

    def on_call(eager: Callable, compiled: Callable, _: dict, args: tuple, kwargs: dict) -> Any:
        def run() -> tuple:
            with contextlib.nullcontext() if compiled is eager else hook.compiling():
                return call.run(compiled)

        nonlocal earlier
        numbers.append(len(numbers) + 1)
        call = Call(eager, args, kwargs, backward.get(numbers[-1], "outside"), [])
        try:
            if numbers[-1] == last:
                raise Reached(look(call, run, earlier), None)
            earlier = run()
        except Exception as error:
            if numbers[-1] == last:
                raise Reached(None, error) from None
        call.finish()
        return eager(*args, **kwargs)

    main, argv = sys.modules["__main__"], sys.argv
    hook = Hook(on_call, compile_it)
    try:
        run_as_main(source, source, __file__ + ".script")
    except Reached as reached:
        seen, error = reached.args
        if error:
            raise error from error.__cause__
        return seen
    finally:
        torch.compile, sys.modules["__main__"], sys.argv = hook.real, main, argv
    raise RuntimeError("the script ended before the call in question")


def its_tensors(call: Call, run: Callable, _: tuple) -> tuple:
    results, gradients = run()
    return call.state.buffers, call.state.inputs, results.tensors, gradients.tensors


def its_form(_call: Call, run: Callable, _: tuple) -> dict:
    return {key: text for results in run() for key, text in results.form.items()}


def its_damage_to_earlier_results(_: Call, run: Callable, earlier: tuple) -> list:
    kept = [(name, x, raw_bytes(x)) for name, x in zip(earlier[0].names, earlier[0].tensors)]
    run()
    return [
        f"{name} of the call before is overwritten" for name, x, old in kept if raw_bytes(x) != old
    ]

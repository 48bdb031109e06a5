"""Runs a user's script, and steps in at its compiled calls. Repros copy these in by name."""

import functools
import random
import sys
import types
from collections.abc import Callable
from typing import Any

import torch

from .script_state import (
    has_memory,
    leaves_of,
    reachable,
    roots_of,
    run_call,
    snapshot,
    storages_of,
    with_own_history,
)


def intercept_compile(on_call: Callable, compile_it: Callable) -> None:
    # From now on a compiled call goes to on_call(eager, compiled, options, args, kwargs), where
    # `compiled` comes from compile_it(model, **options).
    real = torch.compile
    busy = [False]

    def compile_and_watch(model: Any = None, **options: Any) -> Any:
        caller = sys._getframe(1).f_globals.get("__name__", "")
        if (
            busy[0]
            or isinstance(model, type)
            or caller.startswith("torch.")
            and "modules" not in caller
        ):
            return real(model, **options)
        if model is None:
            return lambda function: compile_and_watch(function, **options)
        compiled = compile_it(model, **options)

        def call(*args: Any, **kwargs: Any) -> Any:
            if busy[0]:  # inside another compiled call, which decides how this one runs
                return model(*args, **kwargs)
            busy[0] = True
            try:
                return on_call(model, compiled, options, args, kwargs)
            finally:
                busy[0] = False

        if not isinstance(model, torch.nn.Module):
            return functools.wraps(model, updated=())(call)
        # The script may go on to use it as a module.
        shell = real(model, backend="eager")
        vars(shell)["forward"] = call
        return shell

    torch.compile = compile_and_watch


def run_as_main(code: Any, path: str) -> None:
    # Dynamo finds a function's globals through sys.modules.
    module = sys.modules["__main__"] = types.ModuleType("__main__")
    module.__file__ = path
    sys.argv = [path]
    random.seed(0)
    torch.manual_seed(0)
    if numpy := sys.modules.get("numpy"):
        numpy.random.seed(0)
    exec(code, vars(module))


def call_key(eager: Callable, args: tuple, kwargs: dict) -> str:
    # Equal for calls that a compiler would treat alike.
    def sketch(value: Any) -> Any:
        if has_memory(value):
            place = storages.setdefault(value.untyped_storage()._cdata, len(storages))
            return (
                value.dtype,
                value.shape,
                value.stride(),
                value.storage_offset(),
                place,
                value.requires_grad,
            )
        return value if isinstance(value, (int, float, str)) else type(value)

    storages: dict = {}
    modes = torch.is_grad_enabled(), getattr(eager, "training", None)
    return repr((modes, [sketch(value) for _, value in reachable([("", (args, kwargs))])]))


def due_calls() -> Callable:
    # Gives a function that tells which calls are judged. A benchmark loop's are, only at first.
    counts: dict = {}

    def is_due(eager: Callable, compiled: Callable, args: tuple, kwargs: dict) -> bool:
        if sum(counts.values()) >= 64:
            return False
        key = compiled, call_key(eager, args, kwargs)
        if counts.get(key, 0) >= 4:
            return False
        counts[key] = counts.get(key, 0) + 1
        return True

    return is_due


def call_in_script(source: str, compile_it: Callable, gradients: list) -> tuple:
    # Runs a script up to one of its compiled calls, and gives what that call left. The list says of
    # each call up to that one whether a backward pass follows it.
    class Reached(BaseException):
        pass

    def on_call(eager: Callable, compiled: Callable, _: dict, args: tuple, kwargs: dict) -> Any:
        if is_due(eager, compiled, args, kwargs):
            tracked = gradients.pop(0)
            own = (
                with_own_history(args, tracked),
                {k: with_own_history(v, tracked) for k, v in kwargs.items()},
            )
            roots = roots_of(eager, *own)
            values = [value for _, value in reachable(roots)]
            inputs = list(filter(has_memory, values))
            restore, buffers = snapshot(values), storages_of(inputs)
            try:
                ran = run_call(compiled, *own, roots, leaves_of(inputs) if tracked else [])
                outcome = buffers, inputs, *ran[1:]
            except Exception as error:
                outcome = (error,)
            if not gradients:
                raise Reached(*outcome)
            restore()
        return eager(*args, **kwargs)

    is_due = due_calls()
    real, main, argv = torch.compile, sys.modules["__main__"], sys.argv
    intercept_compile(on_call, compile_it)
    try:
        run_as_main(compile(source, "<script>", "exec"), __file__)
    except Reached as reached:
        if len(reached.args) == 1:
            raise reached.args[0] from reached.args[0].__cause__
        return reached.args
    finally:
        torch.compile, sys.modules["__main__"], sys.argv = real, main, argv
    raise RuntimeError("the script ended before the call in question")

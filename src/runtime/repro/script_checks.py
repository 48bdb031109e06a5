"""The checks that a repro of a user's script makes, at one of the script's compiled calls."""

import contextlib
import sys
from collections.abc import Callable
from typing import Any

import torch

from ..scripts.distributions import compare_distributions
from ..scripts.hook import Hook, run_as_main
from ..scripts.results import Call
from ..support import raw_bytes


def call_in_script(
    source: str, compile_it: Callable, last: int, backward: dict, check: Callable
) -> Any:
    """Runs a script up to its compiled call number `last`, and gives check(call, run, earlier).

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
                raise Reached(check(call, run, earlier), None)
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
        seen, raised = reached.args
    else:
        raise RuntimeError("the script ended before the call in question")
    finally:
        torch.compile, sys.modules["__main__"], sys.argv = hook.real, main, argv
    # Within a handler, this would replace the context, which has the cause of torch's own errors.
    if raised:
        raise raised
    return seen


def tensors_after_call(call: Call, run: Callable, _: tuple) -> tuple:
    results, gradients = run()
    return call.state.buffers, call.state.inputs, results.tensors, gradients.tensors


def form_after_call(_call: Call, run: Callable, _: tuple) -> dict:
    return {key: text for results in run() for key, text in results.form.items()}


def overwritten_results(_: Call, run: Callable, earlier: tuple) -> list:
    kept = [(name, x, raw_bytes(x)) for name, x in zip(earlier[0].names, earlier[0].tensors)]
    run()
    return [
        f"{name} of the call before is overwritten" for name, x, old in kept if raw_bytes(x) != old
    ]


def wrong_distribution(call: Call, run: Callable, _: tuple, is_narrow: bool) -> list:
    found = compare_distributions(call, lambda: call.run(call.eager), run, is_narrow).get(
        "mismatch"
    )
    return [f"{found['name']}: got {found['compiled']}, expected {found['eager']}"] if found else []

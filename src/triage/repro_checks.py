"""The checks that repro scripts make. A script gets a copy of just the functions that it uses.

Each check returns a line for every difference that it finds.
"""

import math
import os
import signal
import sys
import traceback
from collections.abc import Callable, Iterable
from typing import Any

import torch

from ..target.worker.support import as_tuple, raw_bytes, root_cause, warm_up


def run(function: Callable, calls: Iterable) -> tuple:
    for buffers, inputs in calls:
        last = buffers, inputs, as_tuple(function(*inputs))
    return last


def wrong_elements(name: str, tensor: torch.Tensor, dtype: torch.dtype, allowed: dict) -> list:
    # Allowed is a number, (low, high), (low, high, "or nan"), or "bits/mask" in hex.
    def rank(number: float) -> tuple:
        return number, math.copysign(1, number)  # -0.0 comes before 0.0

    data = raw_bytes(tensor)
    values = torch.frombuffer(bytearray(data), dtype=dtype).tolist()
    size = len(data) // len(values)
    problems = []
    for index, rule in allowed.items():
        value = values[index]
        if isinstance(rule, str):
            bits, mask = (int(word, 16) for word in rule.split("/"))
            seen = int.from_bytes(data[index * size : (index + 1) * size], "little")
            good, value = seen & mask == bits, hex(seen)
        else:
            low, high, *nan = rule if isinstance(rule, tuple) else (rule, rule)
            good = bool(nan) if math.isnan(value) else rank(low) <= rank(value) <= rank(high)
        if not good:
            problems.append(f"{name}, element {index}: got {value}, expected {rule}")
    return problems


def wrong_property(name: str, seen: object, expected: object) -> list:
    return [] if seen == expected else [f"{name}: got {seen}, expected {expected}"]


def used_strides(tensor: torch.Tensor) -> tuple:
    return tuple(tensor.stride(dim) if size > 1 else None for dim, size in enumerate(tensor.shape))


def write_shows(written: torch.Tensor, read: torch.Tensor) -> bool:
    # Flips a bit in every byte of one tensor, and looks at the other.
    before = raw_bytes(read)
    memory = torch.empty(0, dtype=torch.uint8, device=written.device)
    memory.set_(written.untyped_storage())
    size = written.element_size()
    places = torch.arange(len(memory), device=written.device).as_strided(
        (*written.shape, size),
        (*(stride * size for stride in written.stride()), 1),
        written.storage_offset() * size,
    )
    memory[places.unique()] ^= 1
    return raw_bytes(read) != before


def raised(action: Callable, name: str, words: str) -> list:
    try:
        action()
    except Exception as error:
        cause = root_cause(error)
        if type(cause).__name__ != name or words not in str(cause):
            raise
        traceback.print_exc()
        return [f"raises {name}"]
    return []


def died(action: Callable, backend: object, device: str, seconds: int) -> list:
    # Runs in a child. With a time limit the bug is a hang, and without one it is a crash.
    finished, failed = 100, 101
    if os.fork() == 0:
        try:
            warm_up(backend, device)
            signal.alarm(seconds)
            action()
        except Exception as error:
            traceback.print_exc()
            if device != "cpu" and "CUDA" in str(error):
                os.abort()
            os._exit(failed)
        os._exit(finished)
    status = os.waitstatus_to_exitcode(os.wait()[1])
    if status == finished:
        return []
    if status in (failed, -signal.SIGKILL) or (status == -signal.SIGALRM) != (seconds > 0):
        raise RuntimeError(f"the child failed in another way, with status {status}")
    return [f"still running after {seconds} s" if seconds else f"dies with status {status}"]


def main(program: Callable, backend: Any, differences: Callable) -> None:
    if "--eager" not in sys.argv:
        program = torch.compile(program, backend=backend, fullgraph=True, dynamic=False)
    problems = differences(program)
    print("\n".join(problems) or "no difference")
    sys.exit(1 if problems else 0)

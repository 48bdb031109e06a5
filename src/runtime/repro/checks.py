"""The checks that repro scripts make. A script gets a copy of just the functions that it uses.

Each check returns a line for every difference that it finds.
"""

import math
import os
import signal
import subprocess
import sys
import traceback
from collections.abc import Callable, Iterable

import torch

from ..memory import add_guards
from ..support import (
    call_once,
    in_memory_order,
    payload,
    raw_bytes,
    root_cause,
    set_graph_caches,
    warm_up,
)


def run(function: Callable, calls: Iterable) -> tuple:
    for buffers, inputs, *python in calls:
        outputs, gradients = call_once(function, inputs, *python[:1])
        if python:
            python[1]()  # this runs the backward pass of the tensors in the log
        for tensor in (*buffers, *outputs):
            raw_bytes(tensor)  # some errors show only when a result is read
        last = [in_memory_order(buffer) for buffer in buffers], inputs, outputs, gradients
    return last


def wrong_variable(function: Callable, calls: Iterable, name: str, expected: str) -> list:
    for _, inputs, arguments, describe in calls:
        call_once(function, inputs, arguments)
        seen = describe().get(name, "nothing")
    return wrong_property(name, seen, expected)


def stray_writes(function: Callable, calls: Iterable) -> list:
    problems = []
    for buffers, inputs, *python in calls:
        damaged = add_guards(buffers, inputs)
        call_once(function, inputs, *python[:1])
        problems += [f"bytes outside buffers[{index}] are overwritten" for index in damaged()]
    return problems


def sanitized(action: Callable) -> list:
    # Runs this script again, under compute-sanitizer and with an allocation for each tensor.
    if "--child" in sys.argv:
        action()
        return []

    def objections(*flags: str) -> list:
        toolkit = os.path.join(os.environ.get("CUDA_HOME", "/usr/local/cuda"), "bin")
        variables = {
            "PATH": f"{os.environ['PATH']}:{toolkit}",
            "PYTORCH_NO_CUDA_MEMORY_CACHING": "1",
        }
        tool = [
            "compute-sanitizer",
            "--report-api-errors=no",
            "--show-backtrace=no",
            "--print-limit=2",
        ]
        ran = subprocess.run(
            [*tool, "--padding=64", sys.executable, __file__, "--child", *flags],
            env={**os.environ, **variables},
            capture_output=True,
            text=True,
        )
        lines = [line[10:] for line in ran.stdout.splitlines() if line.startswith("========= ")]
        if any(line.startswith("Invalid __") for line in lines):
            return lines
        if ran.returncode != 0:
            raise RuntimeError((ran.stderr or ran.stdout).strip()[-2000:])
        return []

    problems = objections(*sys.argv[1:])
    if problems and "--eager" not in sys.argv and objections("--eager"):
        raise RuntimeError("compute-sanitizer objects to eager too")
    return problems


def wrong_elements(name: str, tensor: torch.Tensor, dtype: torch.dtype, allowed: dict) -> list:
    # Allowed is a number, (low, high), (low, high, "or nan"), or "bits/mask" in hex.
    def rank(number: float) -> tuple:
        return number, math.copysign(1, number)  # -0.0 comes before 0.0

    data = raw_bytes(tensor)
    numbers = torch.frombuffer(bytearray(data), dtype=dtype)
    size = numbers.element_size()
    problems = []
    for index, rule in allowed.items():
        value = numbers[index].item()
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
    written, read = payload(written), payload(read)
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
    warm, tell_warm = os.pipe()
    if os.fork() == 0:
        try:
            warm_up(backend, device)
            os.write(tell_warm, b"!")
            signal.alarm(seconds)
            action()
        except Exception as error:
            traceback.print_exc()
            if device != "cpu" and "CUDA" in str(error):
                os.abort()
            os._exit(failed)
        os._exit(finished)
    os.close(tell_warm)
    if not os.read(warm, 1):
        raise RuntimeError("even a trivial program fails, so the machine or torch is broken")
    status = os.waitstatus_to_exitcode(os.wait()[1])
    if status == finished:
        return []
    if status in (failed, -signal.SIGKILL) or (status == -signal.SIGALRM) != (seconds > 0):
        raise RuntimeError(f"the child failed in another way, with status {status}")
    return [f"still running after {seconds} s" if seconds else f"dies with status {status}"]


def in_any_run(differences: Callable) -> Callable:
    # A race may show in some runs only.
    def counted(function: Callable) -> list:
        runs = [differences(function) for _ in range(20)]
        wrong = [problems for problems in runs if problems]
        return [*wrong[0], f"wrong in {len(wrong)} of {len(runs)} runs"] if wrong else []

    return counted


def pin_settings() -> None:
    # As they were when the bug was found. Inductor's C++ depends on the number of threads.
    torch.set_num_threads(1)
    torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = False
    set_graph_caches(False)


def main(program: Callable, compile_it: Callable, differences: Callable) -> None:
    problems = differences(program if "--eager" in sys.argv else compile_it(program))
    print("\n".join(problems) or "no difference")
    sys.exit(1 if problems else 0)

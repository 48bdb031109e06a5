"""A warm Python loop around torch.compile, on the programs that `viewfuzz generate` makes."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path

import torch

from src.runtime.programs.runs import load_module
from src.runtime.support import as_tuple

from .peer import measure, peer_parser, warm_process


def run(source: str, device: str) -> tuple[bool, str]:
    """Whether the program could be judged, and what went wrong."""
    module = load_module(source, 0)
    module.DEVICE, module.BACKEND = device, "inductor"
    try:
        expected = [as_tuple(module.program(*inputs)) for _, inputs in module.make_calls(device)]
    except Exception:
        return False, ""
    torch._dynamo.reset()
    compiled = module.compiled(module.program)
    try:
        actual = [as_tuple(compiled(*inputs)) for _, inputs in module.make_calls(device)]
        torch.testing.assert_close(actual, expected, equal_nan=True)
    except Exception as error:
        return True, type(error).__name__
    return True, ""


def results(programs: Path, device: str) -> Iterator[tuple[int, str]]:
    for program in json.loads(programs.read_text()):
        is_judged, failure = run(program["source"], device)
        yield program["ops"] if is_judged else 0, failure


def main() -> None:
    parser = peer_parser(__doc__)
    parser.add_argument("programs", type=Path)
    options = parser.parse_args()
    warm_process(options.device, options.cache)
    measure(results(options.programs, options.device), options.cpu_seconds)


if __name__ == "__main__":
    main()

"""Looks inside one compile: what code it generates, and which of its steps can be left out."""

from __future__ import annotations

import contextlib
import importlib
import re
from collections.abc import Callable, Iterator
from typing import Any
from unittest import mock

from .generated_code import watching_code

STEP_KINDS = {"lowerings": "lowering", "decomposition": "decomposition"}


def step_name(subsystem: str, describe: Callable[[], str] | None) -> list[str]:
    """The step's kind and name, as CompilerStep in src/ir/compiler.h has them."""
    name = describe() if describe else subsystem
    if subsystem == "lowerings":
        name = re.sub(r"_+\d+$", "", name)  # the node's, which is its op's and a counter
    if found := re.search(r"op='([\w.]+)'", name):
        name = found[1]
    return [STEP_KINDS.get(subsystem, "pass"), name]


@contextlib.contextmanager
def explaining(disabled: list[list[str]]) -> Iterator[dict[str, Any]]:
    """Gives a report that fills in as torch compiles, and leaves the `disabled` steps out."""
    report: dict[str, Any] = {"code": "", "steps": []}

    def keep_code(code: str) -> None:
        if code not in report["code"]:
            report["code"] += code

    # torch asks its bisector this before every pass, decomposition and lowering.
    def is_disabled(_: str, subsystem: str, describe: Callable[[], str] | None = None) -> bool:
        if subsystem == "pre_grad_graph":  # that is all of Inductor
            return False
        step = step_name(subsystem, describe)
        if step not in report["steps"]:
            report["steps"].append(step)
        return step in disabled

    with contextlib.ExitStack() as patches:
        patches.enter_context(watching_code(keep_code))
        with contextlib.suppress(ImportError):
            bisector = importlib.import_module("torch._inductor.compiler_bisector").CompilerBisector
            patches.enter_context(mock.patch.object(bisector, "disable_subsystem", is_disabled))
        yield report

"""Looks inside one compile: what code it generates, and which of its steps can be left out."""

from __future__ import annotations

import contextlib
import importlib
import inspect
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


def pattern_name(entry: Any) -> str:
    """That of the function which rewrites the match, or else of the one that it looks like."""
    function = getattr(entry, "handler", None)
    if function is None:
        function = inspect.getclosurevars(entry.extra_check).nonlocals.get("search_fn", entry)
    return getattr(function, "__name__", type(function).__name__)


@contextlib.contextmanager
def asking_before_patterns(is_left_out: Callable[[str], bool]) -> Iterator[None]:
    matcher = importlib.import_module("torch._inductor.pattern_matcher")
    # Or a pattern that is much like the one left out would take its place.
    spared = set()

    def asking(apply: Callable[..., None]) -> Callable[..., None]:
        def maybe_apply(entry: Any, match: Any, graph: Any, node: Any) -> None:
            if node in spared or is_left_out(pattern_name(entry)):
                spared.add(node)
            else:
                apply(entry, match, graph, node)

        return maybe_apply

    with contextlib.ExitStack() as patches:
        for kind in matcher.PatternEntry.__subclasses__():
            patches.enter_context(mock.patch.object(kind, "apply", asking(kind.apply)))
        yield


@contextlib.contextmanager
def explaining(disabled: list[list[str]]) -> Iterator[dict[str, Any]]:
    """Gives a report that fills in as torch compiles, and leaves the `disabled` steps out."""
    steps: list[list[str]] = []
    report: dict[str, Any] = {"code": "", "steps": steps}
    running: list[str] = []

    def keep_code(code: str) -> None:
        if code not in report["code"]:
            report["code"] += code

    # torch asks its bisector this before every pass, decomposition and lowering.
    def is_disabled(_: str, subsystem: str, describe: Callable[[], str] | None = None) -> bool:
        if subsystem == "pre_grad_graph":  # that is all of Inductor
            return False
        step = running[:] = step_name(subsystem, describe)
        if step not in steps:
            steps.append(step)
        return step in disabled

    def is_pattern_disabled(name: str) -> bool:
        step = ["pattern", name]
        if running and step not in steps:
            steps.insert(steps.index(running) + 1, step)
        return step in disabled

    with contextlib.ExitStack() as patches:
        patches.enter_context(watching_code(keep_code))
        with contextlib.suppress(ImportError):
            bisector = importlib.import_module("torch._inductor.compiler_bisector").CompilerBisector
            patches.enter_context(mock.patch.object(bisector, "disable_subsystem", is_disabled))
            patches.enter_context(asking_before_patterns(is_pattern_disabled))
        yield report

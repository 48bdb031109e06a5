"""Answers viewfuzz's question of what goes on inside a compiled call."""

from __future__ import annotations

import contextlib
import importlib
from collections.abc import Callable, Iterator
from typing import Any

import torch

from ..environment import load_backend
from ..observe import printable
from ..support import root_cause
from .call import CallComparison
from .piece_scripts import PieceScripts
from .pieces import Key, Pieces
from .places import op_of, place_of
from .taps import module_of

MOST_SUSPECTS = 3


class Inside:
    """`options` are those of the call's torch.compile, and `patches` those for Inductor."""

    def __init__(
        self,
        comparison: CallComparison,
        options: dict[str, Any],
        patches: dict[str, Any],
        before_compile: Callable[[], None],
    ) -> None:
        self.comparison, self.options, self.before_compile = comparison, options, before_compile
        self.patches = {**patches, "triton.cudagraphs": False}
        self.backend = options.get("backend") or "inductor"
        self.names = {
            id(value): name
            for name, value in comparison.call.state.values
            if isinstance(value, torch.nn.Module)
        }

    def compile_graph(self, module: torch.fx.GraphModule, example: list[Any]) -> Any:
        if self.backend == "inductor":
            compile_fx = importlib.import_module("torch._inductor.compile_fx").compile_fx
            return compile_fx(module, example, config_patches=self.patches)
        backend = load_backend(self.backend) if isinstance(self.backend, str) else self.backend
        return torch._dynamo.lookup_backend(backend)(module, example)

    @contextlib.contextmanager
    def around_run(self) -> Iterator[None]:
        comparison = self.comparison
        comparison.channel.send({"event": "working"})
        watching = comparison.graphs.watching(comparison.call.state.ignoring_changes)
        with watching, comparison.hook.compiling():
            yield

    def judged_pieces(self, by_module: bool) -> tuple[Pieces, list[Any]]:
        def compile_it(backend: Callable[..., Any]) -> Any:
            return self.comparison.hook.real(
                self.comparison.function.eager, backend=backend, dynamic=self.options.get("dynamic")
            )

        self.before_compile()
        call = self.comparison.call
        pieces = Pieces(call, self.compile_graph, compile_it, self.around_run, by_module)
        pieces.run_compiled()
        makers = pieces.compare()
        pieces.measure_rounding()
        return pieces, makers

    def suspects(self, pieces: Pieces, key: Key) -> list[Key]:
        """A wrong gradient is the work of a piece that reads the value, and seldom of a sum."""
        if not key[1]:
            return [key]
        node = pieces.taps[key[0]].node
        readers = [number for number, tap in enumerate(pieces.taps) if node in tap.sources]
        readers.sort(key=lambda number: op_of(pieces.taps[number].node) in ("add", "iadd"))
        return [(number, True, key[2]) for number in readers[:MOST_SUSPECTS]] or [key]

    def scripts(self, pieces: Pieces, key: Key) -> list[dict[str, Any]]:
        if not isinstance(self.backend, str):
            return []
        preamble = "".join(
            f"import torch._{config}.config\ntorch._{config}.config.{name} = {value}\n"
            for setting, value in self.comparison.facts["settings"].items()
            for config, _, name in [setting.partition(".")]
        )
        arguments = {} if ":" in self.backend else {"backend": self.backend}
        with contextlib.suppress(LookupError):  # the backward pass has left out a run
            return PieceScripts(pieces, key, preamble, arguments).all()
        return []

    def describe(self, pieces: Pieces, key: Key) -> list[dict[str, Any]]:
        return [
            {
                **place_of(pieces.taps[suspect[0]].node, self.names),
                "is_gradient": suspect[1],
                "scripts": self.scripts(pieces, suspect),
            }
            for suspect in self.suspects(pieces, key)
        ]

    def look(self, tensor: int | None, is_wrong: bool) -> dict[str, Any]:
        """If no piece is wrong, the place is that of the op that makes the call's `tensor`."""
        by_op, makers = self.judged_pieces(by_module=False)
        report = {"pieces": len(by_op.errors), "least_visible": by_op.least_visible()}
        pieces, wrong = by_op, by_op.wrong()
        # Taps after every op undo the fusions and the rewrites, which may be what is wrong.
        if is_wrong and not wrong and len({module_of(tap.node) for tap in by_op.taps}) > 1:
            pieces = self.judged_pieces(by_module=True)[0]
            wrong = pieces.wrong()
        if not wrong:
            maker = makers[tensor] if tensor is not None else None
            return {**report, "places": self.describe(by_op, maker) if maker else []}
        comparison, first = self.comparison, next(iter(wrong))
        assert comparison.seen
        shows = is_wrong or pieces.shows_in(comparison.expected, comparison.seen)
        places = self.describe(pieces, first)
        return {**report, "wrong": wrong[first], "shows": shows, "places": places}

    def answer(self, tensor: int | None, is_wrong: bool) -> dict[str, Any]:
        if self.backend == "aoti" or not hasattr(torch.library, "custom_op"):
            return {"problem": "that needs torch 2.4 or later, and another backend than aoti"}
        known = self.comparison.function.insides
        graphs = self.comparison.graphs_run, tensor, is_wrong
        if graphs not in known:
            try:
                known[graphs] = self.look(tensor, is_wrong)
            except Exception as error:
                cause = root_cause(error)
                known[graphs] = {"problem": printable(f"{type(cause).__name__}: {cause}")}
        return known[graphs]

"""Finds the changed lines of a file, and makes its code say when it runs them.

A marker is a call that is put into the syntax tree before a statement. That works under any Python,
and costs nothing in the rest of torch. The blocks around a changed line get markers too, which tell
a program that came near from one that did not.
"""

from __future__ import annotations

import ast
import difflib
import re
import types
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from .patches import lines_of

HOOK = "__viewfuzz_reached__"
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
NEARBY_LINES = 4
MOST_EDITS_OF_FORM = 50

Place = tuple[Any, ...]  # the statements and lambdas around a line, outermost first


def line_key(file: str, function: str, text: str) -> int:
    """Names a line in a way that outlasts edits to the rest of its file."""
    return zlib.crc32(f"{file}:{function}:{text.strip()}".encode(errors="replace"))


def is_code(line: str) -> bool:
    return line.strip()[:1] not in ("", "#")


def indentation(line: str) -> int:
    return len(line) - len(line.lstrip())


def must_come_first(node: ast.AST) -> bool:
    is_text = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return is_text or (isinstance(node, ast.ImportFrom) and node.module == "__future__")


def places_in(node: ast.AST, around: Place = ()) -> Iterator[tuple[int, Place]]:
    """Each line with what lies around it. The last place that is given for a line is its own."""
    if isinstance(node, (ast.stmt, ast.Lambda)):
        around = (*around, node)
        first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
        # A lambda on its statement's first line is just a part of that.
        if isinstance(node, ast.stmt) or first > around[-2].lineno:
            yield from ((line, around) for line in range(first, (node.end_lineno or first) + 1))
    for child in ast.iter_child_nodes(node):
        yield from places_in(child, around)


def function_at(place: Place) -> str:
    """As a code object's co_name has it."""
    names = [
        getattr(n, "name", "<lambda>") for n in place if isinstance(n, (*FUNCTIONS, ast.Lambda))
    ]
    return names[-1] if names else "<module>"


def edits_between(old: list[str], new: list[str]) -> list[tuple[range, range]]:
    """The stretches of lines that differ, from 0."""
    edits = difflib.SequenceMatcher(None, old, new).get_opcodes()
    return [(range(a, b), range(c, d)) for tag, a, b, c, d in edits if tag != "equal"]


def lines_for(gone: list[str], come: range, new: list[str]) -> list[int]:
    """The lines of the new file, from 1, that stand for an edit. For a deletion, its neighbour."""
    if added := [index + 1 for index in come if is_code(new[index])]:
        return added
    if not (code := list(filter(is_code, gone))):
        return []
    after = next((i for i in range(come.stop, len(new)) if is_code(new[i])), None)
    before = next((i for i in reversed(range(come.start)) if is_code(new[i])), None)
    is_in_block = after is not None and indentation(new[after]) >= indentation(code[0])
    index = after if is_in_block or before is None else before
    return [] if index is None else [index + 1]


def first_statement(block: list[ast.stmt]) -> ast.stmt | None:
    return next((node for node in block if not must_come_first(node)), None)


def helper_key(name: str) -> int:
    """Stands for the lines of a Triton function, which are reached by code that calls it."""
    return line_key("", name, "@triton.jit")


def is_kernel(node: ast.AST) -> bool:
    decorators = node.decorator_list if isinstance(node, FUNCTIONS) else []
    return any(isinstance(d, ast.Attribute) and ast.unparse(d) == "triton.jit" for d in decorators)


def words_in(place: Place, line: str) -> set[str]:
    """Those that may name an op or a config key: in the line, and in the heads of its blocks."""
    texts = [line]
    for node, inner in zip(place, (*place[1:], None)):
        texts += map(ast.unparse, getattr(node, "decorator_list", ()))
        # The tests before an `elif` name just what the line is not about.
        if isinstance(node, ast.If) and not (isinstance(inner, ast.If) and node.orelse == [inner]):
            texts.append(ast.unparse(node.test))
        if isinstance(node, ast.ClassDef):
            texts += map(str.lower, re.findall(r"[A-Z][a-z]+", node.name))
        parts = node.name.split("_") if isinstance(node, FUNCTIONS) else []
        texts += ["_".join(parts[a:b]) for b in range(len(parts) + 1) for a in range(b)]
    return {word.strip("_") for word in re.findall(r"\w+", " ".join(texts))}


class Inserter(ast.NodeTransformer):
    def __init__(self, markers: dict[ast.AST, int]) -> None:
        self.markers = markers

    def visit(self, node: ast.AST) -> Any:
        self.generic_visit(node)
        if node not in self.markers:
            return node
        call = ast.Call(ast.Name(HOOK, ast.Load()), [ast.Constant(self.markers[node])], [])
        ast.fix_missing_locations(ast.copy_location(call, node))
        if isinstance(node, ast.Lambda):
            node.body = ast.copy_location(ast.BoolOp(ast.Or(), [call, node.body]), node.body)
            return node
        return [ast.copy_location(ast.Expr(call), node), node]


@dataclass
class Change:
    """As Change in src/ir/change.h has it."""

    most_lines_to_aim_at: int
    lines: list[dict[str, Any]] = field(default_factory=list)
    markers: int = 0
    nearby: list[tuple[int, int]] = field(default_factory=list)  # distance, and line_key()
    words: set[str] = field(default_factory=set)
    # Triton compiles these functions from their text, so Python never runs their lines.
    kernels: dict[str, int] = field(default_factory=dict)
    calls: dict[str, set[str]] = field(default_factory=dict)  # of such functions, by their names

    def add(self, file: str, path: str, old_text: str, new_text: str) -> types.CodeType | None:
        """Gives the new file's code with markers, unless none of its code has changed."""
        try:
            old_tree, tree = ast.parse(old_text), ast.parse(new_text)
        except (SyntaxError, ValueError):
            return None  # for another Python, or else importing it will say so
        old, new = lines_of(old_text), lines_of(new_text)
        edits = edits_between(old, new)
        if len(edits) <= MOST_EDITS_OF_FORM and ast.dump(old_tree) == ast.dump(tree):
            return None
        old_places = dict(places_in(old_tree)) if self.is_small() else {}
        places = dict(places_in(tree))
        markers: dict[ast.AST, int] = {}
        numbers = set()
        for gone, come in edits:
            numbers.update(lines_for([old[index] for index in gone], come, new))
            for index in range(gone.start - NEARBY_LINES, gone.stop + NEARBY_LINES):
                if index + 1 in old_places and is_code(old[index]):
                    key = line_key(file, function_at(old_places[index + 1]), old[index])
                    self.nearby.append((max(gone.start - index, index + 1 - gone.stop, 0), key))
        for number in sorted(numbers & places.keys()):
            self.add_line(file, number, new[number - 1], places[number], markers)
        for node in filter(is_kernel, ast.walk(tree)):
            names = {name.id for name in ast.walk(node) if isinstance(name, ast.Name)}
            self.calls[getattr(node, "name", "")] = names
        return compile(Inserter(markers).visit(tree), path, "exec", dont_inherit=True)

    def markers_by_kernel(self) -> dict[str, list[int]]:
        """Those that each Triton function passes, in itself or in the ones that it calls."""
        found = {}
        for name in self.calls:
            reached, last = {name}, set[str]()
            while reached != last:
                last = reached
                reached = last.union(*(self.calls.get(one, ()) for one in last))
            if markers := [self.kernels[one] for one in sorted(reached & self.kernels.keys())]:
                found[name] = markers
        return found

    def is_small(self) -> bool:
        return len(self.lines) <= self.most_lines_to_aim_at

    def add_line(
        self, file: str, number: int, text: str, place: Place, markers: dict[ast.AST, int]
    ) -> None:
        # A function's head and decorators matter when it is called.
        if isinstance(place[-1], FUNCTIONS) and (body := first_statement(place[-1].body)):
            place = (*place, body)
        if must_come_first(place[-1]):
            return
        functions = [node for node in place[:-1] if isinstance(node, FUNCTIONS)]
        if any(map(is_kernel, functions)):
            marker = self.marker_for(self.kernels, functions[0].name)
        else:
            marker = self.marker_for(markers, place[-1])
            for node in place[place.index(functions[0]) + 1 : -1] if functions else ():
                self.marker_for(markers, node)
            for function in functions:
                self.marker_for(markers, first_statement(function.body))
        if self.is_small():
            self.words |= words_in(place, text)
        scopes = [node.name for node in place if isinstance(node, (*FUNCTIONS, ast.ClassDef))]
        self.lines.append(
            {
                "file": file,
                "line": number,
                "function": ".".join(scopes),
                "text": text.strip(),
                "at_import": function_at(place) == "<module>",
                "marker": marker,
            }
        )

    def marker_for(self, markers: dict[Any, int], what: Any) -> int:
        if what not in markers:
            markers[what] = self.markers
            self.markers += 1
        return markers[what]

"""Prints each undefined name, unused import and unused or repeated definition in the given files.

It reads bytecode and executes nothing. cmake/list_parts.py uses symbol tables, so the two do not
share their mistakes.
"""

import ast
import builtins
import collections
import dis
import sys
import types
from collections.abc import Iterator
from pathlib import Path


def names_in(code: types.CodeType, *opnames: str) -> set[str]:
    return {x.argval for x in dis.get_instructions(code) if x.opname in opnames}


def globals_read(code: types.CodeType) -> set[str]:
    names = names_in(code, "LOAD_GLOBAL", "LOAD_NAME") - names_in(code, "STORE_NAME")
    inner = [globals_read(x) for x in code.co_consts if isinstance(x, types.CodeType)]
    return names.union(*inner)


def problems_in(path: Path) -> Iterator[str]:
    tree = ast.parse(path.read_text())
    defined = {*dir(builtins), "__file__", "__annotations__"}
    imported: set[str] = set()
    read_by: dict[str, set[str]] = collections.defaultdict(set)  # "" is the top-level code
    for node in tree.body:
        code = compile(ast.Module([node], []), path.name, "exec")
        # A decorator may register its function with torch, which then calls it.
        is_registered = "custom_op" in code.co_names
        name = "" if is_registered else getattr(node, "name", "")
        if name and name in defined:
            yield f"{name} is defined twice"
        defined |= names_in(code, "STORE_NAME")
        read_by[name] |= globals_read(code)
        if isinstance(node, (ast.Import, ast.ImportFrom)):
            imported |= names_in(code, "STORE_NAME")

    yield from (f"{name} is undefined" for name in set().union(*read_by.values()) - defined)
    mentioned = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    yield from (f"{name} is imported in vain" for name in imported - mentioned - {"annotations"})
    used, waiting = {""}, [""]
    while waiting:
        found = read_by.get(waiting.pop(), set()) - used
        used |= found
        waiting += found
    # A program's twin is shown even where the backend has no disk cache to give it to.
    yield from (f"{name} is unused" for name in read_by.keys() - used - {"twin"})


if __name__ == "__main__":
    for file in map(Path, sys.argv[1:]):
        for problem in sorted(problems_in(file)):
            print(f"{file.stem}: {problem}")

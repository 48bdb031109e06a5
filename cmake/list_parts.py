"""Writes the table of parts that repro scripts are made of, as C++. See src/repro/parts.h.

Usage: list_parts.py PACKAGE_FOLDER MODULE...

A part is a top-level definition. The table has every definition of the named modules, and all
that those use from the rest of the package, in an order in which Python can execute them.
"""

from __future__ import annotations

import ast
import json
import symtable
import sys
from dataclasses import dataclass, field
from pathlib import Path

Import = tuple[str, str]  # `from module import name`, or `import module` if the name is empty


@dataclass(eq=False)
class Part:
    name: str
    module: Module
    source: str
    needs: list[Part] = field(default_factory=list)
    imports: set[Import] = field(default_factory=set)


@dataclass(eq=False)
class Module:
    path: Path
    parts: dict[str, Part] = field(default_factory=dict)  # its own, and those that it imports
    imports: dict[str, set[Import]] = field(default_factory=dict)  # by the name that each binds
    futures: set[Import] = field(default_factory=set)
    unsupported: set[str] = field(default_factory=set)  # names that a repro could not import


def global_names(table: symtable.SymbolTable) -> set[str]:
    """The module-level names that this scope or an inner one reads."""
    names = {s.get_name() for s in table.get_symbols() if s.is_global() and s.is_referenced()}
    return names.union(*map(global_names, table.get_children()))


def defined_name(node: ast.stmt) -> str | None:
    if isinstance(node, (ast.FunctionDef, ast.ClassDef)):
        return node.name
    if isinstance(node, (ast.Assign, ast.AnnAssign)):
        target = node.targets[0] if isinstance(node, ast.Assign) else node.target
        return target.id if isinstance(target, ast.Name) else None
    return None


def source_of(node: ast.stmt, lines: list[str]) -> str:
    """With its decorators, and the comment right above it."""
    start = min(x.lineno for x in (node, *getattr(node, "decorator_list", ()))) - 1
    while start > 0 and lines[start - 1].startswith("#"):
        start -= 1
    return "".join(lines[start : node.end_lineno])


class Package:
    def __init__(self) -> None:
        self.modules: dict[Path, Module] = {}
        self.parts: list[Part] = []  # in the order in which Python would define them

    def load(self, path: Path) -> Module:
        if path not in self.modules:
            module = self.modules[path] = Module(path)
            text = path.read_text(encoding="utf-8")
            for node in ast.parse(text, path).body:
                if isinstance(node, (ast.Import, ast.ImportFrom)):
                    for alias in node.names:
                        self.add_import(module, node, alias)
                elif name := defined_name(node):
                    source = source_of(node, text.splitlines(keepends=True))
                    module.parts[name] = Part(name, module, source)
                    self.parts.append(module.parts[name])
        return self.modules[path]

    def add_import(
        self, module: Module, node: ast.Import | ast.ImportFrom, alias: ast.alias
    ) -> None:
        name = alias.asname or alias.name.partition(".")[0]
        origin = (node.module or "") if isinstance(node, ast.ImportFrom) else alias.name
        entry = origin, alias.name if isinstance(node, ast.ImportFrom) else ""
        if alias.asname or not origin:
            module.unsupported.add(name)
        elif isinstance(node, ast.ImportFrom) and node.level:
            file = module.path.parents[node.level - 1].joinpath(*origin.split("."))
            module.parts[name] = self.load(file.with_suffix(".py")).parts[name]
        elif origin == "__future__":
            module.futures.add(entry)
        elif origin.partition(".")[0] in sys.stdlib_module_names:
            module.imports.setdefault(name, set()).add(entry)
        elif entry != ("torch", ""):  # every repro imports it, once it has set its variables
            module.unsupported.add(name)


def link(part: Part, linked: dict[str, Part]) -> None:
    """Adds the part to `linked`, with all that it uses."""
    module = part.module
    if other := linked.get(part.name):
        if other is not part:
            sys.exit(f"{module.path} and {other.module.path} both define {part.name}. Rename one.")
        return
    linked[part.name] = part
    part.imports |= module.futures
    for name in sorted(global_names(symtable.symtable(part.source, str(module.path), "exec"))):
        if name in module.unsupported:
            sys.exit(
                f"{module.path}: a repro cannot import {name}. Import it inside {part.name}, or "
                "use `from .module import name` without `as`."
            )
        part.imports |= module.imports.get(name, set())
        if name in module.parts:
            part.needs.append(module.parts[name])
            link(module.parts[name], linked)


def as_cpp(part: Part) -> str:
    needs = ", ".join(json.dumps(other.name) for other in part.needs)
    imports = ", ".join(f'{{"{module}", "{name}"}}' for module, name in sorted(part.imports))
    return f'    {{"{part.name}", {{{needs}}}, {{{imports}}}, R"part({part.source})part"}},\n'


def main() -> None:
    package = Package()
    roots = [package.load(Path(sys.argv[1], name)) for name in sys.argv[2:]]
    linked: dict[str, Part] = {}
    for part in package.parts:
        if part.module in roots:
            link(part, linked)
    rows = "".join(as_cpp(part) for part in package.parts if linked.get(part.name) is part)
    sys.stdout.buffer.write(
        f'#include "repro/parts.h"\nstd::vector<viewfuzz::Part> viewfuzz::runtime_parts() {{\n'
        f"  return {{\n{rows}  }};\n}}\n".encode()
    )


if __name__ == "__main__":
    main()

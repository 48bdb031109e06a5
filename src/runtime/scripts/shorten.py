"""Lists shorter versions of a script."""

from __future__ import annotations

import ast
import builtins
import collections
import contextlib
import copy
import itertools
import warnings
from collections.abc import Iterator
from typing import Any

# Fine edits are many, and each version is as long as the script, so they wait until it is short.
MOST_NODES_FOR_FINE_EDITS = 3000

# An edit says what some lists in the tree are to hold.
Edit = list[tuple[list[Any], list[Any]]]


def undefined_names(tree: ast.AST) -> set[str]:
    used: set[str] = set()
    defined = set(dir(builtins))
    for node in ast.walk(tree):
        if isinstance(node, ast.Name):
            (used if isinstance(node.ctx, ast.Load) else defined).add(node.id)
        elif isinstance(node, ast.alias):
            defined.add(name_given_by(node))
        else:
            defined.add(getattr(node, "name", None) or getattr(node, "arg", None) or "")
    return used - defined


def name_given_by(alias: ast.alias) -> str:
    return (alias.asname or alias.name).partition(".")[0]


def mentions_in(tree: ast.AST) -> collections.Counter[str]:
    """How often each name or attribute is read."""
    return collections.Counter(
        node.id if isinstance(node, ast.Name) else node.attr
        for node in ast.walk(tree)
        if isinstance(node, (ast.Name, ast.Attribute)) and not isinstance(node.ctx, ast.Store)
    )


def blocks_in(tree: ast.AST) -> list[list[ast.stmt]]:
    return [
        block
        for node in ast.walk(tree)
        for block in (getattr(node, field, None) for field in ("body", "orelse", "finalbody"))
        if isinstance(block, list) and block
    ]


def spliced(block: list[ast.stmt], start: int, end: int, new: list[ast.stmt]) -> Edit:
    return [(block, [*block[:start], *new, *block[end:]] or [ast.Pass()])]


def without(items: list[Any], index: int) -> Edit:
    return [(items, [*items[:index], *items[index + 1 :]])]


def is_unused(statement: ast.stmt, mentions: collections.Counter[str]) -> bool:
    """Whether it is a docstring, or only defines what nothing reads."""
    if isinstance(statement, (ast.Import, ast.ImportFrom)):
        names = [name_given_by(alias) for alias in statement.names]
    elif isinstance(statement, (ast.FunctionDef, ast.ClassDef)):
        names = [statement.name]
    elif isinstance(statement, ast.Assign):
        names = [getattr(target, "id", "*") for target in statement.targets]
        if any(isinstance(node, ast.Call) for node in ast.walk(statement)):
            return False
    else:
        return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    return not any(mentions[name] or name == "*" for name in names)


def statement_edits(tree: ast.Module) -> Iterator[Edit]:
    blocks, mentions = blocks_in(tree), mentions_in(tree)
    yield [(tree.body, [one for one in tree.body if not is_unused(one, mentions)])]
    # Later statements use earlier ones, so they go first.
    for size, block in itertools.product((16, 8, 4, 2, 1), blocks):
        for end in range(len(block), size - 1, -size):
            yield spliced(block, end - size, end, [])
    for block in blocks:
        for index, statement in enumerate(block):
            if isinstance(statement, (ast.If, ast.With, ast.Try, ast.For, ast.While)):
                for inner in (statement.body, getattr(statement, "orelse", [])):
                    yield spliced(block, index, index + 1, inner)
    for definition in tree.body:
        if isinstance(definition, ast.FunctionDef) and mentions[definition.name] == 1:
            yield from inlined(tree.body, definition)


def inlined(block: list[ast.stmt], function: ast.FunctionDef) -> Iterator[Edit]:
    """The function's body in place of its one call, if that is a statement such as `main()`."""
    for index, statement in enumerate(block):
        call = statement.value if isinstance(statement, (ast.Expr, ast.Assign)) else None
        if not isinstance(call, ast.Call) or ast.unparse(call.func) != function.name:
            continue
        parameters = [ast.Name(one.arg, ast.Store()) for one in function.args.args]
        body: list[ast.stmt] = [
            ast.Assign([name], value, lineno=0) for name, value in zip(parameters, call.args)
        ]
        body += function.body
        if isinstance(last := body[-1], ast.Return):
            body[-1] = ast.Expr(last.value or ast.Constant(None))
        new = [*block[:index], *body, *block[index + 1 :]]
        yield [(block, [one for one in new if one is not function])]


def operands(node: ast.AST) -> list[ast.expr]:
    if isinstance(node, ast.Call):
        owner = [node.func.value] if isinstance(node.func, ast.Attribute) else []
        is_print = ast.unparse(node.func) == "print"
        return [*owner, *(node.args if is_print else node.args[:1])]
    if isinstance(node, (ast.Subscript, ast.Attribute, ast.NamedExpr)):
        return [node.value]
    if isinstance(node, ast.Dict):
        return node.values
    compound = (ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.Compare, ast.IfExp, ast.Tuple, ast.List)
    parts = ast.iter_child_nodes(node) if isinstance(node, compound) else ()
    return [part for part in parts if isinstance(part, ast.expr)]


def is_a_namespace(node: ast.expr) -> bool:
    is_path = isinstance(node, (ast.Name, ast.Attribute))
    return is_path and ast.unparse(node).partition(".")[0] in ("torch", "nn", "F", "self")


def expression_edits(tree: ast.Module, lines: set[int], on_them: bool) -> Iterator[Edit]:
    """Each puts an operand in place of what is made of it, on these lines or on the others."""
    for block in blocks_in(tree):
        for index, statement in enumerate(block):
            span = range(statement.lineno, (statement.end_lineno or 0) + 1)
            is_simple = isinstance(statement, (ast.Assign, ast.AugAssign, ast.Return, ast.Expr))
            if not is_simple or lines.isdisjoint(span) == on_them:
                continue
            for part in ast.walk(statement):
                for simpler in itertools.filterfalse(is_a_namespace, operands(part)):
                    changed = copy.deepcopy(statement, {id(part): simpler})
                    yield spliced(block, index, index + 1, [changed])


def parameter_edits(tree: ast.Module) -> Iterator[Edit]:
    """Each drops an unused parameter, and that argument of every call that may be its own."""
    defined = {getattr(node, "name", "") for node in ast.walk(tree)} | set(dir(builtins))
    calls = [node for node in ast.walk(tree) if isinstance(node, ast.Call)]
    for function in ast.walk(tree):
        if not isinstance(function, (ast.FunctionDef, ast.Lambda)):
            continue
        mentions, parameters = mentions_in(function), function.args.args
        others = defined - {getattr(function, "name", "")}
        skipped = int(bool(parameters) and parameters[0].arg == "self")
        first_default = len(parameters) - len(function.args.defaults)
        fitting = [
            call
            for call in calls
            if first_default <= skipped + len(call.args) + len(call.keywords) <= len(parameters)
            and not is_a_namespace(call.func)
            and ast.unparse(call.func) not in others
        ]
        for index, parameter in enumerate(parameters):
            if index < skipped or mentions[parameter.arg]:
                continue
            edit = without(parameters, index)
            if index >= first_default:
                edit += without(function.args.defaults, index - first_default)
            for call in fitting:
                edit += without(call.args, index - skipped)
                edit.append((call.keywords, [x for x in call.keywords if x.arg != parameter.arg]))
            yield edit


def part_edits(tree: ast.Module) -> Iterator[Edit]:
    """Each drops a target, a keyword, an element or the like."""
    mentions = mentions_in(tree)
    for block in blocks_in(tree):
        for index, statement in enumerate(block):
            if isinstance(statement, ast.Assign) and not any(
                mentions[getattr(node, "id", "")]
                for target in statement.targets
                for node in ast.walk(target)
            ):
                yield spliced(block, index, index + 1, [ast.Expr(statement.value)])
            if isinstance(statement, ast.Assert):
                yield spliced(block, index, index + 1, [ast.Expr(statement.test)])
    for node in ast.walk(tree):
        if isinstance(node, ast.Dict):
            for index in range(len(node.keys)):
                yield without(node.keys, index) + without(node.values, index)
        for field in ("decorator_list", "keywords", "elts", "names", "handlers", "ifs"):
            items = getattr(node, field, [])
            for index in reversed(range(len(items))):
                # Without its backend, a call would get the slowest.
                if getattr(items[index], "arg", "") != "backend":
                    yield without(items, index)


def edits(tree: ast.Module, lines: set[int]) -> Iterator[Edit]:
    """The boldest come first."""
    yield from statement_edits(tree)
    yield from expression_edits(tree, lines, on_them=True)
    if sum(1 for _ in ast.walk(tree)) <= MOST_NODES_FOR_FINE_EDITS:
        yield from parameter_edits(tree)
        yield from part_edits(tree)
        yield from expression_edits(tree, lines, on_them=False)


@contextlib.contextmanager
def applied(edit: Edit) -> Iterator[None]:
    old = [items[:] for items, _ in edit]
    for items, new in edit:
        items[:] = new
    yield
    for (items, _), kept in zip(edit, old):
        items[:] = kept


def is_python(text: str) -> bool:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            compile(text, "", "exec", dont_inherit=True)
    except SyntaxError:
        return False
    return True


def shorter_versions(tree: ast.Module, lines: list[int]) -> list[str]:
    """The script as it is, and then with less in it. `lines` are those that ran ops."""
    whole, undefined = ast.unparse(tree), undefined_names(tree)
    versions = {whole: None}
    for edit in edits(tree, set(lines)):
        with applied(edit):
            text = ast.unparse(tree)
            if len(text) < len(whole) and undefined_names(tree) <= undefined and is_python(text):
                versions[text] = None
    return [text + "\n" for text in versions]

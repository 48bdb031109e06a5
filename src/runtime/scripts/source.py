"""Moves a script from CUDA to CPU, and lists shorter versions of it."""

from __future__ import annotations

import ast
import builtins
import copy
import re
from collections.abc import Iterator

# What a call to torch.cuda.NAME() becomes on CPU.
CUDA_CALLS: dict[str, bool | int | str | None] = {
    "is_available": True,
    "is_bf16_supported": True,
    "device_count": 1,
    "get_device_name": "cpu",
    "synchronize": None,
    "set_device": None,
    "reset_peak_memory_stats": None,
}


class ToCpu(ast.NodeTransformer):
    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        if isinstance(node.value, str) and re.fullmatch(r"cuda(:\d+)?", node.value):
            node.value = "cpu"
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        name = ast.unparse(node.func)
        self.generic_visit(node)
        owner, _, function = name.rpartition(".")
        if owner == "torch.cuda" and function in CUDA_CALLS:
            return ast.copy_location(ast.Constant(CUDA_CALLS[function]), node)
        if isinstance(node.func, ast.Attribute) and function == "cuda":
            node.func.attr, node.args, node.keywords = "cpu", [], []
        elif isinstance(node.func, ast.Attribute) and name == "torch.cuda.amp.autocast":
            node.func.value = ast.Name("torch", ast.Load())
            node.args.insert(0, ast.Constant("cpu"))
        return node


def on_cpu(tree: ast.Module) -> tuple[ast.Module, bool]:
    """The script for the CPU, and whether that is something else than it would have run there."""
    before = ast.dump(tree)
    moved = ast.fix_missing_locations(ToCpu().visit(tree))
    return moved, ast.dump(moved) != before and "'is_available'" not in before


def environment_settings(tree: ast.Module) -> ast.Module:
    """The statements that set variables before torch is imported, which it may read only then."""
    kept: list[ast.stmt] = [ast.Import([ast.alias("os")])]
    for statement in tree.body:
        text = ast.unparse(statement)
        if re.match(r"(import|from) (.*, )?torch", text):
            break
        if isinstance(statement, (ast.Assign, ast.Expr)) and text.startswith("os.environ"):
            kept.append(statement)
    return ast.fix_missing_locations(ast.Module(kept, []))


def undefined_names(tree: ast.AST) -> set[str]:
    used: set[str] = set()
    defined = set(dir(builtins))
    for node in ast.walk(tree):
        if isinstance(node, ast.Name):
            (used if isinstance(node.ctx, ast.Load) else defined).add(node.id)
        elif isinstance(node, ast.alias):
            defined.add((node.asname or node.name).partition(".")[0])
        else:
            defined.add(getattr(node, "name", None) or getattr(node, "arg", None) or "")
    return used - defined


def operands(node: ast.expr) -> list[ast.expr]:
    if isinstance(node, ast.BinOp):
        return [node.left, node.right]
    if isinstance(node, ast.Call):
        owner = [node.func.value] if isinstance(node.func, ast.Attribute) else []
        return [*owner, *node.args[:1]]
    if isinstance(node, (ast.Tuple, ast.List)):
        return node.elts
    if isinstance(node, ast.Dict):
        return node.values
    return [node.value] if isinstance(node, (ast.Subscript, ast.Attribute)) else []


def edits(tree: ast.Module, lines: set[int]) -> Iterator[None]:
    """Changes the tree in one way at each step, and changes it back. The boldest come first."""
    blocks = [
        block
        for node in ast.walk(tree)
        for block in (getattr(node, field, None) for field in ("body", "orelse", "finalbody"))
        if isinstance(block, list) and block
    ]

    def replaced(
        block: list[ast.stmt], start: int, end: int, new: list[ast.stmt]
    ) -> Iterator[None]:
        old = block[:]
        block[start:end] = new if new or end - start < len(block) else [ast.Pass()]
        yield
        block[:] = old

    # Later statements use earlier ones, so they go first.
    for size in (16, 8, 4, 2, 1):
        for block in blocks:
            for end in range(len(block), size - 1, -size):
                yield from replaced(block, end - size, end, [])
    for block in blocks:
        for index, statement in enumerate(block[:]):
            if isinstance(statement, (ast.If, ast.With, ast.Try, ast.For)):
                yield from replaced(block, index, index + 1, statement.body)
            ran = not lines.isdisjoint(range(statement.lineno, (statement.end_lineno or 0) + 1))
            if not ran or not isinstance(statement, (ast.Assign, ast.Return, ast.Expr)):
                continue
            for part in ast.walk(statement):
                for simpler in operands(part) if isinstance(part, ast.expr) else []:
                    if ast.unparse(simpler).partition(".")[0] not in (
                        "torch",
                        "F",
                        "self",
                    ) or not isinstance(simpler, (ast.Name, ast.Attribute)):
                        yield from replaced(
                            block, index, index + 1, [swapped(statement, part, simpler)]
                        )


def swapped(statement: ast.stmt, old: ast.AST, new: ast.AST) -> ast.stmt:
    return copy.deepcopy(statement, {id(old): new})


def shorter_versions(tree: ast.Module, lines: list[int]) -> list[str]:
    """The script as it is, and then with less in it. Expressions may change on `lines` alone."""
    whole, undefined = ast.unparse(tree), undefined_names(tree)
    versions = {whole: None}
    for _ in edits(tree, set(lines)):
        text = ast.unparse(tree)
        if len(text) < len(whole) and undefined_names(tree) <= undefined:
            versions[text] = None
    return [text + "\n" for text in versions]

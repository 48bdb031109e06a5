"""Moves a script from CUDA to CPU, and finds the variables that it sets for torch."""

from __future__ import annotations

import ast
import re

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

"""Checks that torch.compile does not change what a function or a module computes.

viewfuzz.assert_compiles_right(model, x)
"""

from .checking import Checker, Verdict, Where, assert_compiles_right, check

__all__ = ["Checker", "Verdict", "Where", "assert_compiles_right", "check"]

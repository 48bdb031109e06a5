"""Slips by hand in Dynamo's guards, side effects and variables."""

from __future__ import annotations

from .hand_slips import GUARDS, Slip

EFFECTS = "side effects", "_dynamo/side_effects.py"
BYTECODE = "bytecode", "_dynamo/symbolic_convert.py"
ITERTOOLS = "variables", "_dynamo/polyfills/itertools.py"
LISTS = "variables", "_dynamo/variables/lists.py"
DICTS = "variables", "_dynamo/variables/dicts.py"
SETS = "variables", "_dynamo/variables/sets.py"
ITERATORS = "variables", "_dynamo/variables/iter.py"
CONTEXTS = "variables", "_dynamo/variables/ctx_manager.py"
MISC = "variables", "_dynamo/variables/misc.py"

DYNAMO_SLIPS = {
    "a list's length": Slip(
        *GUARDS,
        "def SEQUENCE_LENGTH",
        "        else:\n            self.get_guard_manager(guard).add_length",
        "        elif length > 3:\n            self.get_guard_manager(guard).add_length",
        "run(lambda x, a: (x + 1, len(a)), (floats(2), [1]), (floats(2), [1, 2]))",
    ),
    "the order of a dict": Slip(
        *GUARDS,
        "def DICT_KEYS_MATCH",
        "if self.requires_key_order",
        "if False and self.requires_key_order",
        "run(lambda x, a: (x + 1, list(a)), (floats(2), dict(b=1, c=2)), (floats(2), "
        "dict(c=2, b=1)))",
    ),
    "a flag that was false": Slip(
        *GUARDS,
        "def BOOL_MATCH",
        "        else:\n            self.get_guard_manager(guard).add_false",
        "        elif val:\n            self.get_guard_manager(guard).add_false",
        "run(lambda x, a: (x + 1, 1 if a else 2), (floats(2), False), (floats(2), True))",
    ),
    "an argument that was None": Slip(
        *GUARDS,
        "def CONSTANT_MATCH",
        "self.NONE_MATCH(guard)",
        "pass",
        "run(lambda x, a: (x + 1, a is None), (floats(2), None), (floats(2), 4))",
    ),
    "a function's code": Slip(
        *GUARDS,
        "def CLOSURE_MATCH",
        'self._guard_on_attribute(guard, "__code__", GuardBuilder.CONSTANT_MATCH)',
        "self.TYPE_MATCH(guard)",
        "run(lambda x, a: (x + 1, a(3)), (floats(2), lambda k: k + 1), (floats(2), lambda k: "
        "k * 2))",
    ),
    "an attribute that was missing": Slip(
        *GUARDS,
        "def HASATTR",
        "if code in self.already",
        "if not val or code in self.already",
        "class A: pass\n"
        "b = A(); b.k = 1\n"
        "run(lambda x, a: (x + 1, hasattr(a, 'k')), (floats(2), A()), (floats(2), b))",
    ),
    "a deque is not cleared": Slip(
        *EFFECTS,
        "def _codegen_deque_mutation",
        'load_method("clear")',
        'load_method("copy")',
        "import collections\n"
        "run(lambda x, a: (x + 1, a.append(1)), (floats(2), collections.deque([2])))",
    ),
    "a deleted key stays": Slip(
        *EFFECTS,
        "def _codegen_const_dict_or_set_mutation",
        'load_method("clear")',
        'load_method("copy")',
        "run(lambda x, a: (x + 1, a.pop('b')), (floats(2), dict(b=1, c=2)))",
    ),
    "a list grows from its second item": Slip(
        *EFFECTS,
        "def _codegen_list_mutation",
        "cg.create_load_const(None),\n            create",
        "cg.create_load_const(2),\n            create",
        "run(lambda x, a: (x + 1, a.pop()), (floats(2), [1, 2, 3]))",
    ),
    "reverse() is no effect": Slip(
        *LISTS,
        'elif name == "reverse"',
        "tx.output.side_effects.mutation(self)",
        "pass",
        "run(lambda x, a: (x + 1, a.reverse()), (floats(2), [1, 2]))",
    ),
    "rotate() to the left": Slip(
        *LISTS,
        "def _rotate",
        "k = n % length",
        "k = abs(n) % length",
        "import collections\n"
        "run(lambda x, a: (x + 1, a.rotate(-1)), (floats(2), collections.deque([1, 2, 3])))",
    ),
    "popitem()'s keyword": Slip(
        *DICTS,
        "def popitem",
        'if "last" in kwargs and',
        'if "first" in kwargs and',
        "import collections\n"
        "run(lambda x, a: (x + 1, a.popitem(last=False)), (floats(2), "
        "collections.OrderedDict(b=1, c=2)))",
    ),
    "discard() is no effect": Slip(
        *SETS,
        "def discard",
        "tx.output.side_effects.mutation(self)",
        "pass",
        "run(lambda x, a: (x + 1, a.discard(1)), (floats(2), {1, 2}))",
    ),
    "zip() is never strict": Slip(
        *ITERATORS,
        "class ZipVariable",
        "self.strict = strict",
        "self.strict = False",
        "def f(x):\n"
        "    try: return x + len(list(zip([1], [1, 2], strict=True)))\n"
        "    except ValueError: return x * 2\n"
        "run(f, floats(2))",
    ),
    "accumulate() from zero": Slip(
        *ITERTOOLS,
        "def accumulate",
        "if total is None:",
        "if not total:",
        "import itertools\n"
        "run(lambda x, a: (x + 1, list(itertools.accumulate(a, initial=0))), (floats(2), [1, "
        "2]))",
    ),
    "takewhile() goes on": Slip(
        *ITERTOOLS,
        "def takewhile",
        "break",
        "continue",
        "import itertools\n"
        "run(lambda x, a: (x + 1, list(itertools.takewhile(abs, a))), (floats(2), [1, 0, 2]))",
    ),
    "a starred assignment's tail": Slip(
        *BYTECODE,
        "def UNPACK_EX",
        "vals[prefix : len(vals) - suffix]",
        "vals[prefix:-suffix]",
        "def f(x, a):\n    b, *c = a\n    return x + len(c)\nrun(f, (floats(2), [1, 2]))",
    ),
    "`not in`": Slip(
        *BYTECODE,
        "def CONTAINS_OP",
        "if op == 1:",
        "if op == 2:",
        "run(lambda x, a: (x + 1, 1 not in a), (floats(2), [1]))",
    ),
    "grad mode after a block": Slip(
        *CONTEXTS,
        "class GradModeVariable",
        "initial_values=[torch.is_grad_enabled()]",
        "initial_values=[True]",
        "def f(x):\n"
        "    with torch.no_grad():\n"
        "        with torch.no_grad(): y = x * 2\n"
        "        return x * y\n"
        "run(f, leaf(2))",
    ),
    "mark_non_differentiable": Slip(
        *MISC,
        'elif name == "mark_non_differentiable"',
        "proxy_args_kwargs(args, {})[0]",
        "None",
        "class A(torch.autograd.Function):\n"
        "    forward = staticmethod(lambda c, x: (x * 2, y := x + 1, "
        "c.mark_non_differentiable(y))[:2])\n"
        "    backward = staticmethod(lambda c, g, h: g + h)\n"
        "run(lambda x: A.apply(x), leaf(2))",
    ),
}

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
BUILDER_GUARDS = "guards", "_dynamo/variables/builder.py"
DICT_GUARDS = "guards", "_dynamo/variables/dicts.py"
FUNCTION_GUARDS = "guards", "_dynamo/variables/functions.py"
DICT_EFFECTS = "side effects", "_dynamo/variables/dicts.py"
FUNCTIONS = "variables", "_dynamo/variables/functions.py"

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
    "a key that get() missed": Slip(
        *DICT_GUARDS,
        'elif name == "get"',
        "self.install_dict_contains_guard(tx, args)",
        "pass",
        "run(lambda x, a: x + a.get('k', 1), (floats(2), dict(b=2)), (floats(2), dict(k=5)), "
        "backend='eager')",
    ),
    "a second test of one dict": Slip(
        *GUARDS,
        "def DICT_CONTAINS",
        "({key!r}, {dict_ref})",
        "({dict_ref})",
        "f = lambda x, a: (x + 1, 'b' in a, 'c' in a)\n"
        "run(f, *((floats(2), {k: 1}) for k in 'dbc'), backend='eager')",
    ),
    "a class by its type": Slip(
        *GUARDS,
        "def CLASS_MATCH",
        "self.id_match_unchecked(guard)",
        "self.TYPE_MATCH(guard)",
        "class A: pass\nclass B: pass\n"
        "run(lambda x, a: (x + 1, issubclass(a, A)), (floats(2), A), (floats(2), B), "
        "backend='eager')",
    ),
    "a builtin by its type": Slip(
        *GUARDS,
        "def BUILTIN_MATCH",
        "self.id_match_unchecked(guard)",
        "self.TYPE_MATCH(guard)",
        "run(lambda x, a: x + a(1, 2), (floats(2), min), (floats(2), max), backend='eager')",
    ),
    "a keyword-only default": Slip(
        *FUNCTION_GUARDS,
        "def bind_args_cached",
        "spec.kwdefaults[name], kwdefault_source)",
        "spec.kwdefaults[name])",
        "make = lambda n: lambda x, *, k=n: x * k\n"
        "run(lambda x, a: a(x), (floats(2), make(2)), (floats(2), make(3)), backend='eager')",
    ),
    "the order of values()": Slip(
        *DICT_GUARDS,
        'elif name == "values"',
        "tx.output.guard_on_key_order.add(self.source)",
        "pass",
        "f = lambda x, a: (x + 1, list(a.values()))\n"
        "run(f, (floats(2), dict(b=1, c=2)), (floats(2), dict(c=2, b=1)), backend='eager')",
    ),
    "an object's class": Slip(
        *BUILDER_GUARDS,
        "def wrap_user_defined",
        "self.install_guards(GuardBuilder.TYPE_MATCH)",
        "pass",
        "class A: pass\nclass B: pass\n"
        "run(lambda x, a: (x + 1, isinstance(a, A)), (floats(2), A()), (floats(2), B()), "
        "backend='eager')",
    ),
    "a method that an instance overrides": Slip(
        *GUARDS,
        "def NOT_PRESENT_IN_GENERIC_DICT",
        "if code in self",
        "if code not in self",
        "a, b = torch.nn.ReLU(), torch.nn.ReLU(); b.forward = torch.neg\n"
        "run(lambda x, m: m(x) + 1, (floats(2), a), (floats(2), b), backend='eager')",
    ),
    "an attribute's first value wins": Slip(
        *EFFECTS,
        "def store_attr(",
        "[item][name] = value",
        "[item].setdefault(name, value)",
        "class A: pass\n"
        "def f(x, a):\n    a.k = 1\n    a.k += 2\n    return x + a.k\n"
        "run(f, (floats(2), A()), backend='eager')",
    ),
    "a list subclass keeps its old items": Slip(
        *EFFECTS,
        "def _manual_list_update",
        "list.clear(list_to)",
        "pass",
        "class A(list): pass\n"
        "run(lambda x, a: (x + 1, a.append(2)), (floats(2), A([1])), backend='eager')",
    ),
    "an iterator is one step behind": Slip(
        *EFFECTS,
        "def codegen_update_mutated",
        "range(var.index)",
        "range(1, var.index)",
        "def f(x, a):\n"
        "    x = x + next(a)\n"
        "    torch._dynamo.graph_break()\n"
        "    return x * next(a)\n"
        "run(f, (floats(2), iter((1, 2, 3))), backend='eager')",
    ),
    "a deleted attribute stays": Slip(
        *EFFECTS,
        "def codegen_update_mutated",
        'hasattr(getattr(var, "value", None), name)',
        "hasattr(var, name)",
        "class A: pass\n"
        "def f(x, a):\n"
        "    del a.k\n"
        "    torch._dynamo.graph_break()\n"
        "    return x + 1, hasattr(a, 'k')\n"
        "a = A(); a.k = 1; run(f, (floats(2), a), backend='eager')",
    ),
    "a nonlocal is not written back": Slip(
        *EFFECTS,
        "def codegen_update_mutated",
        "[cg.create_store_deref(var.local_name)]",
        '[create_instruction("POP_TOP")]',
        "def make(n):\n"
        "    def f(x, k):\n"
        "        nonlocal n\n"
        "        n = k\n"
        "        torch._dynamo.graph_break()\n"
        "        return x + n\n"
        "    return f\n"
        "run(make(1), (floats(2), 5), backend='eager')",
    ),
    "del of a key is not replayed": Slip(
        *DICT_EFFECTS,
        'elif name == "__delitem__"',
        "self.should_reconstruct_all = True",
        "pass",
        "def f(x, a):\n    del a['b']\n    return x + 1\n"
        "run(f, (floats(2), dict(b=1, c=2)), backend='eager')",
    ),
    "a dict with only some new items": Slip(
        *DICT_EFFECTS,
        "def has_new_items",
        "any(",
        "all(",
        "run(lambda x, a: (x + 1, a.update(c=3)), (floats(2), dict(b=1, c=2)), backend='eager')",
    ),
    "ties of a reversed sort": Slip(
        *LISTS,
        'if name == "sort"',
        "-i if reverse else i,",
        "i,",
        "run(lambda x, a: (x + 1, sorted(a, key=abs, reverse=True)), (floats(2), [1, -1, 2]), "
        "backend='eager')",
    ),
    "a partial's keywords win": Slip(
        *FUNCTIONS,
        "class FunctoolsPartialVariable",
        "{**self.keywords, **kwargs}",
        "{**kwargs, **self.keywords}",
        "import functools\n"
        "run(lambda x: functools.partial(torch.add, alpha=2)(x, x, alpha=3), floats(2), "
        "backend='eager')",
    ),
    "a slice of a range with a step": Slip(
        *LISTS,
        "def apply_slice",
        "self.step() * slice_step",
        "slice_step",
        "run(lambda x: (x + 1, list(range(0, 8, 2)[1:])), floats(2), backend='eager')",
    ),
    "a list's copy shares its items": Slip(
        *LISTS,
        'elif name == "copy"',
        "list(self.items)",
        "self.items",
        "run(lambda x, a: (x + 1, a.copy().pop(), len(a)), (floats(2), [1, 2]), backend='eager')",
    ),
    "a started iterator starts again": Slip(
        *LISTS,
        "class ListIteratorVariable",
        "list(self.items[self.index :])",
        "list(self.items)",
        "run(lambda x, a: (x + next(i := iter(a)), list(i)), (floats(2), [1, 2, 3]), "
        "backend='eager')",
    ),
    "move_to_end()'s second argument": Slip(
        *DICTS,
        'elif name == "move_to_end"',
        "len(args) == 2",
        "len(args) > 2",
        "import collections\n"
        "def f(x):\n"
        "    a = collections.OrderedDict(b=1, c=2)\n"
        "    a.move_to_end('c', False)\n"
        "    return x + 1, list(a)\n"
        "run(f, floats(2), backend='eager')",
    ),
    "the ends of a falling range": Slip(
        *LISTS,
        "def range_count",
        "(stop < x <= start)",
        "(stop <= x < start)",
        "run(lambda x, a: (x + 1, a in range(4, 0, -1)), (floats(2), 4), backend='eager')",
    ),
}

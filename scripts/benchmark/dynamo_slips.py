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
TENSOR_GUARDS = "guards", "_dynamo/variables/tensor.py"
ITERATOR_EFFECTS = "side effects", "_dynamo/variables/iter.py"
LIST_EFFECTS = "side effects", "_dynamo/variables/lists.py"
OUTPUTS = "side effects", "_dynamo/output_graph.py"
RESUMING = "side effects", "_dynamo/resume_execution.py"
POLYFILLS = "variables", "_dynamo/polyfills/__init__.py"
CLASS_GUARDS = "guards", "_dynamo/variables/user_defined.py"
BYTECODE_EFFECTS = "side effects", "_dynamo/symbolic_convert.py"
BUILTINS = "variables", "_dynamo/variables/builtin.py"
TENSORS = "variables", "_dynamo/variables/tensor.py"
BUILTIN_POLYFILLS = "variables", "_dynamo/polyfills/builtins.py"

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
    "a partial with one more keyword": Slip(
        *BUILDER_GUARDS,
        "keywords_source = AttrSource(",
        "keywords_source.make_guard(GuardBuilder.DICT_KEYS_MATCH)",
        "keywords_source.make_guard(GuardBuilder.TYPE_MATCH)",
        "from functools import partial\n"
        "a, b = partial(torch.add, other=1), partial(torch.add, other=1, alpha=3)\n"
        "run(lambda x, a: a(x), (floats(2), a), (floats(2), b), backend='eager')",
    ),
    "an enum member by its type": Slip(
        *BUILDER_GUARDS,
        "torch.DispatchKey, torch._C._functorch.TransformType)",
        "GuardBuilder.ID_MATCH",
        "GuardBuilder.TYPE_MATCH",
        "import enum\n"
        "A = enum.Enum('A', 'b c')\n"
        "f = lambda x, a: x + 1 if a is A.b else x * 2\n"
        "run(f, (floats(2), A.b), (floats(2), A.c), backend='eager')",
    ),
    "a missing key that was an argument": Slip(
        *DICT_GUARDS,
        "self.realize_key_vt(args[0])",
        "self.install_dict_keys_match_guard()",
        "self.install_dict_keys_match_guard",
        "f = lambda x, a, k: x + 1 if k in a else x * 2\n"
        "run(f, (floats(2), dict(b=1), 'c'), (floats(2), dict(c=1), 'c'), backend='eager')",
    ),
    "a tuple's type": Slip(
        *GUARDS,
        "def SEQUENCE_LENGTH",
        "if not isinstance(value, dict):",
        "if not isinstance(value, (dict, tuple)):",
        "f = lambda x, a: x + 1 if isinstance(a, tuple) else x * 2\n"
        "run(f, (floats(2), (floats(2),)), (floats(2), [floats(2)]), backend='eager')",
    ),
    "a range iterator's position": Slip(
        *BUILDER_GUARDS,
        "def wrap_range_iterator",
        "GuardBuilder.RANGE_ITERATOR_MATCH",
        "GuardBuilder.TYPE_MATCH",
        "a, b = iter(range(4)), iter(range(4)); next(b)\n"
        "run(lambda x, a: x + next(a), (floats(2), a), (floats(2), b), backend='eager')",
    ),
    "hasattr() of a tensor": Slip(
        *TENSOR_GUARDS,
        "def call_obj_hasattr",
        "if self.source:",
        "if self.source and ret_val:",
        "b = floats(2); b.k = 1\n"
        "run(lambda x: x + 1 if hasattr(x, 'k') else x * 2, floats(2), b, backend='eager')",
    ),
    "a dict that changes class": Slip(
        *BUILDER_GUARDS,
        "elif istype(value, (dict, collections.defaultdict, collections.OrderedDict)):",
        "self.install_guards(GuardBuilder.TYPE_MATCH)",
        "pass",
        "from collections import OrderedDict\n"
        "f = lambda x, a: x + a['b'] if isinstance(a, OrderedDict) else x * a['b']\n"
        "run(f, (floats(2), dict(b=2)), (floats(2), OrderedDict(b=2)), backend='eager')",
    ),
    "__setattr__ runs again": Slip(
        *EFFECTS,
        "def codegen_update_mutated",
        "and var.needs_slow_setattr()",
        "and var.needs_slow_setattr() and name not in vars(var.value)",
        "class A:\n"
        "    def __setattr__(self, name, value): super().__setattr__(name, value * 2)\n"
        "def f(x, a):\n"
        "    a.k = 3\n"
        "    torch._dynamo.graph_break()\n"
        "    return x + a.k\n"
        "a = A(); a.k = 1; run(f, (floats(2), a), backend='eager')",
    ),
    "new attributes in reverse order": Slip(
        *EFFECTS,
        "def codegen_update_mutated",
        "for name, value in reversed(",
        "for name, value in list(",
        "class A:\n"
        "    def __init__(self, x): self.b, self.c = x + 1, x * 2\n"
        "def f(x):\n"
        "    a = A(x)\n"
        "    torch._dynamo.graph_break()\n"
        "    return torch.cat(list(vars(a).values()))\n"
        "run(f, floats(2), backend='eager')",
    ),
    "a dict subclass keeps a removed key": Slip(
        *EFFECTS,
        "def _manual_dict_setitem",
        "dict_class.clear(dict_to)",
        "pass",
        "class A(dict): pass\n"
        "def f(x, a):\n"
        "    x = x + a.pop('b')\n"
        "    torch._dynamo.graph_break()\n"
        "    return x * len(a)\n"
        "run(f, (floats(2), A(b=1, c=2)), backend='eager')",
    ),
    "a list held twice is built twice": Slip(
        *OUTPUTS,
        "pass1.uses.items()",
        "count > 1",
        "count > 2",
        "def f(x):\n"
        "    a = [x + 1]\n"
        "    b = dict(k=a)\n"
        "    torch._dynamo.graph_break()\n"
        "    a.append(x)\n"
        "    return torch.cat(b['k'])\n"
        "run(f, floats(2), backend='eager')",
    ),
    "autocast's arguments after a break": Slip(
        *RESUMING,
        "def __call__(",
        "for val in self.target_values]",
        "for val in self.target_values[:2]]",
        "def f(x):\n"
        "    with torch.autocast('cpu', enabled=False):\n"
        "        x = x + 1\n"
        "        torch._dynamo.graph_break()\n"
        "        return x @ x\n"
        "run(f, floats(2, 2).cpu(), backend='eager')",
    ),
    "a count() loses its step at a break": Slip(
        *ITERATOR_EFFECTS,
        "class CountIteratorVariable",
        "codegen(self.step)",
        "codegen(ConstantVariable.create(1))",
        "import itertools\n"
        "def f(x):\n"
        "    a = itertools.count(1, 3)\n"
        "    x = x + next(a)\n"
        "    torch._dynamo.graph_break()\n"
        "    return x * next(a) + next(a)\n"
        "run(f, floats(2), backend='eager')",
    ),
    "del of a list's item is no effect": Slip(
        *LIST_EFFECTS,
        'elif name == "__delitem__" and self.is_mutable()',
        "tx.output.side_effects.mutation(self)",
        "tx.output.side_effects.check_allowed_side_effect(self)",
        "def f(x, a):\n    del a[0]\n    return x + 1\n"
        "run(f, (floats(2), [1, 2]), backend='eager')",
    ),
    "appendleft() to a full deque": Slip(
        *LISTS,
        'elif name == "appendleft"',
        "slice(None, maxlen)",
        "slice(-maxlen, None) if maxlen else None",
        "import collections\n"
        "def f(x):\n"
        "    a = collections.deque([x, x + 1], maxlen=2)\n"
        "    a.appendleft(x * 2)\n"
        "    return torch.cat(list(a))\n"
        "run(f, floats(2), backend='eager')",
    ),
    "the right side of | loses": Slip(
        *DICTS,
        'elif name == "__or__"',
        "new_dict_vt.items.update(args[0].items)",
        "new_dict_vt.items.update({**args[0].items, **self.items})",
        "run(lambda x, a: x * (dict(b=1, c=2) | a)['b'], (floats(2), dict(b=3)), backend='eager')",
    ),
    "super() in a diamond": Slip(
        *MISC,
        "def _resolved_getattr_and_source",
        "search_mro = type_to_use.__mro__",
        "search_mro = search_type.__mro__",
        "class A:\n    def g(self, x): return x + 1\n"
        "class B(A):\n    def g(self, x): return super().g(x) * 2\n"
        "class C(A):\n    def g(self, x): return super().g(x) - 5\n"
        "class D(B, C): pass\n"
        "run(lambda x, a: a.g(x), (floats(2), D()), backend='eager')",
    ),
    "a keyword-only argument stays in **kwargs": Slip(
        *FUNCTIONS,
        "for name in spec.kwonly_names",
        "rem_kw.pop(name)",
        "rem_kw[name] if spec.varkw_name else rem_kw.pop(name)",
        "def g(x, *, k=1, **rest): return x * k + sum(rest.values())\n"
        "run(lambda x: g(x, k=2, b=3), floats(2), backend='eager')",
    ),
    "a sequence against its own prefix": Slip(
        *POLYFILLS,
        "def list_cmp",
        "return op(left_len, right_len)",
        "return op(right_len, left_len)",
        "f = lambda x, a: x + 1 if [*a] >= [2, 1] else x * 2\n"
        "run(f, (floats(2), [2, 1, 0]), backend='eager')",
    ),
    "set_grad_enabled() as a decorator": Slip(
        *CONTEXTS,
        "class GradModeVariable",
        "self._call_func(tx, self.initial_values)  # undo eager initialization",
        "pass",
        "def g(x): return x * 2\n"
        "def f(x):\n"
        "    h = torch.set_grad_enabled(False)(g)\n"
        "    return x * 3 + h(x) * x\n"
        "run(f, leaf(2), backend='eager')",
    ),
    "a module's tuple of constants": Slip(
        *BUILDER_GUARDS,
        "is_literal(item) for item in value)",
        "CONSTANT_MATCH",
        "TYPE_MATCH",
        "class A(torch.nn.Module):\n"
        "    def __init__(self, *dims): super().__init__(); self.dims = dims\n"
        "    def forward(self, x): return x.flip(self.dims)\n"
        "run(lambda x, m: m(x), (floats(2, 2), A(0)), (floats(2, 2), A(1)), backend='eager')",
    ),
    "an autocast object by its type": Slip(
        *BUILDER_GUARDS,
        "(value, torch.amp.autocast_mode.autocast)",
        "ID_MATCH",
        "TYPE_MATCH",
        "def f(x):\n"
        "    with modes[0]: return x @ x\n"
        "modes = [torch.autocast('cpu', enabled=False)]\n"
        "run(f, floats(2, 2).cpu(), backend='eager')\n"
        "modes[0] = torch.autocast('cpu')\n"
        "run(f, floats(2, 2).cpu(), backend='eager')",
    ),
    "one list passed twice": Slip(
        *BUILDER_GUARDS,
        "dup_guard = make_dupe_guard(",
        "if dup_guard:",
        "if dup_guard and isinstance(value, torch.Tensor):",
        "def f(x, a, b):\n    a.append(2)\n    return x * len(b)\n"
        "a = [1]; run(f, (floats(2), a, a), (floats(2), [1], [1]), backend='eager')",
    ),
    "the keys that update() takes": Slip(
        *DICT_GUARDS,
        'elif name == "update"',
        "args[0].install_dict_keys_match_guard()",
        "pass",
        "def f(x, a):\n    b = dict(k=1)\n    b.update(a)\n    return x * b['k']\n"
        "run(f, (floats(2), dict(c=2)), (floats(2), dict(c=2, k=3)), backend='eager')",
    ),
    "a namedtuple of another class": Slip(
        *BUILDER_GUARDS,
        "if is_namedtuple(value):",
        "self.install_guards(GuardBuilder.SEQUENCE_LENGTH)",
        "pass",
        "from collections import namedtuple\n"
        "a, b = namedtuple('A', 'b c')(1, 2), namedtuple('B', 'c b')(2, 1)\n"
        "run(lambda x, a: x * a[0], (floats(2), a), (floats(2), b), backend='eager')",
    ),
    "len() of a dict": Slip(
        *DICT_GUARDS,
        'elif name == "__len__"',
        "self.install_dict_keys_match_guard()",
        "pass",
        "f = lambda x, a: x / len(a)\n"
        "run(f, (floats(2), dict(b=1)), (floats(2), dict(b=1, c=2)), backend='eager')",
    ),
    "a class that gains an attribute": Slip(
        *CLASS_GUARDS,
        "def call_obj_hasattr",
        "install_guard(",
        "hasattr(self.value, name) and install_guard(",
        "class A: pass\n"
        "f = lambda x: x + 1 if hasattr(A, 'k') else x * 2\n"
        "run(f, floats(2), backend='eager'); A.k = 1; run(f, floats(2), backend='eager')",
    ),
    "setdefault() is no effect": Slip(
        *DICT_EFFECTS,
        'elif name == "setdefault"',
        ".mutation(self)",
        ".check_allowed_side_effect(self)",
        "def f(x, a):\n"
        "    x = x * a.setdefault('k', 2)\n"
        "    torch._dynamo.graph_break()\n"
        "    return x * len(a)\n"
        "run(f, (floats(2), dict(b=1)), backend='eager')",
    ),
    "a deque loses its bound at a break": Slip(
        *LIST_EFFECTS,
        "class DequeVariable",
        "codegen(self.maxlen)",
        "codegen(ConstantVariable.create(None))",
        # The append is not traced: unedited torch 2.10.0 also loses the bound if a resumed frame
        # appends to the deque.
        "import collections\n"
        "push = torch.compiler.disable(lambda a, x: a.append(x))\n"
        "def f(x):\n"
        "    a = collections.deque([x, x + 1], maxlen=2)\n"
        "    push(a, x * 2)\n"
        "    return a[0] + 1\n"
        "run(f, floats(2), backend='eager')",
    ),
    "a global of another module": Slip(
        *BYTECODE_EFFECTS,
        "Storing Tensor hook handle in globals (inline",
        "self.output.side_effects.store_attr(fglobals_vt, name, value)",
        "self.push(value); super().STORE_GLOBAL(inst)",
        "import sys, types\n"
        "m = sys.modules['other'] = types.ModuleType('other')\n"
        "exec('n = 1\\ndef put(k):\\n    global n\\n    n = k', vars(m))\n"
        "def f(x, k):\n"
        "    m.put(k)\n"
        "    torch._dynamo.graph_break()\n"
        "    return x * m.n\n"
        "run(f, (floats(2), 3), backend='eager')",
    ),
    "a subclass's items are no change": Slip(
        *EFFECTS,
        "def is_modified",
        "mutations or item.",
        "mutations or self.has_pending_mutation(item) and item.",
        "class A(dict): pass\n"
        "def f(x, a):\n"
        "    a['k'] = 3\n"
        "    torch._dynamo.graph_break()\n"
        "    return x * a['k']\n"
        "run(f, (floats(2), A(k=1)), backend='eager')",
    ),
    "a removed hook still runs": Slip(
        *EFFECTS,
        "def remove_hook",
        "del self.tensor_hooks[idx]",
        "self.tensor_hooks.get(idx)",
        "def f(x):\n"
        "    h = x.register_hook(lambda g: g * 2)\n"
        "    h.remove()\n"
        "    return x * 3\n"
        "run(f, leaf(2), backend='eager')",
    ),
    "blocks end outside in at a break": Slip(
        *OUTPUTS,
        "def compile_subgraph",
        "reversed(cur_tx.block_stack)",
        "cur_tx.block_stack",
        "def f(x):\n"
        "    torch.set_grad_enabled(True)\n"
        "    with torch.no_grad():\n"
        "        with torch.enable_grad():\n"
        "            y = x * 2\n"
        "            torch._dynamo.graph_break()\n"
        "    return x * y, torch.is_grad_enabled()\n"
        "run(f, floats(2), backend='eager')",
    ),
    "a defaultdict forgets its default": Slip(
        *DICTS,
        "default_var = self.default_factory",
        "[args[0], default_var]",
        "[args[0], self.default_factory.call_function(tx, [], {})]",
        "import collections\n"
        "def f(x):\n"
        "    a = collections.defaultdict(list)\n"
        "    for k in range(3): a[k % 2].append(x + k)\n"
        "    return sum(a[0])\n"
        "run(f, floats(2), backend='eager')",
    ),
    "except misses a subclass": Slip(
        *BYTECODE,
        "def check_if_exc_matches",
        "and issubclass(",
        "and operator.is_(",
        "def f(x, a):\n"
        "    try: return x + a['k']\n"
        "    except LookupError: return x * 2\n"
        "    except KeyError: return x * 3\n"
        "run(f, (floats(2), dict(b=1)), backend='eager')",
    ),
    "an f-string's !r": Slip(
        *BYTECODE,
        "def _format_value",
        "flags & 0x03",
        "flags & 0x01",
        "run(lambda x, a: (x + 1, f'{a!r}'), (floats(2), 'b'), backend='eager')",
    ),
    "max() of three": Slip(
        *BUILTINS,
        "def _call_min_max(",
        "len(args) == 2",
        "len(args) >= 2",
        "run(lambda x: x * max(x.shape[0], x.shape[1], x.shape[2]), floats(2, 3, 4), "
        "dynamic=True, backend='eager')",
    ),
    "addcdiv_() without its value": Slip(
        *TENSORS,
        "def method_addcdiv_",
        "result = variables.TorchInGraphFunctionVariable(torch.mul)",
        "scaled = variables.TorchInGraphFunctionVariable(torch.mul)",
        "run(lambda x, y: x.addcdiv_(y, y - 1, value=-0.5), (floats(2), floats(2)), "
        "backend='eager')",
    ),
    "dict() of pairs and keywords": Slip(
        *POLYFILLS,
        "def mutable_mapping_update",
        "if kwargs:",
        "if kwargs and not data:",
        "run(lambda x, a: x * dict(a, k=3)['k'], (floats(2), dict(k=1)), backend='eager')",
    ),
    "sum() adds its start last": Slip(
        *BUILTIN_POLYFILLS,
        "def sum(",
        "iterable, start)",
        "[*iterable, start])",
        "run(lambda x: torch.cat(sum([[x + 1], [x * 2]], [x])), floats(2), backend='eager')",
    ),
}

"""Slips in Dynamo's guards, side effects and variables, written without sight of the generator."""

from __future__ import annotations

from .dynamo_slips import (
    BUILDER_GUARDS,
    CONTEXTS,
    DICT_GUARDS,
    DICTS,
    EFFECTS,
    FUNCTIONS,
    LISTS,
    MISC,
)
from .hand_slips import GUARDS, Slip

TENSOR_GUARDS = "guards", "_dynamo/variables/tensor.py"
ITERATOR_EFFECTS = "side effects", "_dynamo/variables/iter.py"
LIST_EFFECTS = "side effects", "_dynamo/variables/lists.py"
OUTPUTS = "side effects", "_dynamo/output_graph.py"
RESUMING = "side effects", "_dynamo/resume_execution.py"
POLYFILLS = "variables", "_dynamo/polyfills/__init__.py"

HELD_OUT_DYNAMO_SLIPS = {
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
}

"""Slips in Dynamo's guards, side effects and variables, written without sight of the generator."""

from __future__ import annotations

from .hand_slips import Slip

GUARDS = "guards", "_dynamo/guards.py"
BUILDER_GUARDS = "guards", "_dynamo/variables/builder.py"
BYTECODE_GUARDS = "guards", "_dynamo/symbolic_convert.py"
OBJECT_GUARDS = "guards", "_dynamo/variables/user_defined.py"
TORCH_GUARDS = "guards", "_dynamo/variables/torch.py"
DICT_GUARDS = "guards", "_dynamo/variables/dicts.py"
EFFECTS = "side effects", "_dynamo/side_effects.py"
LIST_EFFECTS = "side effects", "_dynamo/variables/lists.py"
DICT_EFFECTS = "side effects", "_dynamo/variables/dicts.py"
FUNCTION_EFFECTS = "side effects", "_dynamo/variables/functions.py"
MISC_EFFECTS = "side effects", "_dynamo/variables/misc.py"
OBJECT_EFFECTS = "side effects", "_dynamo/variables/user_defined.py"
OBJECTS = "variables", "_dynamo/variables/user_defined.py"
CONSTANTS = "variables", "_dynamo/variables/constant.py"
ITERATORS = "variables", "_dynamo/variables/iter.py"
BUILTINS = "variables", "_dynamo/variables/builtin.py"
POLYFILLS = "variables", "_dynamo/polyfills/__init__.py"
TENSORS = "variables", "_dynamo/variables/tensor.py"

HELD_OUT_DYNAMO_SLIPS = {
    "infinity guarded as a NaN": Slip(
        *GUARDS,
        "def EQUALS_MATCH",
        "and math.isnan(val)",
        "and not math.isfinite(val)",
        "run(lambda x, k: x.masked_fill(x < -2.7, k), (floats(2), float('-inf')), backend='eager')",
    ),
    "a module's integer by its type": Slip(
        *BUILDER_GUARDS,
        "def wrap_literal",
        "GuardBuilder.EQUALS_MATCH, recompile_hint=recompile_hint",
        "GuardBuilder.TYPE_MATCH",
        "a, b = torch.nn.Softmax(0), torch.nn.Softmax(1)\n"
        "run(lambda x, m: m(x), (floats(2, 2), a), (floats(2, 2), b), backend='eager')",
    ),
    "a branch on an empty dict": Slip(
        *BYTECODE_GUARDS,
        "def generic_jump",
        "if isinstance(value, ConstDictVariable) and value.source:",
        "if isinstance(value, ConstDictVariable) and value.source and value.items:",
        "f = lambda x, a: x + 1 if a else x * 2\n"
        "run(f, (floats(2), {}), (floats(2), dict(b=1)), backend='eager')",
    ),
    "a subclass that gains an override": Slip(
        *OBJECT_GUARDS,
        "def get_source_by_walking_mro",
        "range(1, idx)",
        "range(1, idx - 1)",
        "class A:\n    @property\n    def k(self): return 2\n"
        "class B(A): pass\n"
        "class C(B): pass\n"
        "f = lambda x, a: x * a.k\n"
        "run(f, (floats(2), C()), backend='eager')\n"
        "B.k = property(lambda self: 3)\n"
        "run(f, (floats(2), C()), backend='eager')",
    ),
    "a torch function by its type": Slip(
        *TORCH_GUARDS,
        "def create_with_source",
        "GuardBuilder.BUILTIN_MATCH",
        "GuardBuilder.TYPE_MATCH",
        "run(lambda x, g: g(x), (floats(2), torch.sin), (floats(2), torch.cos), backend='eager')",
    ),
    "a tuple iterator's length": Slip(
        *BUILDER_GUARDS,
        "def wrap_tuple_iterator",
        "GuardBuilder.TUPLE_ITERATOR_LEN",
        "GuardBuilder.TYPE_MATCH",
        "def f(x, a):\n"
        "    for k in a: x = x * k\n"
        "    return x\n"
        "run(f, (floats(2), iter((2, 3))), (floats(2), iter((2, 3, 4))), backend='eager')",
    ),
    "the order of items()": Slip(
        *DICT_GUARDS,
        'elif name == "items"',
        "tx.output.guard_on_key_order.add(self.source)",
        "pass",
        "f = lambda x, a: torch.cat([x * v for k, v in a.items()])\n"
        "run(f, (floats(2), dict(b=1, c=2)), (floats(2), dict(c=2, b=1)), backend='eager')",
    ),
    "a closure reads the value from before a write": Slip(
        *EFFECTS,
        "def load_cell",
        "if self.has_pending_mutation_of_attr(",
        "if not cellvar.pre_existing_contents and self.has_pending_mutation_of_attr(",
        "def make(n):\n"
        "    def f(x, k):\n"
        "        nonlocal n\n"
        "        n = k\n"
        "        return x * n\n"
        "    return f\n"
        "g = make(1)\n"
        "run(lambda x, k: g(x, k), (floats(2), 3), backend='eager')",
    ),
    "insert() is no effect": Slip(
        *LIST_EFFECTS,
        'elif name == "insert" and self.is_mutable()',
        "tx.output.side_effects.mutation(self)",
        "pass",
        "def f(x, a):\n    a.insert(0, x + 1)\n    return x * 2\n"
        "run(f, (floats(2), [floats(2)]), backend='eager')",
    ),
    "a cleared dict keeps its old keys": Slip(
        *DICT_EFFECTS,
        'elif name == "clear"',
        "self.should_reconstruct_all = True",
        "pass",
        "def f(x, a):\n    a.clear()\n    a['k'] = x + 1\n    return x * 2\n"
        "run(f, (floats(2), dict(b=1)), backend='eager')",
    ),
    "an inner function loses its defaults at a break": Slip(
        *FUNCTION_EFFECTS,
        '"_create_nested_fn"',
        "if self.kwdefaults:",
        "if self.defaults and self.kwdefaults:",
        "def f(x):\n"
        "    def g(y, *, k=2): return y * k\n"
        "    x = x + 1\n"
        "    torch._dynamo.graph_break()\n"
        "    return g(x)\n"
        "run(f, floats(2), backend='eager')",
    ),
    "a draw leaves its generator where it was": Slip(
        *MISC_EFFECTS,
        "elif name in self._supported_fn_names:",
        "tx.output.side_effects.mutation(self)",
        "pass",
        "import random\n"
        "draw = torch.compiler.disable(lambda a: a.random())\n"
        "def f(x, a):\n"
        "    x = x + a.randint(1, 9)\n"
        "    return x * draw(a)\n"
        "run(f, (floats(2), random.Random(1)), backend='eager')",
    ),
    "a descriptor's setter is put off": Slip(
        *OBJECT_EFFECTS,
        "tmp = self.try_get_descritor_and_setter_py_func(",
        "if tmp:",
        "if tmp and not self.source:",
        "class D:\n"
        "    def __get__(self, a, kind): return a.held\n"
        "    def __set__(self, a, value): a.held = value * 2\n"
        "class A:\n    k = D()\n"
        "def f(x, a):\n    a.k = 3\n    return x * a.held\n"
        "a = A(); a.k = 1; run(f, (floats(2), a), backend='eager')",
    ),
    "an OrderedDict subclass written as a plain dict": Slip(
        *EFFECTS,
        "mro_index = type(var.value).__mro__.index(",
        "collections.OrderedDict",
        "dict",
        "from collections import OrderedDict\n"
        "class A(OrderedDict): pass\n"
        "keys = torch.compiler.disable(lambda a: ''.join(a))\n"
        "def f(x, a):\n    a['c'] = 2\n    return x * len(keys(a))\n"
        "run(f, (floats(2), A(b=1)), backend='eager')",
    ),
    "a namedtuple's default beats its keyword": Slip(
        *OBJECTS,
        "field_defaults = self.value._field_defaults",
        "if field_name in kwargs:",
        "if field_name in kwargs and field_name not in field_defaults:",
        "from collections import namedtuple\n"
        "A = namedtuple('A', 'b c', defaults=[1])\n"
        "def f(x):\n    a = A(x, c=3)\n    return a.b * a.c\n"
        "run(f, floats(2), backend='eager')",
    ),
    "a string method without its keywords": Slip(
        *CONSTANTS,
        "if isinstance(self.value, str) and name in str.__dict__",
        "method(*const_args, **const_kwargs)",
        "method(*const_args)",
        "f = lambda x, a: x * len(a.split('.', maxsplit=1))\n"
        "run(f, (floats(2), 'b.c.d'), backend='eager')",
    ),
    "filter() yields its test's result": Slip(
        *ITERATORS,
        "if pred_res.as_python_constant():",
        "return item",
        "return res",
        "f = lambda x, a: x * sum(filter(lambda k: k > 1, a))\n"
        "run(f, (floats(2), [1, 2, 3]), backend='eager')",
    ),
    "getattr() with a default after a write": Slip(
        *BUILTINS,
        "def call_getattr",
        "if tx.output.side_effects.has_pending_mutation_of_attr(obj, name):",
        "if default is not None and tx.output.side_effects.has_pending_mutation(obj):",
        "class A: pass\n"
        "def f(x, a):\n    a.b = 2\n    return x * getattr(a, 'k', 3)\n"
        "run(f, (floats(2), A()), backend='eager')",
    ),
    "one OrderedDict makes == mind the order": Slip(
        *POLYFILLS,
        "def dict___eq__",
        "if all(isinstance(a, OrderedDict)",
        "if any(isinstance(a, OrderedDict)",
        "from collections import OrderedDict\n"
        "f = lambda x, a: x + 1 if a == dict(c=2, b=1) else x * 2\n"
        "run(f, (floats(2), OrderedDict(b=1, c=2)), backend='eager')",
    ),
    "add_() scales the wrong side": Slip(
        *TENSORS,
        "def method_add_",
        "[other, alpha]",
        "[self, alpha]",
        "run(lambda x, y: x.add_(y, alpha=2), (floats(2), floats(2) + 1), backend='eager')",
    ),
}

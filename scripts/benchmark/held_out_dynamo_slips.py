"""Slips in Dynamo's guards, side effects and variables, written without sight of the generator."""

from __future__ import annotations

from .dynamo_slips import BUILDER_GUARDS, BYTECODE, DICT_EFFECTS, DICT_GUARDS, DICTS, EFFECTS
from .hand_slips import Slip

CLASS_GUARDS = "guards", "_dynamo/variables/user_defined.py"
LIST_EFFECTS = "side effects", "_dynamo/variables/lists.py"
BYTECODE_EFFECTS = "side effects", "_dynamo/symbolic_convert.py"
OUTPUTS = "side effects", "_dynamo/output_graph.py"
BUILTINS = "variables", "_dynamo/variables/builtin.py"
TENSORS = "variables", "_dynamo/variables/tensor.py"
POLYFILLS = "variables", "_dynamo/polyfills/__init__.py"
BUILTIN_POLYFILLS = "variables", "_dynamo/polyfills/builtins.py"

HELD_OUT_DYNAMO_SLIPS = {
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

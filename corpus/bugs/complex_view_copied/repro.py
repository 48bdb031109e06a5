# view_as_complex() of a permuted temporary is a copy
import torch


def program(x):  # x: bfloat16[2, 2, 2] with strides (2, 4, 1)
    t0 = x.to(torch.float32)
    return t0, torch.view_as_complex(t0)


def run(function):
    base = torch.arange(1.0, 9.0, dtype=torch.bfloat16)
    x = base.as_strided((2, 2, 2), (2, 4, 1), 0)
    out = function(x)
    return torch._C._is_alias_of(out[1], out[0])


torch.set_num_threads(1)
expected = run(program)
actual = run(torch.compile(program))
assert actual == expected, (actual, expected)

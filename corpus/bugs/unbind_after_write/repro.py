# A piece of unbind() or split() that requires grad no longer aliases the written input
import torch


def program(x, y, z):  # x: int64[2]; y: float32[2] with grad; z: float32[2]
    z.put_(x, y, accumulate=True)
    return z.unbind(0)[1]


def run(function):
    x = torch.tensor([0, 0], dtype=torch.int64)
    y = torch.tensor([11.0, 12.0], dtype=torch.float32).requires_grad_()
    z = torch.tensor([21.0, 22.0], dtype=torch.float32)
    out = function(x, y, z)
    out.sum().backward()
    return torch._C._is_alias_of(out, z)


expected = run(program)
actual = run(torch.compile(program, backend="aot_eager"))
assert actual == expected, (actual, expected)

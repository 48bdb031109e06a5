# With dynamic shapes, a Triton kernel's write to inputs that share a storage is lost
import torch
import triton
import triton.language as tl


@triton.jit
def add_kernel(x, y, count, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(x + at, tl.load(x + at, at < count) + tl.load(y + at, at < count), at < count)


def add_in_triton(x, y):
    add_kernel[((x.numel() + 63) // 64,)](x, y, x.numel(), BLOCK=64)


def program(x, y):
    add_in_triton(x, x)
    return y


def run(function):
    base = torch.arange(1.0, 11.0, device="cuda")
    x = base.as_strided((2,), (1,), 8)
    y = base.as_strided((2,), (0,), 5)
    function(x, y)
    base = torch.arange(11.0, 25.0, device="cuda")
    x = base.as_strided((2,), (1,), 12)
    y = base.as_strided((2,), (0,), 13)
    function(x, y)
    return base


expected = run(program)
actual = run(torch.compile(program, dynamic=True))
torch.testing.assert_close(actual, expected)

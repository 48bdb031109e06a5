# The size of a tensor's storage keeps the first call's value
import torch


def f(x):
    return x + x.untyped_storage().size()


x, compiled = torch.ones(5)[:4], torch.compile(f, backend="eager")
compiled(torch.ones(4))
torch.testing.assert_close(compiled(x), f(x))

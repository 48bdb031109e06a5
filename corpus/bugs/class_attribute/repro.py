# hasattr() of a new instance misses an attribute that its class has gained
import torch


class Plugin:
    pass


def f(x):
    return x + hasattr(Plugin(), "shift")


x, compiled = torch.ones(2), torch.compile(f, backend="eager")
compiled(x)
Plugin.shift = 1
torch.testing.assert_close(compiled(x), f(x))

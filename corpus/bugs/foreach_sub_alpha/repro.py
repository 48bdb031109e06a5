# _foreach_sub() ignores alpha
import torch


def program(xs, ys):
    return torch._foreach_sub(xs, ys, alpha=2)


xs, ys = [torch.ones(2), torch.ones(3)], [torch.ones(2), torch.ones(3)]
torch.testing.assert_close(torch.compile(program)(xs, ys), program(xs, ys))

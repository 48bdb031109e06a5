# vector_norm() over a dim of one refuses an input that is empty in another dim
import torch


def f(x):
    return torch.linalg.vector_norm(x, ord=-torch.inf, dim=-1)


x = torch.zeros(0, 1)
torch.testing.assert_close(torch.compile(f, backend="eager")(x), f(x))

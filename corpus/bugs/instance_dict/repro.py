# Whether a name is in an object's __dict__ keeps the first call's answer
import torch


class Box:
    pass


def f(x, box):
    return x + ("spare" in box.__dict__)


x, box, compiled = torch.ones(2), Box(), torch.compile(f, backend="eager")
compiled(x, box)
box.spare = 7
torch.testing.assert_close(compiled(x, box), f(x, box))

# del of an attribute that the first call lacked does nothing
import torch


class Box:
    pass


def program(x, box):
    try:
        del box.spare
    except AttributeError:
        x = x * 2
    return x + 1


compiled = torch.compile(program, backend="eager")
compiled(torch.ones(2), Box())
box = Box()
box.spare = 7
compiled(torch.ones(2), box)
assert not hasattr(box, "spare")

# A random.Random argument keeps the state that the first call's had
import random

import torch


def f(x, dice):
    dice.setstate(dice.getstate())
    return x + dice.randint(0, 99)


x, compiled = torch.ones(2), torch.compile(f, backend="eager")
compiled(x, random.Random(5))
torch.testing.assert_close(compiled(x, random.Random(1)), f(x, random.Random(1)))

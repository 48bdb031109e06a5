# get() of a global dict raises KeyError once the key has gone
import torch

settings = {"scale": 2, "shift": 1}


def f(x):
    return x + 1, settings.get("shift", 0)


compiled = torch.compile(f, backend="eager")
compiled(torch.ones(2))
del settings["shift"]
compiled(torch.ones(2))

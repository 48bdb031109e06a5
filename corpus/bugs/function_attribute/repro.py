# hasattr() of a function keeps the first call's result
import torch


def activation(x):
    return x


def program(x, function):
    return x + hasattr(function, "shift")


compiled = torch.compile(program, backend="eager")
compiled(torch.ones(1), activation)
activation.shift = 1
torch.testing.assert_close(compiled(torch.ones(1), activation), program(torch.ones(1), activation))

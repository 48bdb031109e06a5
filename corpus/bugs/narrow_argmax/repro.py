# argmax() of small integers keeps its index in their dtype
import torch


def program(x):
    return x.argmax(0)


x = torch.zeros(38551, dtype=torch.int16, device="cuda")
x[-1] = 1
torch.testing.assert_close(torch.compile(program)(x), program(x))

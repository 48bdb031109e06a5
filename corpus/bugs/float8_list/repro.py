# A mask is promoted together with float8, as for a list of constants or a write to a slice
import torch

DEVICE = "cpu"


def program():
    return torch.tensor([2, 5, 3, 7], dtype=torch.float8_e4m3fn, device=DEVICE)


def run(function):
    function()


torch.set_num_threads(1)
run(program)
run(torch.compile(program))

# Vectorised C++ cannot convert a bitcast to bool
import torch

DEVICE = "cpu"


def program(x):  # x: uint8[2, 2]
    t0 = x - x
    t1 = t0.unsqueeze(1)
    t2 = (t0 * 127).view(torch.bool)
    t3 = torch.arange(0, 2, 1, dtype=torch.float64, device=DEVICE)
    return t1, t2, t3, t2 * 1


def run(function):
    x = torch.arange(1, 5, dtype=torch.uint8).view(2, 2)
    function(x)


torch.set_num_threads(1)
run(program)
run(torch.compile(program))

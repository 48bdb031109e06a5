# A sum with dtype=bool does not build
import torch


def program(x):  # x: int64[2]
    return x.sum(0, dtype=torch.bool)


def run(function):
    x = torch.tensor([1, 2], dtype=torch.int64)
    function(x)


torch.set_num_threads(1)
run(program)
run(torch.compile(program))

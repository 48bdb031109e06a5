# pad() of an embedding does not compile
import torch


def program(x, y):  # x: float32[6, 2]; y: int32[1]
    return torch.nn.functional.pad(torch.nn.functional.embedding(y, x), (2, 1, 1, 1), value=2)


def run(function):
    x = torch.arange(1.0, 13.0, device="cuda").view(6, 2)
    y = torch.tensor([4], dtype=torch.int32, device="cuda")
    function(x, y)


run(program)
run(torch.compile(program))

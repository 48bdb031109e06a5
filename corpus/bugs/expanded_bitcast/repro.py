# After a write through expand(), a returned bitcast is applied twice
import torch


def program(x):  # x: int32[2, 2, 2]
    t0 = x.expand((1, -1, -1, -1))
    t0.add_(1)
    return t0.view(torch.float16)


def run(function):
    x = torch.arange(1, 9, dtype=torch.int32).view(2, 2, 2)
    function(x)


run(program)
run(torch.compile(program, backend="aot_eager"))

# polygamma_() does not compile
import torch


def program(x):  # x: float32[2]
    torch.ops.aten.polygamma_.default(x, 4)


def run(function):
    x = torch.tensor([1.0, 2.0], dtype=torch.float32)
    function(x)


run(program)
run(torch.compile(program, backend="aot_eager"))

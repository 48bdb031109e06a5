# view_as_complex of a strided input fails in Triton's code generation
import torch


def program(x):  # x: float32[2, 2] with strides (8, 1)
    return torch.view_as_complex(x)


def run(function):
    base = torch.arange(1.0, 11.0, device="cuda")
    x = base.as_strided((2, 2), (8, 1), 0)
    function(x)


run(program)
run(torch.compile(program))

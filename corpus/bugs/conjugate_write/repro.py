# After a write through conj(), the input stays conjugated
import torch


def program(x):  # x: complex64[1]
    x.conj().add_(1)
    return torch.view_as_real(x)


def run(function):
    x = torch.tensor([complex(1.0, 2.0)], dtype=torch.complex64)
    function(x)


run(program)
run(torch.compile(program, backend="aot_eager"))

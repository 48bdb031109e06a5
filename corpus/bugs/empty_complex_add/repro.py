# Adding empty complex tensors does not compile
import torch


def program(x, y):  # x: complex64[0, 0]; y: complex64[0, 0]
    return x + y


def run(function):
    x = torch.zeros((0, 0), dtype=torch.complex64)
    y = torch.zeros((0, 0), dtype=torch.complex64)
    function(x, y)


run(program)
run(torch.compile(program, backend="aot_eager_decomp_partition"))

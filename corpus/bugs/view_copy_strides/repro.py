# view_copy() with a dtype keeps the strides of a transposed input
import torch


def program(x):  # x: int64[2, 2] with strides (1, 2)
    return torch.view_copy(x, torch.complex64).view(torch.complex128)


def run(function):
    base = torch.arange(1, 5)
    x = base.as_strided((2, 2), (1, 2), 0)
    function(x)


run(program)
run(torch.compile(program, backend="aot_eager_decomp_partition"))

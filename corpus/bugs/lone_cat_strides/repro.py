# cat() of one tensor that is not empty keeps its strides
import torch


def program(x):  # x: float32[2, 1] with strides (1, 30)
    return torch.cat(x.split([1, 0], 1), 1).view(torch.int8)


def run(function):
    base = torch.tensor([1.0, 2.0], dtype=torch.float32)
    x = base.as_strided((2, 1), (1, 30), 0)
    function(x)


run(program)
run(torch.compile(program, backend="aot_eager_decomp_partition"))

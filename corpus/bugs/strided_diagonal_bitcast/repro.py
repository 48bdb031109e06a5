# as_strided() of a bitcast of a diagonal does not compile
import torch


def program(x):  # x: float32[2, 2, 2]
    return torch.as_strided_copy(torch.view_copy(x.diagonal(-1, 1, 0), torch.int32), (1,), (3,))


def run(function):
    x = torch.arange(1.0, 9.0).view(2, 2, 2)
    function(x)


torch.set_num_threads(1)
run(program)
run(torch.compile(program))

# fill_diagonal_() applies the strides of an input with gaps to a dense copy
import torch


def program(x):  # x: float32[2, 2] with strides (5, 2) at offset 1
    x.add_(1)
    x.fill_diagonal_(2)


def run(function):
    base = torch.arange(1.0, 10.0)
    x = base.as_strided((2, 2), (5, 2), 1)
    function(x)


torch.set_num_threads(1)
run(program)
run(torch.compile(program))

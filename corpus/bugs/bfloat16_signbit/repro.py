# signbit() of bfloat16 makes g++ 12 fail
import torch


def program(x):  # x: bfloat16[4]
    return x.signbit()


def run(function):
    x = torch.arange(1.0, 5.0, dtype=torch.bfloat16)
    function(x)


torch.set_num_threads(1)
run(program)
run(torch.compile(program))

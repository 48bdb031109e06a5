# _scaled_mm with a row-major right operand runs in eager only
import torch


def program(
    x0, x1, x2, x3
):  # x0: float8_e4m3fn[2, 2]; x1: float32[1]; x2: float32[1]; x3: float8_e4m3fn[2, 2]
    return torch._scaled_mm(x3, x0, x1, x2, out_dtype=torch.float32)


def run(function):
    x0 = torch.tensor([[1.0, 2.0], [3.0, 4.0]], dtype=torch.float8_e4m3fn)
    x1 = torch.tensor([1.0], dtype=torch.float32)
    x2 = torch.tensor([2.0], dtype=torch.float32)
    x3 = torch.tensor([[32.0, 32.0], [32.0, 32.0]], dtype=torch.float8_e4m3fn)
    function(x0, x1, x2, x3)


torch.set_num_threads(1)
run(program)
run(torch.compile(program))

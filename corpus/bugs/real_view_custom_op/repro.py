# A custom op's real view of a complex input is rebuilt in the complex dtype
import torch


@torch.library.custom_op("viewfuzz::bump_both", mutates_args=["x", "y"])
def bump_both(x: torch.Tensor, y: torch.Tensor) -> None:
    x.add_(1)
    y.mul_(2)


def program(x):  # x: complex64[2]
    t0 = torch.view_as_real(x)
    bump_both(t0, t0)


def run(function):
    x = torch.tensor([complex(1.0, 2.0), complex(3.0, 4.0)], dtype=torch.complex64)
    function(x)


torch.set_num_threads(1)
run(program)
run(torch.compile(program))

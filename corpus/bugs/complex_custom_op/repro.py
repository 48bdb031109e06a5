# A custom op that gets one complex view twice sees a partial overlap
import torch


@torch.library.custom_op("viewfuzz::add_into", mutates_args=["x"])
def add_into(x: torch.Tensor, y: torch.Tensor) -> None:
    x.add_(y)


def program(x):  # x: float32[2]
    t0 = torch.view_as_complex(x)
    add_into(t0, t0)


def run(function):
    x = torch.tensor([1.0, 2.0], dtype=torch.float32)
    function(x)


torch.set_num_threads(1)
run(program)
run(torch.compile(program))

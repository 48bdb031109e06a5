# A custom op that writes to a view_copy overwrites the input
import torch


@torch.library.custom_op("viewfuzz::bump_both", mutates_args=["x", "y"])
def bump_both(x: torch.Tensor, y: torch.Tensor) -> None:
    x.add_(1)
    y.mul_(2)


def program(x, y):  # x: float32[2]; y: float32[2]
    bump_both(torch.view_copy(x, torch.int8), y)


def run(function):
    x = torch.tensor([1.0, 2.0], dtype=torch.float32)
    y = torch.tensor([11.0, 12.0], dtype=torch.float32)
    function(x, y)
    return x


torch.set_num_threads(1)
expected = run(program)
actual = run(torch.compile(program))
torch.testing.assert_close(actual, expected)

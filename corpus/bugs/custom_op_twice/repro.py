# A custom op that writes to one tensor through two arguments loses a write
import torch


@torch.library.custom_op("viewfuzz::bump_both", mutates_args=["x", "y"])
def bump_both(x: torch.Tensor, y: torch.Tensor) -> None:
    x.add_(1)
    y.mul_(2)


def program(x):  # x: float32[2]
    x.add_(1)
    bump_both(x, x)


def run(function):
    x = torch.tensor([1.0, 2.0], dtype=torch.float32)
    function(x)
    return x


torch.set_num_threads(1)
expected = run(program)
actual = run(torch.compile(program))
torch.testing.assert_close(actual, expected)

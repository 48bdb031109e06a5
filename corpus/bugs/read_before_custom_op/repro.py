# A read is moved behind a custom op that writes to its tensor
import torch


@torch.library.custom_op("viewfuzz::bump_both", mutates_args=["x", "y"])
def bump_both(x: torch.Tensor, y: torch.Tensor) -> None:
    x.add_(1)
    y.mul_(2)


def program(x, y):  # x: float32[]; y: float32[2]
    t0 = x + 1
    bump_both(y, x)
    return t0


def run(function):
    x = torch.tensor(1.0, dtype=torch.float32)
    y = torch.tensor([11.0, 12.0], dtype=torch.float32)
    return function(x, y)


torch.set_num_threads(1)
expected = run(program)
actual = run(torch.compile(program))
torch.testing.assert_close(actual, expected)

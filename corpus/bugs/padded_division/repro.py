# Padding an integer quotient divides by the zeros of masked lanes
import torch


def program(x, y):
    return torch.nn.functional.pad(x.div(y, rounding_mode="trunc"), (2, 1), value=2)


x, y = torch.arange(10, 42, dtype=torch.int32), torch.arange(1, 33, dtype=torch.int32)
torch.set_num_threads(1)
expected = program(x, y)
actual = torch.compile(program)(x, y)  # dies with SIGFPE
torch.testing.assert_close(actual, expected)

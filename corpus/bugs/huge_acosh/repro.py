# The vectorised acosh() of a huge number is infinite
import torch


def program(x):  # x: float64[4]
    return x.acosh()


def run(function):
    x = (
        torch.frombuffer(
            bytearray.fromhex("000000000000f87f0000000000000080000000000000e0bfffffffffffffef7f"),
            dtype=torch.float64,
        )
        .view((4,))
        .clone()
    )
    return function(x)


torch.set_num_threads(1)
expected = run(program)
actual = run(torch.compile(program))
torch.testing.assert_close(actual, expected, equal_nan=True)

# A sum of a complex input does not see an earlier write to it
import torch


def program(x, y, z):  # x: complex128[6]; y: complex128[]; z: float32[4, 2]
    z.add_(1)
    x[4] = y
    return x.sum(0)


def run(function):
    x = torch.tensor(
        [
            complex(1.0, 2.0),
            complex(3.0, 4.0),
            complex(5.0, 6.0),
            complex(7.0, 8.0),
            complex(9.0, 10.0),
            complex(11.0, 12.0),
        ],
        dtype=torch.complex128,
        device="cuda",
    )
    y = torch.tensor(complex(11.0, 12.0), dtype=torch.complex128, device="cuda")
    z = torch.arange(21.0, 29.0, device="cuda").view(4, 2)
    return function(x, y, z)


expected = run(program)
actual = run(torch.compile(program))
torch.testing.assert_close(actual, expected)

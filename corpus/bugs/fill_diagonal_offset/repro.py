# fill_diagonal_() keeps the first call's storage offset
import torch


def program(x):  # x: complex64[2, 4] at offset 1
    x.fill_diagonal_(2)


def run(function):
    base = torch.tensor(
        [
            complex(1.0, 2.0),
            complex(3.0, 4.0),
            complex(5.0, 6.0),
            complex(7.0, 8.0),
            complex(9.0, 10.0),
            complex(11.0, 12.0),
            complex(13.0, 14.0),
            complex(15.0, 16.0),
            complex(17.0, 18.0),
        ],
        dtype=torch.complex64,
    )
    x = base.as_strided((2, 4), (4, 1), 1)
    function(x)
    x = torch.tensor(
        [
            [complex(11.0, 12.0), complex(13.0, 14.0), complex(15.0, 16.0), complex(17.0, 18.0)],
            [complex(19.0, 20.0), complex(21.0, 22.0), complex(23.0, 24.0), complex(25.0, 26.0)],
        ],
        dtype=torch.complex64,
    )
    function(x)
    return x


expected = run(program)
actual = run(torch.compile(program, backend="aot_eager", dynamic=False))
torch.testing.assert_close(actual, expected)

# A copy from an odd offset is dropped, and a complex view then fails
import torch


def program(x, y):  # x: complex128[1, 2, 4]; y: float64[1, 2, 4, 2] at offset 1
    torch.view_as_real(x).copy_(y)


def run(function):
    base0 = torch.arange(1.0, 18.0, dtype=torch.float64)
    x = torch.tensor(
        [
            [
                [
                    complex(11.0, 12.0),
                    complex(13.0, 14.0),
                    complex(15.0, 16.0),
                    complex(17.0, 18.0),
                ],
                [
                    complex(19.0, 20.0),
                    complex(21.0, 22.0),
                    complex(23.0, 24.0),
                    complex(25.0, 26.0),
                ],
            ]
        ],
        dtype=torch.complex128,
    )
    y = base0.as_strided((1, 2, 4, 2), (16, 8, 2, 1), 1)
    function(x, y)


torch.set_num_threads(1)
run(program)
run(torch.compile(program))

# CUDA graphs drop the conjugate bit of a result
import torch


def program(x):  # x: complex64[2]
    return (x + 1).conj()


def run(function):
    x = torch.tensor([complex(1.0, 2.0), complex(3.0, 4.0)], dtype=torch.complex64, device="cuda")
    function(x)
    x = torch.tensor(
        [complex(11.0, 12.0), complex(13.0, 14.0)], dtype=torch.complex64, device="cuda"
    )
    function(x)
    x = torch.tensor(
        [complex(21.0, 22.0), complex(23.0, 24.0)], dtype=torch.complex64, device="cuda"
    )
    return function(x)


expected = run(program)
actual = run(torch.compile(program, dynamic=False, options={"triton.cudagraphs": True}))
torch.testing.assert_close(actual, expected)

# A gather from a bitcast of an input is moved behind a write to it
import torch


def program(x, y, z):  # x: complex64[2, 12]; y: int32[1]; z: int32[1]
    t0 = x.view(torch.float64)
    t1 = t0[y, z]
    t0.add_(1)
    y.copy_(t1)


def run(function):
    x = torch.tensor(
        [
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
                complex(19.0, 20.0),
                complex(21.0, 22.0),
                complex(23.0, 24.0),
            ],
            [
                complex(25.0, 26.0),
                complex(27.0, 28.0),
                complex(29.0, 30.0),
                complex(31.0, 32.0),
                complex(33.0, 34.0),
                complex(35.0, 36.0),
                complex(37.0, 38.0),
                complex(39.0, 40.0),
                complex(41.0, 42.0),
                complex(43.0, 44.0),
                complex(45.0, 46.0),
                complex(47.0, 48.0),
            ],
        ],
        dtype=torch.complex64,
    )
    y = torch.tensor([0], dtype=torch.int32)
    z = torch.tensor([7], dtype=torch.int32)
    function(x, y, z)
    return y


torch.set_num_threads(1)
expected = run(program)
actual = run(torch.compile(program))
torch.testing.assert_close(actual, expected)

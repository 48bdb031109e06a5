# Attention that is written by hand gives zeros for a query that holds NaN
import torch


def program(x, y, z):  # x: float32[2, 2, 2, 2]; y: float32[2, 2, 2, 2]; z: float32[2, 2, 2, 2]
    t0 = x.permute((0, 2, 1, 3))
    t1 = y.permute((0, 2, 1, 3))
    t2 = z.permute((0, 2, 1, 3))
    return (t0 @ t1.transpose(2, 3)).softmax(-1) @ t2


def run(function):
    x = (
        torch.frombuffer(
            bytearray.fromhex(
                "0000c07f0000807f000020c00000c0bf0000803f0000c0bf000040400000003f00002040000000bf0000807f000000bf000000bf000020c00000803f0000c03f"
            ),
            dtype=torch.float32,
        )
        .view((2, 2, 2, 2))
        .clone()
    )
    y = torch.arange(11.0, 27.0).view(2, 2, 2, 2)
    z = torch.arange(21.0, 37.0).view(2, 2, 2, 2)
    out = function(x, y, z)
    return out.flatten()[0]


torch.set_num_threads(1)
expected = run(program)
actual = run(torch.compile(program))
torch.testing.assert_close(actual, expected, equal_nan=True)

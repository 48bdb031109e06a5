# addmm() with beta=0 passes on a NaN in its input
import torch


def program(x, y, z):  # x: float32[2, 2]; y: float32[]; z: float32[2, 2]
    return torch.addmm(y, x, z, beta=0, alpha=1) + 1


def run(function):
    x = torch.arange(1.0, 5.0, device="cuda").view(2, 2)
    y = (
        torch.frombuffer(bytearray.fromhex("0000c07f"), dtype=torch.float32)
        .view(())
        .to("cuda", copy=True)
    )
    z = torch.arange(21.0, 25.0, device="cuda").view(2, 2)
    return function(x, y, z)


expected = run(program)
actual = run(torch.compile(program))
torch.testing.assert_close(actual, expected)

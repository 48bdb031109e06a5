# A huge weight for a class that is no target makes the gradient of nll_loss() NaN
import torch


def program(x, y, z):  # x: float32[2, 17] with grad; y: int64[2]; z: float32[17]
    return torch.nn.functional.nll_loss(x, y, weight=z)


def run(function):
    x = torch.arange(1.0, 35.0).view(2, 17).requires_grad_()
    y = torch.tensor([11, 12], dtype=torch.int64)
    z = (
        torch.frombuffer(
            bytearray.fromhex(
                "000000c0000000800000803fffff7fff0000c0bf0000803f0000c0ff000080ff0000c0bf000000bf0000c03f0000803f000020c0000000bf000000c0000080bf00000000"
            ),
            dtype=torch.float32,
        )
        .view((17,))
        .clone()
    )
    out = function(x, y, z)
    out.sum().backward()
    return x.grad


expected = run(program)
actual = run(torch.compile(program, backend="aot_eager_decomp_partition"))
torch.testing.assert_close(actual, expected)

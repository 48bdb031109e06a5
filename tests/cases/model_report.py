"""A bug as a user would send it: the compiled decoder drifts from eager after its first step."""

import copy

import torch
import torch.nn.functional as F
from torch import nn

device = "cuda" if torch.cuda.is_available() else "cpu"


class PackedLinear(nn.Module):
    def __init__(self, n_in, n_out):
        super().__init__()
        packed = torch.randint(0, 256, (n_out // 2, n_in), dtype=torch.uint8)
        self.register_buffer("stored", packed.view(torch.int32))
        self.scale = nn.Parameter(torch.rand(n_out, 1) / 32)

    def forward(self, x):
        packed = self.stored.view(torch.uint8)
        weight = torch.cat([packed >> 4, packed & 15]).float()
        return F.linear(x, (weight - 8) * self.scale)


class Decoder(nn.Module):
    def __init__(self, dim=32, heads=4):
        super().__init__()
        self.heads = heads
        self.norm = nn.LayerNorm(dim)
        self.qkv = PackedLinear(dim, 3 * dim)
        self.up = PackedLinear(dim, 2 * dim)
        self.down = PackedLinear(2 * dim, dim)

    def forward(self, x, *, turn, cache):
        batch, length, dim = x.shape
        q, k, v = (
            self.qkv(self.norm(x)).view(batch, length, 3, self.heads, -1).permute(2, 0, 3, 1, 4)
        )
        q, k = (
            torch.view_as_real(
                torch.view_as_complex(t.unflatten(-1, (-1, 2)).contiguous()) * turn
            ).flatten(3)
            for t in (q, k)
        )
        cache["age"].unfold(0, 2, 2).mul_(0.5)
        scores = q @ k.transpose(-1, -2) / 8 + cache["age"]
        x = x + (scores.softmax(-1) @ v).transpose(1, 2).reshape(batch, length, dim)
        return {"hidden": x + self.down(F.silu(self.up(x)))}


def main():
    torch.manual_seed(0)
    model = Decoder().to(device).eval()
    x = torch.randn(2, 7, 32, device=device)
    turn = torch.polar(torch.ones(7, 4), torch.rand(7, 4)).to(device)
    cache = {"age": torch.rand(7, device=device) + 1}
    with torch.no_grad():
        expected = model(x, turn=turn, cache=copy.deepcopy(cache))
        actual = torch.compile(model)(x, turn=turn, cache=cache)
    torch.testing.assert_close(actual, expected, rtol=1e-3, atol=1e-3)


if __name__ == "__main__":
    main()

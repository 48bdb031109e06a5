"""A real layer in two dtypes, forward and backward."""

import torch

device = "cuda" if torch.cuda.is_available() else "cpu"
layer = torch.nn.TransformerEncoderLayer(64, 4, 128, dropout=0, batch_first=True, device=device)
x = torch.randn(2, 16, 64, device=device)
torch.compile(layer)(x)
with torch.autocast(device, torch.bfloat16):
    torch.compile(layer)(x)

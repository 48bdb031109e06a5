"""Packed 4-bit weights stored as fp16 are viewed as bytes and dequantized."""

import torch


def make_inputs(device):
    packed = torch.arange(64, device=device).to(torch.uint8).reshape(4, 16)
    return packed.view(torch.float16), torch.full((8, 1), 0.5, dtype=torch.float16, device=device)


def program(stored, scale):
    packed = stored.view(torch.uint8)
    nibbles = torch.cat([(packed & 0xF0) >> 4, packed & 0x0F])
    return (nibbles.to(torch.float16) - 8) * scale


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))

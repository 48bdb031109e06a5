import torch


@torch.library.custom_op("int4::unpack", mutates_args=())
def unpack(packed: torch.Tensor, scales: torch.Tensor) -> torch.Tensor:
    nibbles = torch.stack([packed & 15, packed >> 4], -1).flatten(-2)
    return (nibbles.to(scales.dtype) - 8) * scales


@unpack.register_fake
def _(packed: torch.Tensor, scales: torch.Tensor) -> torch.Tensor:
    return scales.new_empty(packed.shape[0], 2 * packed.shape[1])


packed = torch.randint(256, (4, 16), dtype=torch.uint8)
viewfuzz_examples = [(unpack, (packed, torch.rand(4, 1)))]

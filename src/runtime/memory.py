"""Makes stray reads and writes show. Repro scripts copy these functions in by name."""

import importlib
from collections.abc import Callable
from typing import Any

import torch

from .support import raw_bytes


def poison_allocations() -> None:
    # Inductor's code takes its allocators from here. A float of all ones is a NaN.
    def poisoning(allocate: Callable) -> Callable:
        def poisoned(*arguments: Any, **keywords: Any) -> torch.Tensor:
            tensor = allocate(*arguments, **keywords)
            if tensor.is_cuda and (size := tensor.untyped_storage().nbytes()) % 512:
                # Its block is rounded up, and the rest of that may still hold eager's results.
                device, tensor = tensor.device, None
                torch.full((size + -size % 512,), 0xFF, dtype=torch.uint8, device=device)
                tensor = allocate(*arguments, **keywords)
            memory = torch.empty(0, dtype=torch.uint8, device=tensor.device)
            memory.set_(tensor.untyped_storage()).fill_(0xFF)
            return tensor

        return poisoned

    allocators = importlib.import_module("torch._C")._dynamo.guards
    for name in ("_empty_strided_cpu", "_empty_strided_cuda"):
        if hasattr(allocators, name):
            setattr(allocators, name, poisoning(getattr(allocators, name)))


def add_guards(buffers: list, inputs: list) -> Callable:
    # Moves each buffer between guard bytes. Its storage keeps its size, and tensors their offsets.
    # Returns a function that lists the buffers whose guards have changed.
    width, filler = 512, 0xA5
    # Dynamo tells what a view shares by its base, which is not the buffer if the dtypes differ.
    bases = [getattr(x, "_base", None) for x in inputs]
    blocks = {}
    for index, buffer in enumerate(buffers):
        if type(buffer) is not torch.Tensor or buffer.numel() == 0:
            continue
        old = buffer.untyped_storage()
        size, address = old.nbytes(), old.data_ptr()
        block = torch.full((size + 2 * width,), filler, dtype=torch.uint8, device=buffer.device)
        block[width:-width] = torch.empty(0, dtype=torch.uint8, device=buffer.device).set_(old)
        new = block.untyped_storage()[width : width + size]
        blocks[index] = block
        with torch.no_grad():
            for x in (buffer, *inputs, *bases):
                if type(x) is torch.Tensor and x.untyped_storage().data_ptr() == address:
                    x.set_(new, x.storage_offset(), x.shape, x.stride())

    def is_damaged(block: torch.Tensor) -> bool:
        return set(raw_bytes(block[:width]) + raw_bytes(block[-width:])) != {filler}

    return lambda: [index for index, block in blocks.items() if is_damaged(block)]

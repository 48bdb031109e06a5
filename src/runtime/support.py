"""Functions that the worker shares with repro scripts, which get copies of those they use."""

import ctypes
import os
import sys
from collections.abc import Callable
from typing import Any

import torch


def adapt_to_conda() -> None:
    # conda's torch needs both to compile vectorised C++, and silently goes scalar without Sleef.
    sleef = os.path.join(sys.prefix, "lib", "libsleef.so")
    if os.path.isdir(os.path.join(sys.prefix, "conda-meta")):
        os.environ["CONDA_PREFIX"] = sys.prefix
        if os.path.exists(sleef):
            ctypes.CDLL(sleef, ctypes.RTLD_GLOBAL)
            os.environ["LD_PRELOAD"] = f"{sleef} {os.environ.get('LD_PRELOAD', '')}".strip()


def set_graph_caches(on: bool) -> None:
    import torch._functorch.config
    import torch._inductor.config

    torch._inductor.config.fx_graph_cache = on
    if hasattr(torch._functorch.config, "enable_autograd_cache"):
        torch._functorch.config.enable_autograd_cache = on


def dequantize(weight: Any) -> torch.Tensor:
    if type(weight) is torch.Tensor:
        return weight.clone()
    if 0 in weight.shape:
        return torch.zeros(weight.shape, dtype=weight.dtype, device=weight.device)
    if type(weight).dequantize is not torch.Tensor.dequantize:
        return weight.dequantize().to(weight.dtype).contiguous()
    identity = torch.eye(weight.shape[1], dtype=weight.dtype, device=weight.device)
    return torch.nn.functional.linear(identity, weight).t().contiguous()


def payload(tensor: Any) -> torch.Tensor:
    # The tensor itself, or the largest one inside a subclass.
    if not hasattr(tensor, "__tensor_flatten__"):
        return tensor
    inner = [payload(getattr(tensor, name)) for name in tensor.__tensor_flatten__()[0]]
    return max(inner, key=lambda part: part.untyped_storage().nbytes())


def in_memory_order(buffer: Any) -> Any:
    # A program may have transposed the buffer in place.
    plain = type(buffer) is torch.Tensor
    return buffer.detach().as_strided((buffer.numel(),), (1,)) if plain else buffer


def backward(leaves: list, outputs: tuple) -> list:
    # Weighs each output by 1, 2, 3, 1, ..., and gives the gradient of each leaf.
    if not leaves:
        return []
    roots, tangents = [], []
    for index, output in enumerate(outputs):
        if output.requires_grad:
            ramp = torch.arange(index, index + 3, device=output.device) % 3 + 1
            if hasattr(output, "__tensor_flatten__"):
                ramp = torch.ones_like(output)  # a compiled backward wants the output's own class
            else:
                ramp = ramp.to(output.dtype).repeat(output.numel() // 3 + 1)
                ramp = ramp[: output.numel()].view(output.shape)
            roots.append(output)
            tangents.append(ramp * (1 - 1j) if output.is_complex() else ramp)
    found = torch.autograd.grad(roots, leaves, tangents, allow_unused=True) if roots else []
    return [
        found[i] if found and found[i] is not None else torch.zeros_like(leaf)
        for i, leaf in enumerate(leaves)
    ]


def call_once(function: Callable, inputs: list, arguments: tuple = ()) -> tuple:
    leaves = {id(x): x for x in inputs if getattr(x, "requires_grad", False)}
    outputs = as_tuple(function(*inputs, *arguments))
    return outputs, backward(list(leaves.values()), outputs)


def raw_bytes(tensor: Any) -> bytes:
    if 0 in tensor.shape:
        return b""
    if hasattr(tensor, "__tensor_flatten__"):
        tensor = dequantize(tensor)
    dense = tensor.detach().resolve_conj().resolve_neg().cpu().contiguous()
    memory = ctypes.c_char * (dense.numel() * dense.element_size())
    return memory.from_address(dense.data_ptr()).raw


def whole_numbers(shape: tuple, dtype: torch.dtype, device: str, seed: int) -> torch.Tensor:
    # Small, so that sums are exact in any order. The first is the least and the last the greatest.
    period, tensor = 4093, torch.empty(shape, dtype=dtype, device=device)
    choices = torch.tensor([-2, -1, 1, 2, 3, -4, 5])
    if not dtype.is_signed:
        choices = choices > 0 if dtype == torch.bool else choices + 4
    choices = choices.to(device, dtype)
    numbers = choices[(torch.arange(period, device=device) + 100 * seed) ** 5 % period % 5]
    flat, whole = tensor.view(-1), tensor.numel() // period * period
    flat[:whole].view(whole // period, period).copy_(numbers)
    flat[whole:] = numbers[: len(flat) - whole]
    flat[:1], flat[-1:] = choices[5], choices[6]
    return tensor


def as_tuple(result: object) -> tuple:
    return () if result is None else result if isinstance(result, tuple) else (result,)


def root_cause(error: BaseException) -> BaseException:
    if type(error).__name__ == "CppCompileError":
        return error  # it has the compiler's output, and its cause has only the command
    wrappers = ("LoweringException", "InternalTorchDynamoError", "TorchRuntimeError")
    hidden = error.__context__ if type(error).__name__ in wrappers else None
    inner = getattr(error, "inner_exception", None) or error.__cause__ or hidden
    return root_cause(inner) if inner else error


def warm_up(backend: object, device: str) -> None:
    # The first compile in a process is slow, and must not count against a time limit.
    name = "inductor" if backend in ("inductor", "aoti") else "aot_eager"
    torch.compile(lambda x: x + 1, backend=name)(torch.ones(32, device=device))

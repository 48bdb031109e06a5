"""Finds out what this torch cannot do on this device, by trying it in eager."""

from __future__ import annotations

import functools
import importlib
import os
import shutil
from collections.abc import Callable
from typing import Any

import torch

# As spell_key() in src/ir/switches.cpp has them.
RENAMED = {"benchmark_epilogue_fusion": "benchmark_template_fusion"}


def succeeds(probe: Callable[[], Any]) -> bool:
    try:
        return probe() is not False
    except Exception:
        return False


def has_sanitizer() -> bool:
    toolkit = os.path.join(os.environ.get("CUDA_HOME", "/usr/local/cuda"), "bin")
    return bool(shutil.which("compute-sanitizer", path=f"{os.environ['PATH']}:{toolkit}"))


def has_private_disk_cache() -> bool:
    folder = importlib.import_module("torch._inductor.runtime.runtime_utils").cache_dir
    config = importlib.import_module("torch._functorch.config")
    return hasattr(config, "enable_autograd_cache") and not hasattr(folder, "cache_clear")


def has_matmul_templates(device: torch.device) -> bool:
    """Inductor keeps its Triton templates from GPUs with few multiprocessors."""
    is_big_gpu = importlib.import_module("torch._inductor.utils").is_big_gpu
    return device.type == "cuda" and bool(is_big_gpu(device.index or 0))


def missing_abilities(device: torch.device, settings: list[str], quantize: Any) -> list[str]:
    cuda = device.type == "cuda"

    def ones(dtype: torch.dtype, columns: int = 32) -> torch.Tensor:
        return torch.ones(32, columns, device=device).to(dtype)

    def scaled_mm(transposed: bool) -> torch.Tensor:
        x, scale = ones(torch.float8_e4m3fn), torch.ones((), device=device)
        return torch._scaled_mm(x, x.t() if transposed else x, scale, scale, out_dtype=torch.half)

    def can_move(dtype: torch.dtype) -> torch.Tensor:
        return torch.cat([ones(dtype).t().contiguous().fill_(1), torch.zeros_like(ones(dtype))])

    probes: dict[str, Callable[[], Any]] = {
        "float8": lambda: can_move(torch.float8_e4m3fn),
        "unsigned": lambda: can_move(torch.uint16),
        "integer_matmul": lambda: ones(torch.int32) @ ones(torch.int32),
        "int_mm": lambda: torch._int_mm(ones(torch.int8), ones(torch.int8).t()),
        "scaled_mm": lambda: scaled_mm(True).float(),
        "row_major_scaled_mm": lambda: scaled_mm(False),
        "byte_unpack": lambda: not cuda
        and torch.ops.quantized.embedding_bag_byte_unpack(ones(torch.uint8)),
        "quantized_decomposed": lambda: importlib.import_module(
            "torch.ao.quantization.fx._decomposed"
        ),
        "safe_softmax": lambda: torch.ops.aten._safe_softmax,
        "rms_norm": lambda: torch.nn.functional.rms_norm,
        "grouped_attention": lambda: torch.nn.functional.scaled_dot_product_attention(
            *[ones(torch.float32)[None]] * 3, enable_gqa=True
        ),
        "misaligned_attention": lambda: not cuda,  # a trial would end the process
        "flex_attention": lambda: cuda
        and importlib.import_module("torch.nn.attention.flex_attention"),
        "custom_op": lambda: torch.library.custom_op,
        "triton": lambda: cuda and importlib.import_module("triton"),
        "matmul_templates": lambda: has_matmul_templates(device),
        "sanitizer": lambda: cuda and has_sanitizer(),
        "disk_cache": has_private_disk_cache,
        "memory_budget": lambda: hasattr(
            importlib.import_module("torch._functorch.config"), "activation_memory_budget"
        ),
        "named_passes": lambda: importlib.import_module(
            "torch._inductor.fx_passes.split_cat"
        ).PRE_GRAD_PATTERNS["unbind_stack_pass"],
        "subclass_views": lambda: isinstance(quantize(ones(torch.bfloat16, 128)), torch.Tensor),
        "subclass_float16": lambda: quantize(ones(torch.float16, 128)).dequantize(),
    }
    config = importlib.import_module("torch._inductor.config")
    for key in settings:
        probes[key] = functools.partial(has_setting, config, key)
    return [name for name, probe in probes.items() if not succeeds(probe)]


def has_setting(config: object, key: str) -> bool:
    *groups, name = key.split(".")
    group = functools.reduce(getattr, groups, config)
    if hasattr(group, RENAMED.get(name, "")):
        return True
    # An old torch.compile takes no value for an option whose default is None.
    usual = getattr(group, name)
    return bool(torch.compile(abs, options={key: 1 if usual is None else usual}))

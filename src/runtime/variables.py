"""The environment variables that change what torch compiles. This module does not need torch."""

from __future__ import annotations

import hashlib
import os
import re

# Torch adds to these families with every release, so a member counts unless it is known not to.
FAMILIES = re.compile(
    r"TORCH_?(INDUCTOR|DYNAMO)_|TORCH_(COMPILE|BISECT|FAKE_TENSOR)_|AOT_?INDUCTOR_|AOTI_"
)

# These say where files and logs go, who may connect, or how many processes compile.
HARMLESS_MEMBERS = re.compile(
    r"_(DIR|FILE|FILE_PATH|LOG_PATH|VERBOSE|JOB_ID|COMPILE_THREADS|PRECOMPILE_HEADERS)$"
    r"|_(REDIS|WORKER|EXTENDED)_|TOKEN|SECRET|PASSWORD|CREDENTIAL|_KEY|_URL"
)

ON_ANY_DEVICE = {
    "ATEN_CPU_CAPABILITY",
    "CXX",
    "DNNL_DEFAULT_FPMATH_MODE",
    "DNNL_MAX_CPU_ISA",
    "ONEDNN_DEFAULT_FPMATH_MODE",
    "ONEDNN_MAX_CPU_ISA",
    "PYTHONOPTIMIZE",  # it takes out the compiler's assertions
    "TORCH_CACHING_PRECOMPILE",
}

ON_CUDA = {
    "CUBLAS_WORKSPACE_CONFIG",
    "CUDA_LAUNCH_BLOCKING",
    "DISABLE_LLVM_OPT",
    "DISABLE_PTXAS_OPT",
    "ENABLE_PERSISTENT_TMA_MATMUL",
    "ENABLE_TEMPLATE_TMA_STORE",
    "NVIDIA_TF32_OVERRIDE",
    "PTXAS_OPTIONS",
    "PYTORCH_NO_CUDA_MEMORY_CACHING",
    "TORCH_ALLOW_TF32_CUBLAS_OVERRIDE",
    "TRITON_DEFAULT_FP_FUSION",
    "TRITON_F32_DEFAULT",
    "TRITON_INTERPRET",
    "TRITON_KERNEL_OVERRIDE",
    "TRITON_LIBDEVICE_PATH",
    "TRITON_OVERRIDE_ARCH",
    "TRITON_PTXAS_PATH",
}

# These would overrule pin_for_programs(), and some are read as torch is imported.
OVERRIDES = (
    "NVIDIA_TF32_OVERRIDE",
    "TORCH_ALLOW_TF32_CUBLAS_OVERRIDE",
    "TORCHINDUCTOR_AUTOGRAD_CACHE",
    "TORCHINDUCTOR_FX_GRAPH_CACHE",
)


def drop_overrides() -> None:
    for name in OVERRIDES:
        os.environ.pop(name, None)


def publishable(name: str, value: str) -> str:
    """Databases and reports are passed around, so only a short and plain value stays as it is."""
    if name == "CXX":
        value = os.path.basename(value)
    if "/" in value:
        return "(a path)"
    is_plain = re.fullmatch(r"[\w.,:;=<>+ -]{1,60}", value, re.ASCII)
    if is_plain and not re.search(r"[A-Za-z0-9]{20}", value):
        return value
    return f"(hash {hashlib.sha256(os.fsencode(value)).hexdigest()[:8]})"


def variables_in_force(is_cuda: bool) -> dict[str, str]:
    named = ON_ANY_DEVICE | ON_CUDA if is_cuda else ON_ANY_DEVICE
    return {
        name: publishable(name, value)
        for name, value in os.environ.items()
        if value
        and name.isascii()
        and (name in named or (FAMILIES.match(name) and not HARMLESS_MEMBERS.search(name)))
    }

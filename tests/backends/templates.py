"""Inductor with Triton's matmul templates, watched or broken where an epilogue is fused into int8.

Each such kernel is appended to the file named by $KERNELS.
"""

import os
from unittest import mock

import torch
from torch._inductor.codegen import triton
from torch._inductor.compile_fx import compile_fx

FUSES = "template" if hasattr(torch._inductor.config, "benchmark_template_fusion") else "epilogue"
SETTINGS = {
    "max_autotune_gemm": True,
    "max_autotune_gemm_backends": "TRITON",
    f"benchmark_{FUSES}_fusion": False,
}


def backend_with(multiply):
    scheduling = triton.TritonScheduling
    write_template, define_kernel = scheduling.codegen_template, scheduling.define_kernel

    def log_kernel(self, source, *rest, **keywords):
        name = define_kernel(self, source, *rest, **keywords)
        with open(os.environ.get("KERNELS", os.devnull), "a") as log:
            log.write(f"# {name}\n{source}\n")
        return name

    def watched(self, template, epilogue, *rest, **keywords):
        if not epilogue or template.node.get_dtype() != torch.int32:
            return write_template(self, template, epilogue, *rest, **keywords)
        with (
            mock.patch.object(scheduling, "define_kernel", log_kernel),
            mock.patch.object(triton.TritonKernelOverrides, "mul", staticmethod(multiply)),
        ):
            return write_template(self, template, epilogue, *rest, **keywords)

    def backend(graph, example_inputs):
        with mock.patch.object(scheduling, "codegen_template", watched):
            return compile_fx(graph, example_inputs, config_patches=SETTINGS)

    return backend


honest = backend_with(triton.TritonKernelOverrides.mul)
doubles_the_scale = backend_with(lambda a, b: f"{a} * {b} * 2")

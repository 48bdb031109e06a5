"""Backends that round differently from eager, as a compiler may. None may cause a finding.

Each appends a line to the file named by $DEVIATIONS whenever it really departs from eager.
"""

import functools
import math
import os

import torch
from graph_runner import backend_from

HALF = (torch.float16, torch.bfloat16)
IN_PLACE = {"add_", "sub_", "mul_", "div_", "neg_", "abs_", "floor_", "relu_"}
POINTWISE = {name[:-1] for name in IN_PLACE} | {
    *("truediv", "ceil", "trunc", "round", "maximum", "minimum"),
    *("sqrt", "exp", "log", "sin", "cos", "tan", "tanh", "sigmoid", "reciprocal"),
    *("eq", "ne", "lt", "le", "gt", "ge"),
}


def overwrite(result, value):
    """Puts `value` in the place of eager's result, whose dtype and layout stay."""
    value = value.to(result.dtype)
    same = (value == result) | (value.isnan() & result.isnan())
    if not same.all() and "DEVIATIONS" in os.environ:
        with open(os.environ["DEVIATIONS"], "a") as log:
            log.write("deviated\n")
    # Autograd may have saved the result, and would refuse one that it sees was written to.
    with torch.autograd._unsafe_preserve_version_counter(result):
        return result.copy_(value)


class WideValues:
    """A wide copy of each storage, which views and later ops read in place of the rounded one."""

    def __init__(self, wide):
        self.wide = wide
        self.copies = {}

    def seen_through(self, tensor):
        dtype, flat = self.copies.get(tensor.untyped_storage().data_ptr(), (None, None))
        if dtype != tensor.dtype or tensor.is_neg():
            return None
        return flat.as_strided(tensor.shape, tensor.stride(), tensor.storage_offset())

    def load(self, arg, dtype):
        if not isinstance(arg, torch.Tensor):
            return arg
        wide = self.seen_through(arg)
        return (arg if wide is None else wide).to(dtype, copy=True)

    def store(self, tensor, value):
        if tensor.numel() and not tensor.is_neg():
            count = tensor.untyped_storage().nbytes() // tensor.element_size()
            flat = tensor.as_strided((count,), (1,), 0).to(self.wide)
            self.copies[tensor.untyped_storage().data_ptr()] = tensor.dtype, flat
            self.seen_through(tensor).copy_(value)

    def forget_if_written(self, name, args, kwargs):
        in_place = name.endswith("_") and name not in ("and_", "or_")
        written = [kwargs.get("out"), args[0] if in_place or name == "setitem" else None]
        if name.endswith(".default") or "triton" in name:
            self.copies.clear()
        for tensor in torch.utils._pytree.tree_leaves(written):
            if isinstance(tensor, torch.Tensor):
                self.copies.pop(tensor.untyped_storage().data_ptr(), None)


def common_dtype(args):
    if not any(isinstance(arg, torch.Tensor) for arg in args):
        return None
    return torch.result_type(*args) if len(args) == 2 else args[0].dtype


@backend_from
def fp32_intermediates():
    """16-bit floats stay in float32 through arithmetic, casts, views and writes."""
    values = WideValues(torch.float32)

    def step(name, op, args, kwargs):
        wide = None
        if kwargs:
            pass
        elif (
            name == "to"
            and args[1].itemsize > 1
            and args[0].is_floating_point()
            and args[0].dtype != args[1]
        ):
            wide = values.load(
                args[0], torch.float64 if args[1] == torch.float64 else torch.float32
            )
            if args[0].dtype == torch.float64 and args[1] not in HALF:
                wide = None
        elif name in POINTWISE | IN_PLACE and common_dtype(args) in (*HALF, torch.float32):
            wide = op(*(values.load(arg, torch.float32) for arg in args))
        values.forget_if_written(name, args, kwargs)
        result = op(*args, **kwargs)
        if wide is not None:
            overwrite(result, wide)
            if result.dtype in HALF:
                values.store(result, wide)
        return result

    return step


@backend_from
def fused_multiply_add():
    """A float32 product reaches an addition unrounded. In float64 it is exact."""
    products = WideValues(torch.float64)

    def step(name, op, args, kwargs):
        wide = None
        tensors = [arg for arg in args if isinstance(arg, torch.Tensor)]
        if (
            name.rstrip("_") in ("mul", "add", "sub")
            and not kwargs
            and common_dtype(args) == torch.float32
        ):
            # Only a product is read unrounded, and only by an addition.
            fused = (
                []
                if "mul" in name
                else [t for t in tensors if products.seen_through(t) is not None][:1]
            )
            operands = [
                products.load(arg, torch.float64)
                if fused and arg is fused[0]
                else torch.as_tensor(arg, device=tensors[0].device).float().double()
                for arg in args
            ]
            wide = op(*operands)
        products.forget_if_written(name, args, kwargs)
        result = op(*args, **kwargs)
        if wide is not None and result.dtype == torch.float32:
            overwrite(result, wide)
            if "mul" in name:
                products.store(result, wide)
        return result

    return step


def shuffled_sum(terms):
    order = torch.randperm(len(terms), generator=torch.Generator().manual_seed(len(terms)))
    return functools.reduce(torch.add, terms[order.to(terms.device)])


def doubling_scan(terms):
    for power in range(math.ceil(math.log2(len(terms)))):
        gap = 2**power
        terms = torch.cat([terms[:gap], terms[gap:] + terms[:-gap]])
    return terms


@backend_from
def reordered_sums():
    """Sums and matrix products add their terms in a shuffled order, and scans by doubling."""

    def step(name, op, args, kwargs):
        result = op(*args, **kwargs)
        if name in ("mm", "addmm") and result.is_floating_point() and args[-1].numel():
            a, b = (
                factor.to(torch.promote_types(result.dtype, torch.float32)) for factor in args[-2:]
            )
            terms = a.t()[:, :, None] * b[:, None] * kwargs.get("alpha", 1)
            beta = kwargs.get("beta", 1)
            if name == "addmm" and beta != 0:  # With 0, even a NaN in the bias is ignored.
                terms = torch.cat([args[0].to(a.dtype).expand(1, *result.shape) * beta, terms])
            return overwrite(result, shuffled_sum(terms))
        if name not in ("sum", "mean", "cumsum") or not result.is_floating_point():
            return result
        if args[0].dim() == 0 or args[0].numel() == 0:
            return result
        dims = args[1] if len(args) > 1 else tuple(range(args[0].dim()))
        dims = dims if isinstance(dims, tuple) else (dims,)
        terms = args[0].to(result.dtype).to(torch.promote_types(result.dtype, torch.float32))
        terms = terms.movedim(dims, tuple(range(len(dims)))).flatten(0, len(dims) - 1)
        if name == "cumsum":
            return overwrite(result, doubling_scan(terms).movedim(0, dims[0]))
        total = shuffled_sum(terms) * (1 / len(terms) if name == "mean" else 1)
        return overwrite(result, total.reshape(result.shape))

    return step

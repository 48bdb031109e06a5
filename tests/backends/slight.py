"""Backends whose faults are hard to see: a slight error in one op, or one at a large size only."""

import itertools
import os

import torch
from faulty import faulty
from graph_runner import backend_from

ERRORS = {"float32": 0.001, "bfloat16": 0.03}
LARGE = 1024
SUMS = itertools.count()


@backend_from
def scales_a_result():
    """$SLIGHT names an op and a dtype, as in "softmax bfloat16". Without it there is no fault."""
    wrong_op, _, dtype = os.environ.get("SLIGHT", "").partition(" ")

    def step(name, op, args, kwargs):
        result = op(*args, **kwargs)
        first = torch.utils._pytree.tree_leaves(result)[0] if name == wrong_op else None
        if first is not None and first.dtype == getattr(torch, dtype) and not first._is_view():
            with torch.autograd._unsafe_preserve_version_counter(first), torch.no_grad():
                first.mul_(1 + ERRORS[dtype])
        return result

    return step


@faulty("tanh")
def scales_the_gradient_of_tanh(op, args, kwargs):
    result = op(*args, **kwargs)
    return result + 0.2 * (result - result.detach())


@faulty("sum", "mean", "amax", "argmax")
def skips_the_last_element(op, args, kwargs):
    x, result = args[0], op(*args, **kwargs)
    if x.numel() <= LARGE * result.numel():
        return result
    shorter = x.clone()
    shorter[(-1,) * x.dim()] = 0
    return op(shorter, *args[1:], **kwargs)


@faulty("sum")
def races(op, args, kwargs):
    result = op(*args, **kwargs)
    return result + 7 if args[0].numel() > LARGE and next(SUMS) % 5 == 4 else result

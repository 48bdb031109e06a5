"""Backends with one planted fault each. Fuzzing must catch every one."""

import ctypes
import os
import time

import torch
from graph_runner import backend_from


def faulty(*names):
    """Runs the named ops through `fault(op, args, kwargs)`, and all others as they are."""

    def decorate(fault):
        def step(name, op, args, kwargs):
            return fault(op, args, kwargs) if name in names else op(*args, **kwargs)

        backend = backend_from(lambda: step)
        backend.faults = dict.fromkeys(names, fault)
        return backend

    return decorate


def together(*backends):
    faults = {name: fault for backend in backends for name, fault in backend.faults.items()}
    return backend_from(
        lambda: lambda name, op, args, kwargs: (
            faults[name](op, args, kwargs) if name in faults else op(*args, **kwargs)
        )
    )


@faulty("mul")
def one_ulp(op, args, kwargs):
    result = op(*args, **kwargs)
    if result.dtype == torch.float32:
        result.copy_(torch.nextafter(result, torch.full_like(result, float("inf"))))
    return result


@faulty("add_")
def loses_a_write(op, args, kwargs):
    return args[0]


@faulty("clone")
def drops_clone(op, args, kwargs):
    return args[0]


@faulty("transpose")
def copies_a_view(op, args, kwargs):
    return op(*args, **kwargs).clone()


@faulty("sum")
def widens_sum(op, args, kwargs):
    return op(*args, **kwargs).to(torch.complex128)


@faulty("sum")
def keeps_reduced_dims(op, args, kwargs):
    return op(*args, **{**kwargs, "keepdim": True})


@faulty("add", "mul")
def transposes_storage(op, args, kwargs):
    result = op(*args, **kwargs)
    return result.mT.contiguous().mT if result.dim() >= 2 else result


@faulty("cat")
def raises(op, args, kwargs):
    raise NotImplementedError("no lowering for <cat> & 'friends'")


@faulty("cat")
def crashes(op, args, kwargs):
    return ctypes.string_at(0)


@faulty("cat")
def hangs(op, args, kwargs):
    time.sleep(3600)


class Doubled(torch.autograd.Function):
    @staticmethod
    def forward(context, x):
        return x.clone()

    @staticmethod
    def backward(context, gradient):
        return gradient * 2


@faulty("add", "mul")
def doubles_a_gradient(op, args, kwargs):
    result = op(*args, **kwargs)
    return Doubled.apply(result) if result.requires_grad else result


def straying(action):
    """Does `action` to the bytes from just before each int16 input's storage to just after it."""

    def backend(graph, example_inputs):
        def compiled(*inputs):
            for x in inputs:
                if torch.is_tensor(x) and x.dtype == torch.int16 and x.numel():
                    own = x.untyped_storage()
                    wider = torch._C._construct_storage_from_data_pointer(
                        own.data_ptr() - 1, x.device, own.nbytes() + 2
                    )
                    action(torch.empty(0, dtype=torch.uint8, device=x.device).set_(wider))
            return graph(*inputs)

        return compiled

    return backend


writes_before_an_input = straying(lambda memory: memory[0].zero_())
reads_after_an_input = straying(lambda memory: memory[-1] + 1)


@faulty("view")
def bitcasts_big_endian(op, args, kwargs):
    x = args[0]
    if x.dtype == torch.uint8 and args[1] == torch.float32:
        x = x.unflatten(-1, (-1, 4)).flip(-1).flatten(-2)
    return op(x, *args[1:], **kwargs)


@faulty("lshift")
def shifts_big_endian(op, args, kwargs):
    x, count = args
    swapped = x.dtype == torch.int32 and type(count) is int and count in (8, 16)
    return op(x, 24 - count if swapped else count)


@faulty("scale_into")
def skips_custom_ops(op, args, kwargs):
    return None


@faulty("flip")
def forgets_to_flip(op, args, kwargs):
    return args[0].clone()


@faulty("clone")
def drops_clone_if_told(op, args, kwargs):
    """Stands for a release with the bug, or without it."""
    return args[0] if os.environ.get("BROKEN") else op(*args, **kwargs)


# Four of these show as wrong results, and two of them are in ops that the reducer likes to use.
five_faults = together(one_ulp, loses_a_write, drops_clone, widens_sum, forgets_to_flip)


def always_raises(graph, example_inputs):
    raise RuntimeError("the licence server is down")


class Doubling(torch.overrides.TorchFunctionMode):
    def __torch_function__(self, function, kinds, args=(), kwargs=None):
        result = function(*args, **(kwargs or {}))
        return result * 2 if function is torch.Tensor.abs else result


@faulty("neg")
def leaves_modes_on(op, args, kwargs):
    Doubling().__enter__()
    torch.set_grad_enabled(False)
    raise RuntimeError("it stops halfway")


@faulty("neg")
def forgets_a_vectors_tail(op, args, kwargs):
    result = op(*args, **kwargs)
    if result.numel() > 8:
        result[-1] = 0
    return result

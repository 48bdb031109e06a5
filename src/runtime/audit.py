"""Holds torch.library ops to what they tell the compiler. Repro scripts copy these in by name."""

from collections.abc import Callable
from typing import Any

import torch

from .support import raw_bytes


class OpFault(Exception):
    pass


def tensors_in(value: Any) -> list:
    items = value if isinstance(value, (list, tuple)) else [value]
    return [item for item in items if isinstance(item, torch.Tensor)]


def fake_results(op: Any, args: tuple, kwargs: dict) -> list:
    from torch._subclasses.fake_tensor import FakeTensorMode
    from torch.fx.experimental.symbolic_shapes import ShapeEnv
    from torch.utils._pytree import tree_map_only

    mode = FakeTensorMode(shape_env=ShapeEnv(), static_shapes=True, allow_fallback_kernels=False)
    args, kwargs = tree_map_only(torch.Tensor, mode.from_tensor, (args, kwargs))
    try:
        with mode:
            return tensors_in(op(*args, **kwargs))
    except Exception as error:
        raise OpFault(
            f"{op.name()} has no fake kernel that works. Give it one with register_fake. "
            f"It raises {type(error).__name__}: {error}"
        ) from None


def compare_with_fake(op: Any, reals: list, fakes: list) -> None:
    def require(what: str, real: Any, fake: Any) -> None:
        if real != fake:
            raise OpFault(
                f"the fake kernel of {op.name()} gives the wrong {what}. Make it return what the "
                f"real one does, which is {real} and not {fake}."
            )

    require("number of tensors", len(reals), len(fakes))
    for real, fake in zip(reals, fakes):
        require("dtype", real.dtype, fake.dtype)
        require("device", real.device, fake.device)
        require("number of dims", real.dim(), fake.dim())
        # A size that depends on data is a symbol.
        if all(isinstance(size, int) for size in fake.shape):
            require("shape", tuple(real.shape), tuple(fake.shape))
            used = [dim for dim in range(real.dim()) if real.size(dim) > 1 and real.numel() > 0]
            if any(real.stride(dim) != fake.stride(dim) for dim in used):
                require("strides", real.stride(), fake.stride())


def audit_call(op: Any, args: tuple, kwargs: dict) -> Any:
    def storage(tensor: torch.Tensor) -> int:
        return tensor.untyped_storage().data_ptr()

    parameters = op._schema.arguments
    given = {**{parameter.name: arg for parameter, arg in zip(parameters, args)}, **kwargs}
    inputs = [(one, x) for one in parameters for x in tensors_in(given.get(one.name))]
    written = {storage(x) for one, x in inputs if one.alias_info and one.alias_info.is_write}
    before = [raw_bytes(x) for _, x in inputs]
    result = op(*args, **kwargs)
    for (parameter, x), old in zip(inputs, before):
        if storage(x) not in written and raw_bytes(x) != old:
            raise OpFault(
                f"{op.name()} writes to `{parameter.name}` and does not declare it. Name it in "
                "mutates_args, or as Tensor(a!) in the schema."
            )
        if (
            not parameter.alias_info
            and x.numel()
            and storage(x) in map(storage, tensors_in(result))
        ):
            raise OpFault(
                f"{op.name()} returns a view of `{parameter.name}` and does not declare it. "
                "Return a clone."
            )
    compare_with_fake(op, tensors_in(result), fake_results(op, args, kwargs))
    return result


def audited(function: Callable) -> Callable:
    from torch.utils._python_dispatch import TorchDispatchMode

    class Auditor(TorchDispatchMode):
        def __torch_dispatch__(self, op: Any, _: Any, args: tuple = (), kwargs: Any = None) -> Any:
            if op.namespace in ("aten", "prims", "quantized", "quantized_decomposed"):
                return op(*args, **(kwargs or {}))
            return audit_call(op, args, kwargs or {})

    def call(*inputs: Any) -> Any:
        with Auditor():
            return function(*inputs)

    return call

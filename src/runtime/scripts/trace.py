"""Records the ops of a script's call, as Python spelled them and as the dispatcher saw them."""

from __future__ import annotations

import contextlib
import math
import sys
import types
from collections.abc import Callable, Iterator
from typing import Any
from unittest import mock

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from .reach import has_memory
from .state import memory_of

aten = torch.ops.aten

# These hand a tensor's numbers to Python, so later ops in the trace have them baked in.
READS = {"item", "tolist", "numpy", "__array__", "__bool__", "__int__", "__float__", "__index__"}

# Python functions whose first arguments are those of the ATen op of the same name.
THIN_WRAPPERS = {"dropout", "layer_norm", "split", "unflatten"}


class UncapturableError(Exception):
    pass


def fits(kind: str, value: Any) -> bool:
    if kind.startswith("Optional["):
        return value is None or fits(kind[9:-1], value)
    if kind.startswith("List["):
        return isinstance(value, (list, tuple)) and all(fits(kind[5:-1], item) for item in value)
    classes: dict[str, Any] = {
        "Tensor": torch.Tensor,
        "number": (int, float, complex),
        "float": (int, float),
        "bool": bool,
        "str": str,
        "ScalarType": torch.dtype,
        "MemoryFormat": torch.memory_format,
    }
    return (
        type(value) is int
        if kind in ("int", "SymInt")
        else isinstance(value, classes.get(kind, ()))
    )


def bind(overload: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any] | None:
    """The arguments of a Python call by their names in the schema, if they fit it."""
    parameters = overload._schema.arguments
    positional = [p for p in parameters if not p.kwarg_only]
    if len(positional) == 2 and len(args) > 2:
        args = args[0], args[1:]  # x.view(2, 3)
    given = {**dict(zip((p.name for p in positional), args)), **kwargs}
    if len(args) > len(positional) or given.keys() - {p.name for p in parameters}:
        return None
    for index, parameter in enumerate(parameters):
        kind, value = str(parameter.real_type), given.get(parameter.name)
        if "List[" in kind and "int" in kind.lower() and type(value) is int:
            value = given[parameter.name] = [value] * (parameter.N or 1)
        wrapped = (
            kind == "Tensor" and index == 1 and parameter.name == "other" and fits("number", value)
        )
        if parameter.is_out or not (
            fits(kind, value) or wrapped
            if parameter.name in given
            else parameter.has_default_value()
        ):
            return None
    return given


def as_one_op(
    function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> tuple[Any, dict[str, Any]] | None:
    name = getattr(function, "__name__", "")
    if name == "__get__":
        name = getattr(function.__self__, "__name__", "")
    elif isinstance(function, types.FunctionType) and name not in THIN_WRAPPERS:
        return None
    if name == "dropout" and "training" in kwargs and not kwargs.get("inplace"):
        kwargs = {"p": kwargs["p"], "train": kwargs["training"]}
    # A tensor's `where` has another order of arguments, and autocast acts below this level.
    if (
        name in ("where", "data", "")
        or name.startswith("__")
        or torch._C._is_any_autocast_enabled()
    ):
        return None
    packet: Any = getattr(aten, name, None)
    names = packet.overloads() if hasattr(packet, "overloads") else []
    for overload in (
        getattr(packet, key) for key in sorted(names, key=lambda key: key != "Tensor")
    ):
        with contextlib.suppress(RuntimeError):  # for one that only TorchScript has
            torch._C._dispatch_find_schema_or_throw(
                overload._schema.name, overload._schema.overload_name
            )
            if (given := bind(overload, args, kwargs)) is not None:
                return overload, given
    return None


def collides(op: Any, args: tuple[Any, ...]) -> bool:
    """Whether an indexed write writes twice to one place, so that the order of the two matters."""
    name = op._schema.name.removeprefix("aten::").rstrip("_")
    if name in ("index_put", "_index_put_impl") and not any(args[3:4]) and args[2].numel() > 1:
        counts = torch.zeros_like(args[0], dtype=torch.int32)
        return bool(aten.index_put_(counts, args[1], counts.new_ones(()), True).gt(1).any())
    if (
        name in ("scatter", "index_copy")
        and isinstance(args[3], torch.Tensor)
        and args[2].dim() > 0
    ):
        return bool(
            args[2]
            .sort(args[1] if name == "scatter" else 0)
            .values.diff(dim=args[1] if name == "scatter" else 0)
            .eq(0)
            .any()
        )
    return False


def uses_tf32(op: Any, args: tuple[Any, ...]) -> bool:
    """Whether torch lets this product round float32 operands to TF32 or fewer bits."""
    name, first = str(op), tree_leaves(args)[:1]
    if not first or getattr(first[0], "dtype", None) != torch.float32:
        return False
    try:
        if "conv" in name:
            return bool(first[0].is_cuda and torch.backends.cudnn.allow_tf32)
        return (
            any(word in name for word in ("mm", "mv", "attention"))
            and torch.get_float32_matmul_precision() != "highest"
        )
    except RuntimeError:  # it was set in the newer way, for each backend
        return True


class Trace:
    def __init__(self, inputs: list[torch.Tensor], script: str) -> None:
        self.inputs = list(inputs)  # constants and tensors that the walk missed are added
        self.script = script
        self.names = {tensor._cdata: f"x{index}" for index, tensor in enumerate(inputs)}
        self.kept: list[torch.Tensor] = []  # alive, so that no address is used twice
        self.fresh: set[int] = set()  # storages that the call has made
        self.missed: list[tuple[torch.Tensor, torch.Tensor]] = []  # added inputs, and their memory
        self.constants: set[int] = set()  # those of them that the call has made from numbers
        self.hidden: list[torch.Tensor] = []  # the others, if they are written or trained
        self.uses_tf32 = False
        self.steps: list[dict[str, Any]] = []
        self.parts: list[dict[str, Any]] = []
        self.lines: set[int] = set()
        self.problem = ""  # why the steps are not the call
        self.baked = False  # they have constants that rounding could change, or they use TF32
        self.collides = False

    def give_new_name(self, tensor: torch.Tensor) -> str:
        self.kept.append(tensor)
        self.names[tensor._cdata] = f"t{len(self.kept) - 1}"
        return self.names[tensor._cdata]

    def name_of(self, tensor: torch.Tensor) -> str:
        if tensor._cdata not in self.names:
            if not has_memory(tensor) or tensor.untyped_storage()._cdata in self.fresh:
                raise UncapturableError("a tensor is made where no op is seen")
            self.names[tensor._cdata] = f"x{len(self.inputs)}"
            self.inputs.append(tensor)
            self.missed.append((tensor, memory_of(tensor).clone()))
        return self.names[tensor._cdata]

    def spell(self, value: Any, kind: str = "") -> Any:
        if isinstance(value, torch.Tensor):
            return self.name_of(value)
        if isinstance(value, (list, tuple)):
            items = [self.spell(item) for item in value]
            if "Optional[Tensor]" in kind:
                return {"indices": items}
            return {"floats": list(map(float, value))} if "float" in kind else items
        if isinstance(value, float) or kind == "float":
            return float(value) if math.isfinite(value) else {"float": str(value)}
        if isinstance(value, complex):
            return {
                "complex": [x if math.isfinite(x) else str(x) for x in (value.real, value.imag)]
            }
        if isinstance(value, (torch.dtype, torch.memory_format)):
            key = "dtype" if isinstance(value, torch.dtype) else "text"
            return {key: str(value).removeprefix("torch.")}
        if isinstance(value, str):
            return {"text": value}
        if isinstance(value, (torch.device, torch.layout)):
            return None
        if value is None or isinstance(value, int):
            return value
        raise UncapturableError(f"an op takes a {type(value).__name__}")

    def describe(self, op: Any, given: dict[str, Any]) -> dict[str, Any]:
        parameters = op._schema.arguments
        args, needed = [], 0
        for parameter in parameters:
            kind, default = str(parameter.real_type), parameter.default_value
            if kind == "MemoryFormat":
                default = torch.contiguous_format
            if default is not None and "ScalarType" in kind:
                default = torch.int64
            args.append(self.spell(given.get(parameter.name, default), kind))
            is_usual = (
                parameter.name in ("pin_memory", "non_blocking")
                or given.get(parameter.name) is torch.preserve_format
            )
            if (
                not parameter.has_default_value()
                or args[-1] != self.spell(default, kind)
                and not is_usual
            ):
                needed = len(args)
        return {
            "op": ".".join(filter(None, (op._schema.name, op._schema.overload_name))),
            "args": args,
            "needed": needed,
            "keywords": [p.name for p in parameters if p.kwarg_only],
        }

    def finish(self, entry: dict[str, Any], result: Any, is_write: bool) -> dict[str, Any]:
        def described(tensor: Any) -> dict[str, Any] | None:
            if not has_memory(tensor):
                return None
            return {
                "name": self.name_of(tensor) if is_write else self.give_new_name(tensor),
                "dtype": str(tensor.dtype).removeprefix("torch."),
                "shape": list(tensor.shape),
                "strides": list(tensor.stride()),
            }

        several = isinstance(result, (list, tuple))
        return {
            **entry,
            "several": several,
            "results": [described(x) for x in (result if several else [result])],
        }

    def on_op(self, op: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        entry = None
        if op is aten.lift_fresh.default:
            self.constants.add(args[0]._cdata)
        with self.noting_problems():
            if not hasattr(op, "_schema") or not op._schema.name.startswith(
                ("aten::", "quantized::", "profiler::", "prim::")
            ):
                for tensor in filter(has_memory, tree_leaves((args, kwargs))):
                    self.name_of(tensor)
                raise UncapturableError(f"{op} is no ATen op")
            if (
                op is aten.lift_fresh.default
                and args[0].numel() <= 16
                and args[0].dim() <= 1
                and args[0]._cdata not in self.names
            ):
                numbers = args[0].tolist()
                if args[0].dim() == 0 or args[0].dtype == torch.int64:
                    entry = {
                        "op": "constant",
                        "args": [self.spell(numbers)],
                        "needed": 1,
                        "keywords": [],
                    }
            if entry is None and op._schema.name.startswith(("aten::", "quantized::")):
                entry = self.describe(
                    op, {**dict(zip((p.name for p in op._schema.arguments), args)), **kwargs}
                )
                entry["collides"] = collides(op, args)
                self.collides = self.collides or bool(entry["collides"])
                self.uses_tf32 = self.uses_tf32 or uses_tf32(op, args)
                self.baked = self.baked or self.uses_tf32
        known = (
            {x.untyped_storage()._cdata for x in filter(has_memory, self.inputs)}
            if entry
            else set()
        )
        result = op(*args, **kwargs)
        tensors = list(filter(has_memory, tree_leaves(result)))
        self.fresh |= {tensor.untyped_storage()._cdata for tensor in tensors} - known
        with self.noting_problems():
            if entry and (tensors or op._schema.is_mutable):
                self.parts.append(self.finish(entry, result, op._schema.is_mutable))
            elif entry and op._schema.name in (
                "aten::_local_scalar_dense",
                "aten::equal",
                "aten::is_nonzero",
            ):
                self.baked = True
        return result

    def on_function(self, function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        self.end_step()
        self.baked = self.baked or getattr(function, "__name__", "") in READS
        entry = None
        tensors = [x for x in tree_leaves((args, kwargs)) if isinstance(x, torch.Tensor)]
        with contextlib.suppress(UncapturableError), torch._C._DisableTorchDispatch():
            if all(x._cdata in self.names for x in tensors) and (
                found := as_one_op(function, args, kwargs)
            ):
                entry = self.describe(*found)
        result = function(*args, **kwargs)
        results = result if isinstance(result, (list, tuple)) else [result]
        if (
            entry
            and found
            and results
            and all(has_memory(x) and x._cdata in self.names for x in results)
        ):
            through = [self.names[x._cdata] for x in results]
            entry["collides"] = any(part.get("collides") for part in self.parts)
            self.end_step(
                whole=self.finish(entry, result, found[0]._schema.is_mutable), through=through
            )
        self.end_step()
        return result

    def end_step(self, **more: Any) -> None:
        if not self.parts and not more:
            return
        self.steps.append({"parts": self.parts, **more})
        self.parts = []
        frame: Any = sys._getframe()
        while frame:
            if frame.f_code.co_filename == self.script:
                self.lines.add(frame.f_lineno)
            frame = frame.f_back

    @contextlib.contextmanager
    def noting_problems(self) -> Iterator[None]:
        try:
            yield
        except UncapturableError as error:
            self.problem = self.problem or str(error)

    @contextlib.contextmanager
    def recording(self) -> Iterator[None]:
        trace = self

        class Functions(TorchFunctionMode):
            def __torch_function__(
                self, function: Any, _: Any, args: Any = (), kwargs: Any = None
            ) -> Any:
                return trace.on_function(function, args, kwargs or {})

        def graph_break(*_: Any, **__: Any) -> None:
            self.end_step(graph_break=True)

        with (
            mock.patch.object(torch._dynamo, "graph_break", graph_break),
            Functions(),
            watching_ops(self.on_op),
        ):
            yield
        self.end_step()


def watching_ops(on_op: Callable[[Any, tuple[Any, ...], dict[str, Any]], Any]) -> Any:
    """Sends each op on plain tensors to `on_op`. A subclass's ops are first turned into those."""

    class Ops(TorchDispatchMode):
        supports_higher_order_operators = True

        def __torch_dispatch__(
            self, op: Any, kinds: Any, args: Any = (), kwargs: Any = None
        ) -> Any:
            if any(hasattr(kind, "__tensor_flatten__") for kind in kinds):
                return NotImplemented
            with torch._C.DisableTorchFunction():
                return on_op(op, args, kwargs or {})

    return Ops()

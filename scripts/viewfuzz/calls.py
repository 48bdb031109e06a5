"""Carries a call to another process, with the settings of torch's that it is made under."""

from __future__ import annotations

import contextlib
import importlib
import marshal
import pkgutil
import sys
import types
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

CONFIGS = ("torch._dynamo.config", "torch._inductor.config", "torch._functorch.config")


@dataclass
class Call:
    function: Callable[..., Any]
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    compile_options: dict[str, Any]


def plain_settings(name: str) -> dict[str, Any]:
    config = importlib.import_module(name)
    values = (getattr(config, "get_config_copy", None) or config.shallow_copy_dict)()
    return {key: x for key, x in values.items() if isinstance(x, (int, float, str, type(None)))}


def modes_in_force() -> dict[str, Any]:
    import torch

    casting = [device for device in ("cpu", "cuda") if torch.is_autocast_enabled(device)]
    return {
        "grad": torch.is_grad_enabled(),
        "inference": torch.is_inference_mode_enabled(),
        "autocast": {device: torch.get_autocast_dtype(device) for device in casting},
        "dtype": torch.get_default_dtype(),
        "device": torch.get_default_device(),
        "matmul": torch.get_float32_matmul_precision(),
        "cudnn_tf32": torch.backends.cudnn.allow_tf32,
        "deterministic": torch.are_deterministic_algorithms_enabled(),
        "configs": {name: plain_settings(name) for name in CONFIGS if name in sys.modules},
    }


def enter_modes(modes: dict[str, Any], stack: contextlib.ExitStack) -> None:
    import torch

    for name, settings in modes["configs"].items():
        usual = plain_settings(name)
        changed = {key: x for key, x in settings.items() if usual.get(key, x) != x}
        stack.enter_context(importlib.import_module(name).patch(changed))
    torch.set_default_dtype(modes["dtype"])
    torch.set_float32_matmul_precision(modes["matmul"])
    torch.backends.cudnn.allow_tf32 = modes["cudnn_tf32"]
    if modes["deterministic"]:
        torch.use_deterministic_algorithms(True)
    if modes["device"].type != "cpu":
        stack.enter_context(modes["device"])
    stack.enter_context(torch.inference_mode(modes["inference"]))
    stack.enter_context(torch.set_grad_enabled(modes["grad"]))
    for device, dtype in modes["autocast"].items():
        stack.enter_context(torch.autocast(device, dtype))


def is_importable(module: types.ModuleType) -> bool:
    """pytest, for one, can load a module that no other process finds by its name."""
    top = module.__name__.partition(".")[0]
    finders = [one for one in sys.meta_path if "pytest" not in type(one).__module__]
    return top != "__main__" and any(finder.find_spec(top, None) for finder in finders)


def name_in_torch(value: Any) -> str:
    """As MODULE:NAME for what pickle has no name for: ops, and modules of torch's own classes."""
    kind = type(value).__name__
    if kind in ("OpOverload", "OpOverloadPacket", "CustomOpDef"):
        return f"torch:ops.{value._opoverload if kind == 'CustomOpDef' else value}"
    if kind == "_OpNamespace":
        return f"torch:ops.{value.name}"
    is_odd = isinstance(value, types.ModuleType) and type(value) is not types.ModuleType
    return f"{value.__name__}:" if is_odd and sys.modules.get(value.__name__) is value else ""


def save(call: Call, file: Path) -> None:
    """What another process can import goes by its name, and all else by value."""
    import cloudpickle
    import torch

    class Pickler(cloudpickle.Pickler):
        def reducer_override(self, value: Any) -> Any:
            if isinstance(value, types.CodeType):  # with the name of its file, for `where`
                return marshal.loads, (marshal.dumps(value),)
            if name := name_in_torch(value):
                return pkgutil.resolve_name, (name,)
            return super().reducer_override(value)

    pickling = types.SimpleNamespace(__name__="cloudpickle", Pickler=Pickler)
    home = sys.modules.get(getattr(call.function, "__module__", None) or "")
    with contextlib.ExitStack() as stack:
        if home and home.__name__ != "__main__" and not is_importable(home):
            cloudpickle.register_pickle_by_value(home)
            stack.callback(cloudpickle.unregister_pickle_by_value, home)
        # Importing a library is what registers its custom ops.
        libraries = [
            name
            for name, module in list(sys.modules.items())
            if not name.startswith("torch.")
            and any(
                type(value).__name__ in ("CustomOpDef", "Library")
                for value in list(getattr(module, "__dict__", {}).values())
            )
            and is_importable(module)
        ]
        with open(file, "wb") as out:
            cloudpickle.dump((libraries, modes_in_force()), out)
        torch.save(call, file.with_suffix(".call"), pickle_module=pickling)


def give_a_module_to(function: types.FunctionType) -> None:
    """Dynamo looks for a function's globals in the module that they name."""
    space = function.__globals__
    home = sys.modules.get(space.get("__name__", ""))
    if "__name__" in space and getattr(home, "__dict__", None) is not space:
        name = space["__name__"] = f"viewfuzz_caller{id(space)}"
        module = sys.modules[name] = types.ModuleType(name)
        vars(module).update(space)


def make(file: str) -> None:
    """Makes the saved call, compiled."""
    import gc

    import cloudpickle
    import torch

    with open(file, "rb") as saved:
        libraries, modes = cloudpickle.load(saved)
    for name in libraries:
        importlib.import_module(name)
    with torch.inference_mode(False):
        call: Call = torch.load(Path(file).with_suffix(".call"), weights_only=False)
    for value in gc.get_objects():
        if type(value) is types.FunctionType and "__spec__" not in value.__globals__:
            give_a_module_to(value)
    with contextlib.ExitStack() as stack:
        enter_modes(modes, stack)
        torch.compile(call.function, **call.compile_options)(*call.args, **call.kwargs)

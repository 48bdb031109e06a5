"""The main loop of a process that runs users' scripts, each in a fork of itself."""

from __future__ import annotations

import importlib
import json
import os
import sys
import traceback
from collections.abc import Callable
from typing import Any

from . import script_source
from .channel import DESCRIPTOR, Channel, introduce

CONFIGS = ("inductor", "dynamo", "functorch")


def current_settings() -> dict[str, Any]:
    found = {}
    for name in CONFIGS:
        config = importlib.import_module(f"torch._{name}.config")
        values = (getattr(config, "get_config_copy", None) or config.shallow_copy_dict)()
        found.update({f"{name}.{key}": value for key, value in values.items()})
    return found


def compile_facts(options: dict[str, Any], usual: dict[str, Any]) -> dict[str, Any]:
    """How a call is compiled, with the settings that are not as usual as Python literals."""
    settings = current_settings()
    mode = options.get("mode") or "default"
    own = importlib.import_module("torch._inductor").list_mode_options().get(mode, {})
    for key, value in {**own, **(options.get("options") or {})}.items():
        settings["inductor." + key.replace("-", "_")] = value
    backend = options.get("backend") or "inductor"
    return {
        "backend": backend if isinstance(backend, str) else "",
        "dynamic": options.get("dynamic"),
        "settings": {
            key: json.dumps(value) if isinstance(value, str) else repr(value)
            for key, value in settings.items()
            if isinstance(value, (int, float, str, type(None))) and value != usual.get(key)
        },
    }


def line_in(script: str, frames: Any) -> int:
    return next((frame.lineno for frame in reversed(frames) if frame.filename == script), 0)


def compiler_for(backend: str) -> Callable[..., Any]:
    """torch.compile, with this backend in place of the script's unless it is empty."""
    import torch

    from .environment import load_backend
    from .routes import through_aoti

    real = torch.compile

    def compile_it(model: Any, **options: Any) -> Any:
        if backend == "aoti":
            return lambda *args, **kwargs: through_aoti(
                lambda *inputs: model(*inputs, **kwargs), {}
            )(*args)
        if backend and backend != "inductor":
            options = {key: options[key] for key in options.keys() - {"mode", "options"}}
        return real(model, **{**options, **({"backend": load_backend(backend)} if backend else {})})

    return compile_it


def watch(channel: Channel, settings: dict[str, Any], request: dict[str, Any], tree: Any) -> None:
    import torch

    from .environment import choose_device
    from .observe import describe_error
    from .script_call import report_call
    from .script_hook import due_calls, intercept_compile, run_as_main

    choose_device(settings["device"])
    torch._dynamo.reset()
    torch._dynamo.utils.counters.clear()
    script, usual, is_due = request["path"], current_settings(), due_calls()
    cold = set() if settings["device"] == "cpu" else {"cpu"}

    def on_call(eager: Any, compiled: Any, options: dict[str, Any], args: Any, kwargs: Any) -> Any:
        if is_due(eager, compiled, args, kwargs):
            options = {**options, "backend": request["backend"]} if request["backend"] else options
            facts = {"script": script, "line": line_in(script, traceback.extract_stack())}
            try:
                report_call(
                    channel,
                    {**facts, **compile_facts(options, usual)},
                    cold,
                    eager,
                    compiled,
                    args,
                    kwargs,
                )
            except Exception as error:  # ours, which a `try` in the script must not hide
                channel.send({"event": "broken", "error": describe_error(error)})
                os._exit(0)
        # The script goes on with eager's result, whatever the compiler made of the call.
        return eager(*args, **kwargs)

    intercept_compile(on_call, compiler_for(request["backend"]))
    sys.path.insert(0, os.path.dirname(os.path.abspath(script)))
    try:
        run_as_main(compile(tree, script, "exec", dont_inherit=True), script)
    except BaseException as error:
        if not isinstance(error, SystemExit) or error.code:
            line = line_in(script, traceback.extract_tb(error.__traceback__)) or getattr(
                error, "lineno", 0
            )
            channel.send({"event": "failed", "line": line, "error": describe_error(error)})


def answer(
    channel: Channel, settings: dict[str, Any], request: dict[str, Any], is_cold: bool = False
) -> None:
    path = os.fsdecode(bytes.fromhex(request["path"]))
    try:
        tree = script_source.parse(
            bytes.fromhex(request["source"]), path, settings["device"] == "cpu"
        )
    except (SyntaxError, ValueError) as error:
        what = {
            "outer_type": "",
            "type": "SyntaxError",
            "message": getattr(error, "msg", str(error)),
        }
        error_record: dict[str, Any] = {**what, "frames": [], "traceback": ""}
        channel.send(
            {"event": "failed", "line": getattr(error, "lineno", 0) or 0, "error": error_record}
        )
        return
    if "shorten" in request:
        channel.send(
            {
                "event": "versions",
                "versions": script_source.shorter_versions(tree, request["shorten"]),
            }
        )
        return
    variables = dict(os.environ)
    try:
        exec(compile(script_source.environment_settings(tree), path, "exec"), {})
    except Exception:  # it will again, as part of the script
        os.environ.update(variables)
    if variables != dict(os.environ) and not is_cold:
        start_cold(settings, request)
    watch(channel, settings, {**request, "path": path}, tree)


def start_cold(settings: dict[str, Any], request: dict[str, Any]) -> None:
    """Becomes a process that has yet to import torch, and answers the request there."""
    package = os.path.dirname(os.path.abspath(__file__))
    with open(os.path.join(package, "request.json"), "w") as file:
        json.dump([settings, request], file)
    os.set_inheritable(DESCRIPTOR, True)
    code = (
        f"import sys; sys.path[0] = sys.argv[1]; from {__name__} import resume; resume(sys.argv[2])"
    )
    os.execv(sys.executable, [sys.executable, "-c", code, os.path.dirname(package), file.name])


def resume(request_file: str) -> None:
    from .environment import configure

    with open(request_file) as file:
        settings, request = json.load(file)
    configure(settings)
    answer(Channel(), settings, request, is_cold=True)
    os._exit(0)


def in_child(action: Callable[[], Any]) -> int:
    """Gives the child's status."""
    if (child := os.fork()) == 0:
        try:
            os._exit(0 if action() is not False else 1)
        finally:
            traceback.print_exc()
            os._exit(1)
    return os.waitpid(child, 0)[1]


def has_cuda(device: str) -> bool:
    # Asking CUDA itself would make it unusable in a fork.
    os.environ["PYTORCH_NVML_BASED_CUDA_CHECK"] = "1"
    if device == "cpu":
        os.environ["CUDA_VISIBLE_DEVICES"] = ""
    try:
        return bool(importlib.import_module("torch").cuda.is_available())
    except ImportError:
        return False


def main() -> None:
    channel = Channel()
    settings = channel.receive()
    if has_cuda(settings["device"]):
        if in_child(lambda: bool(introduce(channel, settings))) != 0:
            return
        importlib.import_module("torch._inductor.compile_fx")
        importlib.import_module(".environment", __package__).configure(settings)
    elif introduce(channel, settings):
        settings["device"] = "cpu"
    else:
        return
    while request := channel.receive():
        status = in_child(lambda: answer(channel, settings, request))  # noqa: B023
        signal = os.WTERMSIG(status) if os.WIFSIGNALED(status) else 0
        # The child may have died in the middle of a line.
        channel.file.write("\n")
        channel.send({"event": "ended", "code": os.WEXITSTATUS(status), "signal": signal})

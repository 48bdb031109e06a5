"""The main loop of a process that runs users' scripts, each in a fork of itself."""

from __future__ import annotations

import ast
import builtins
import importlib
import json
import os
import sys
import tempfile
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..channel import DESCRIPTOR, Channel, introduce
from . import source as sources
from .scratch import move_to_mirror
from .shorten import shorter_versions
from .text import Text, UnreadableError, read_notebook, read_script

PACKAGE = Path(__file__).absolute().parents[1]


def set_up_for_script(request: dict[str, Any], device: str) -> None:
    """Sets the process up as one that has just started to run the script."""
    import torch

    from ..environment import choose_device
    from .hook import as_in_a_new_process

    choose_device(device)
    torch._dynamo.reset()
    as_in_a_new_process(request["threads"])
    sys.path.insert(0, os.path.dirname(os.path.abspath(request["path"])))
    if request["is_notebook"]:
        vars(builtins).setdefault("display", print)


def others_have_compiled(folder: str) -> bool:
    """A process that imports torch under TORCH_TRACE leaves a log there when it compiles."""
    handlers = importlib.import_module("torch._logging._internal").trace_log.handlers
    own = sum(1 for handler in handlers if getattr(handler, "stream", None))
    return len(os.listdir(folder)) > own


def watch(channel: Channel, device: str, request: dict[str, Any], text: Text, tree: Any) -> None:
    from ..observe import describe_error, printable
    from .hook import run_as_main
    from .watch import Watcher, line_in

    script, process = request["path"], os.getpid()
    set_up_for_script(request, device)
    watcher = Watcher(channel, request, device, text.place)
    traces = tempfile.mkdtemp(dir=PACKAGE)
    os.environ.setdefault("TORCH_TRACE", traces)
    if request["mirror_since"] is not None:
        move_to_mirror(
            str(PACKAGE.parent / "mirror"),
            request["mirror_since"],
            lambda what: channel.send({"event": "touched", "what": printable(what)}),
            lambda: watcher.graphs.is_in_call,
        )
    try:
        run_as_main(tree, text.source, script)
    except BaseException as error:
        if not isinstance(error, SystemExit) or error.code:
            line = line_in(script, traceback.extract_tb(error.__traceback__))
            place = text.place(line or getattr(error, "lineno", 0) or 0)
            channel.send({"event": "failed", "place": place, "error": describe_error(error)})
    if os.getpid() != process:
        return
    # Python waits for them before it exits, and they may have calls to make.
    importlib.import_module("threading")._shutdown()
    if watcher.graphs.unjudged_graphs:
        watcher.report_unseen("a graph that something other than torch.compile compiled", 0)
    if others_have_compiled(traces):
        watcher.report_unseen("what a child process compiled", 0)
    channel.send({"event": "finished"})


def answer(
    channel: Channel, settings: dict[str, Any], request: dict[str, Any], is_cold: bool = False
) -> None:
    path, text = os.fsdecode(bytes.fromhex(request["path"])), Text("")
    try:
        read = read_notebook if request["is_notebook"] else read_script
        text = read(bytes.fromhex(request["source"]))
        tree = ast.parse(text.source, path)
    except UnreadableError as error:
        channel.send({"event": "unreadable", "place": "", "what": str(error)})
        return
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        what = f"{type(error).__name__}: {getattr(error, 'msg', error)}"
        place = text.place(getattr(error, "lineno", 0) or 0)
        channel.send({"event": "unreadable", "place": place, "what": what})
        return
    if settings["device"] == "cpu":
        tree, is_moved = sources.on_cpu(tree)
        if is_moved:
            channel.send({"event": "moved"})
    if "shorten" in request:
        versions = shorter_versions(tree, request["shorten"])
        channel.send({"event": "versions", "versions": versions})
        return
    variables = dict(os.environ)
    try:
        exec(compile(sources.environment_settings(tree), path, "exec"), {})
    except Exception:  # the script itself will raise it again
        os.environ.update(variables)
    if variables != dict(os.environ) and not is_cold:
        start_cold(settings, request)
    watch(channel, settings["device"], {**request, "path": os.path.abspath(path)}, text, tree)


def start_cold(settings: dict[str, Any], request: dict[str, Any]) -> None:
    """Becomes a process that has yet to import torch, and answers the request there."""
    with open(PACKAGE / "request.json", "w") as file:
        json.dump([settings, request], file)
    os.set_inheritable(DESCRIPTOR, True)
    code = (
        f"import sys; sys.path[0] = sys.argv[1]; from {__name__} import resume; resume(sys.argv[2])"
    )
    os.execv(sys.executable, [sys.executable, "-c", code, str(PACKAGE.parent), file.name])


def resume(request_file: str) -> None:
    from ..environment import configure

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
    settings = channel.receive_greeting()
    # Several scripts run at once, each with a thread for every core.
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")
    if has_cuda(settings["device"]):
        if in_child(lambda: bool(introduce(channel, settings))) != 0:
            return
        importlib.import_module("torch._inductor.compile_fx")
        importlib.import_module("..environment", __package__).configure(settings)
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

"""The main loop of a worker that runs programs; see docs/architecture.md."""

from collections.abc import Callable

from ..channel import Channel, introduce
from ..variables import drop_overrides

STACK_SLOTS = 1 << 18


def in_one_block(function: Callable[[], None]) -> None:
    """CPython keeps frames in blocks of 16 KiB, and maps and unmaps one whenever a call crosses a
    block's end, which the compiler's deep stacks do all the time. A frame that is larger than that
    gets a block with as much room again, and all that it calls fits in there."""

    def frame() -> None:
        function()

    frame.__code__ = frame.__code__.replace(co_stacksize=STACK_SLOTS)
    frame()


def serve() -> None:
    channel = Channel()
    settings = {**channel.receive_greeting(), "runs_programs": True}
    drop_overrides()
    if facts := introduce(channel, settings):
        from .runs import Runner  # it needs torch, which has been checked for by now

        runner = Runner(facts["device"], settings, channel.send)
        while request := channel.receive():
            runner.run(request)


def main() -> None:
    in_one_block(serve)

"""The main loop of a worker that runs programs; see docs/architecture.md."""

from ..channel import Channel, introduce
from ..variables import drop_overrides


def main() -> None:
    channel = Channel()
    settings = {**channel.receive_greeting(), "runs_programs": True}
    drop_overrides()
    if facts := introduce(channel, settings):
        from .runs import Runner  # it needs torch, which introduce() has checked for

        runner = Runner(facts["device"], settings["subclass"], channel.send)
        while request := channel.receive():
            runner.run(request)

"""The main loop of a worker that runs programs; see docs/architecture.md."""

from ..channel import Channel, introduce
from ..variables import drop_overrides


def main() -> None:
    channel = Channel()
    settings = {**channel.receive_greeting(), "runs_programs": True}
    drop_overrides()
    runners = []

    def make_runner(device: str) -> None:
        from .runs import Runner  # it needs torch, which has been checked for by now

        runners.append(Runner(device, settings, channel.send))

    if introduce(channel, settings, make_runner):
        while request := channel.receive():
            runners[0].run(request)

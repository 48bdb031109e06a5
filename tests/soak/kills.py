"""Sends SIGKILL to workers, compilers, lanes and supervisors at random moments."""

import os
import random
import re
import signal
import subprocess
import time
from collections import Counter
from contextlib import suppress

from .checks import MARK, VIEWFUZZ, assert_none_is_left, checked_findings, processes_marked

SECONDS_TO_STOP = 10


class Campaign:
    """It is started again whenever it has ended, as a nightly job would be."""

    def __init__(self, command, disk, log):
        self.command, self.disk, self.log = command, disk, log
        self.starts = 0
        self.start()

    def start(self):
        self.starts += 1
        self.mark = f"{self.log}-{self.starts}"
        variables = {**os.environ, MARK: self.mark, "TMPDIR": str(self.disk)}
        with open(self.log, "a") as log:
            self.process = subprocess.Popen(self.command, env=variables, stdout=log, stderr=log)

    def restart_if_ended(self):
        if self.process.poll() is not None:
            assert_none_is_left(self.mark)
            self.start()

    def victims(self):
        roles = {"supervisor": [self.process.pid], "lane": [], "worker": []}
        for pid, command in processes_marked(self.mark).items():
            if pid != self.process.pid and not command.startswith("viewfuzz-guard"):
                roles["lane" if command.startswith(VIEWFUZZ) else "worker"].append(pid)
        return roles

    def stop(self, number):
        began = time.monotonic()
        self.process.send_signal(number)
        self.process.wait(SECONDS_TO_STOP)
        assert_none_is_left(self.mark)
        return round(time.monotonic() - began, 2)


def fill(disk):
    with suppress(OSError), open(disk / "filler", "wb", buffering=0) as filler:
        while True:
            filler.write(bytes(1 << 20))


def pause(rng, campaigns, longest):
    """Mostly short, and now and then long enough for a hit to become a finding."""
    seconds = rng.uniform(longest / 2, longest) if rng.random() < 0.15 else rng.uniform(0, 2)
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        time.sleep(0.2)
        for campaign in campaigns:
            campaign.restart_if_ended()


def mistreat(options, campaigns, disk):
    rng = random.Random(options.seed)
    killed = Counter()
    # The first start fills torch's caches, and would never get through that.
    while "Fuzzing" not in campaigns[0].log.read_text():
        assert campaigns[0].process.poll() is None, campaigns[0].log.read_text()
        time.sleep(1)
    while sum(killed.values()) < options.kills:
        pause(rng, campaigns, options.pause)
        if options.full_disk and rng.random() < 0.2:
            fill(disk)
            time.sleep(rng.uniform(0.1, 3))
        role = rng.choices(["worker", "lane", "supervisor"], [3, 2, 1])[0]
        if pids := rng.choice(campaigns).victims()[role]:
            with suppress(ProcessLookupError):
                os.kill(rng.choice(pids), signal.SIGKILL)
                killed[role] += 1
        (disk / "filler").unlink(missing_ok=True)
    time.sleep(1)
    for campaign in campaigns:
        campaign.restart_if_ended()
    time.sleep(20)
    return killed


def kill_at_random(options, flags, folder):
    disk = folder / "disk"
    disk.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=700m", "none", disk], check=True)
    database = disk / "soak.db"
    command = [VIEWFUZZ, "fuzz", "--time", "9h", "--from-scratch", "--db", database, *flags]
    campaigns = [Campaign(command, disk, folder / f"log{i}") for i in range(options.campaigns)]
    try:
        killed = mistreat(options, campaigns, disk)
        stops = [one.stop(n) for one, n in zip(campaigns, [signal.SIGINT, signal.SIGTERM] * 99)]
        logs = "".join(campaign.log.read_text() for campaign in campaigns)
        announced = {int(number) for number in re.findall(r"^found #(\d+)", logs, re.MULTILINE)}
        assert announced, "Nothing was found between the kills. Try a longer --pause."
        findings = checked_findings(database, flags)
        assert announced <= {finding["id"] for finding in findings}, logs
        assert not list(disk.glob("viewfuzz-scratch-*"))
        assert "internal error" not in logs, logs
        assert not options.full_disk or "is full" in logs
    finally:
        for campaign in campaigns:
            campaign.process.kill()
        subprocess.run(["umount", "--lazy", disk], check=True)
    complaints = re.findall(
        r"^(?:viewfuzz|warning): .*", logs.replace(str(disk), "DISK"), re.MULTILINE
    )
    return {
        "killed": killed,
        "starts": sum(campaign.starts for campaign in campaigns),
        "seconds_to_stop": stops,
        "announced": len(announced),
        "findings": [finding["title"] for finding in findings],
        "complaints": Counter(complaints),
    }

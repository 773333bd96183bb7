"""What goes wrong, and when. All of it follows from a seed."""

import random
from dataclasses import dataclass, field
from itertools import cycle, islice

from flared.domain.times import DAY, HOUR, MINUTE, parse_time
from flared.sources.download import MAX_BODY_BYTES
from tests.support.upstream import body, drip, hang, hang_up, status
from tests.support.webhook import DRIP, HANG

START = parse_time("2026-03-02T00:00Z")


@dataclass(frozen=True)
class Fault:
    """``brief`` ones cost a real timeout at each step, so they last for only one."""

    name: str
    feeds: dict = field(default_factory=dict)
    sink: int | str | None = None
    clock: int = 0
    full_disk: bool = False
    down: bool = False
    brief: bool = False


def _oversized(upstream, request):
    request.send_file(b"[" + b" " * MAX_BODY_BYTES + b"]")


NO_JSOC = Fault("no JSOC", feeds={"jsoc_info": status(503)})
FULL_DISK = Fault("full disk", full_disk=True)
ESSENTIAL = (
    FULL_DISK,
    Fault("downtime", down=True),
    Fault("clock 3 days ahead", clock=3 * DAY + 17),
    Fault("clock 2 days behind", clock=-2 * DAY + 17),
    Fault("HTML", feeds={"/": body(b"<html><h1>Down for maintenance</h1></html>")}),
    Fault("oversized", feeds={"xrays-6-hour": _oversized, "jsoc_info": _oversized}, brief=True),
    Fault("slow feeds", feeds={"primary/xrays": hang, "solar_regions": drip()}, brief=True),
    Fault("sink answers 503", sink=503),
)
FURTHER = (
    Fault("clock 10 years ahead", clock=3653 * DAY),
    Fault("clock 1 hour behind", clock=-HOUR + 17),
    Fault("clock 1 year behind", clock=-365 * DAY),
    Fault("all feeds hang", feeds={"/": hang}, brief=True),
    Fault("all feeds drip", feeds={"/": drip()}, brief=True),
    Fault("all feeds hang up", feeds={"/": hang_up}),
    Fault("sink hangs", sink=HANG),
    Fault("sink drips", sink=DRIP),
)


@dataclass(frozen=True)
class Size:
    """How long a run is, in simulated seconds.

    Attributes:
        step: How far the clock moves at a time, and so how often feeds are polled.
        spell: How long a fault lasts. The next begins half as long after it.
        kill_free: The last part of the run, in which one process must last and stay flat.
    """

    length: int
    step: int
    forecast_every: int
    spell: int
    faults: tuple
    without_jsoc: int
    kills: int
    kill_free: int


QUICK = Size(
    length=36 * HOUR,
    step=HOUR,
    forecast_every=2 * HOUR,
    spell=2 * HOUR,
    faults=ESSENTIAL,
    without_jsoc=12 * HOUR,
    kills=2,
    kill_free=0,
)
FULL = Size(
    length=31 * DAY,
    step=2 * HOUR,
    forecast_every=4 * HOUR,
    spell=12 * HOUR,
    faults=ESSENTIAL + FURTHER,
    without_jsoc=7 * DAY,
    kills=16,
    kill_free=14 * DAY,
)


class Plan:
    """Three flares that are watched by the minute; then the faults, each hiding a flare."""

    def __init__(self, size, seed):
        self.size = size
        self.random = random.Random(seed)
        self.end = START + size.length
        self.kill_free_from = self.end - size.kill_free
        self.watched = [START + hour * HOUR + 15 * MINUTE for hour in (2, 4, 6)]
        first, last = START + 8 * HOUR, self.end - 2 * size.spell
        self.steps = range(first, self.end + 1, size.step)
        self.spells = list(self._spells(first, last))
        self.peaks = self.watched + [self._moment_in(period) for _, period in self.spells]
        outage = self.random.randrange(first, (first + last - size.without_jsoc) // 2, size.step)
        self.spells.append((NO_JSOC, range(outage, outage + size.without_jsoc)))
        exposed = [it for it in self.steps if it < min(self.kill_free_from, last)]
        exposed = [it for it in exposed if not any(f.down or f.brief for f in self.faults_at(it))]
        self.kills = self.random.sample(exposed, size.kills)

    def faults_at(self, time):
        return [fault for fault, period in self.spells if time in period]

    def _spells(self, start, last):
        size = self.size
        shuffled = self.random.sample(size.faults, len(size.faults))
        for fault in islice(cycle(shuffled), size.length // size.step):
            end = start + (size.step if fault.brief else size.spell)
            if end > last:
                return
            if not (fault.down and end > self.kill_free_from):
                yield fault, range(start, end)
                start = end + size.spell // 2 // size.step * size.step

    def _moment_in(self, period):
        """After the last sound poll, and in time for the last faulty one."""
        first = period.start - self.size.step + 20 * MINUTE
        return self.random.randrange(first, period.stop - self.size.step, MINUTE)

"""Wall and CPU time."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from statistics import median
from typing import Any

import psutil

from benchmarks.harness.cases import Race

_ROUNDS = 3
_SECONDS_PER_ROUND = 0.1


@dataclass(frozen=True)
class Seconds:
    wall: float
    cpu: float


def timed(work: Callable[[], Any]) -> tuple[Any, Seconds]:
    """One run's result and cost. The CPU time is that of all threads and child processes."""
    children, cpu, wall = _children_cpu(), time.process_time(), time.perf_counter()
    result = work()
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    return result, Seconds(wall, cpu + _children_cpu() - children)


def run_race(race: Race, *, once: bool) -> tuple[Seconds, Seconds]:
    """Our time and theirs. A first run of each is checked and warms up. Then they take turns, so
    that a change in the machine's load falls on both, and each gets its median round."""
    first = _checked(race)
    if once or race.once:
        return first
    rounds = [
        (_round(race.ours, first[0].wall), _round(race.theirs, first[1].wall))
        for _ in range(_ROUNDS)
    ]
    ours, theirs = (
        Seconds(median(it.wall for it in side), median(it.cpu for it in side))
        for side in zip(*rounds, strict=True)
    )
    return ours, theirs


def _checked(race: Race) -> tuple[Seconds, Seconds]:
    (our_result, ours), (their_result, theirs) = timed(race.ours), timed(race.theirs)
    race.check(our_result, their_result)
    return ours, theirs


def _round(work: Callable[[], Any], estimate: float) -> Seconds:
    """The mean of enough runs to outlast the clocks' grain."""
    count = max(int(_SECONDS_PER_ROUND / estimate), 1)

    def repeat() -> None:
        for _ in range(count):
            work()

    _, total = timed(repeat)
    return Seconds(total.wall / count, total.cpu / count)


def _children_cpu() -> float:
    own = psutil.Process()
    total = own.cpu_times().children_user + own.cpu_times().children_system
    for child in own.children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            spent = child.cpu_times()
            total += spent.user + spent.system + spent.children_user + spent.children_system
    return total

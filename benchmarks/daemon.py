"""What a user of the daemon feels, on a simulated Sun of 30 regions served on loopback."""

import json
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil

from benchmarks.harness.cases import Bench, Case, Figure
from benchmarks.harness.timing import timed
from benchmarks.system import client, years
from benchmarks.system.commands import Flared
from benchmarks.system.live import SetClock
from benchmarks.system.sun import crowded_sun
from flared.config.settings import Settings
from flared.config.sources import SourceSettings
from flared.demo.upstream import Upstream
from flared.plugin.registry import Registry
from flared.service import server
from flared.service.api import create_app
from flared.service.schedule import Schedule
from flared.service.station import Station
from flared.store.state import State

_EXAMPLES = Path(__file__).parents[1] / "plugins"
_ANY_PORT = "127.0.0.1:0"


def cases(bench: Bench) -> Iterator[Case]:
    now = int(time.time())
    sky = crowded_sun(now, 3 if bench.quick else 30)
    with TemporaryDirectory() as scratch, Upstream(sky, time.time) as upstream:
        empty, week, decade = (Flared(Path(scratch, it), bench, upstream.url) for it in "abc")
        years.first_week(week.state_dir, sky, now, bench)
        years.repeated(week.state_dir, decade.state_dir, 2 if bench.quick else 522, now)
        stores = bench.sizes(("a week", week), ("ten years", decade), quick=("two weeks", decade))
        for age, flared in [*stores, ("nothing", empty)][: 1 if bench.quick else None]:
            with _running(flared) as (_, seconds):
                yield Figure(f"The first forecast, with {age} in the store", seconds, "s", limit=5)
        with _running(week, plugin_dirs=json.dumps([str(_EXAMPLES)])) as (daemon, _):
            peak = _peak_memory(daemon, 0.1 if bench.quick else 8)
        yield Figure("The daemon and the example plugins' workers, at the peak", peak, "MB", 400)
        for age, flared in stores:
            yield from _at_work(flared, age, int(time.time()) + 1)


@contextmanager
def _running(flared: Flared, **settings: str) -> Iterator[tuple[psutil.Process, float]]:
    """A daemon that has logged its first forecast, and how many seconds that took."""
    command, env = flared.command("run"), flared.environment(http__listen=_ANY_PORT, **settings)
    started = time.perf_counter()
    with psutil.Popen(command, env=env, stderr=subprocess.PIPE, text=True) as daemon:
        try:
            if not any("consensus forecast," in line for line in daemon.stderr):
                raise RuntimeError("the daemon ended without a forecast")
            seconds = time.perf_counter() - started
            threading.Thread(target=daemon.stderr.read, daemon=True).start()
            yield daemon, seconds
        finally:
            daemon.terminate()
            daemon.wait()


def _peak_memory(daemon: psutil.Process, seconds: float) -> float:
    """In MB. Its resident size, and the pages that each worker has to itself."""
    peak, deadline = 0, time.monotonic() + seconds
    while not peak or time.monotonic() < deadline:
        with suppress(psutil.NoSuchProcess):
            own = sum(it.memory_full_info().uss for it in daemon.children(recursive=True))
            peak = max(peak, daemon.memory_info().rss + own)
        time.sleep(0.05)
    return peak / 1e6


def _at_work(flared: Flared, age: str, now: int) -> Iterator[Figure]:
    """The daemon's parts in this process, so that one cycle can follow another without a pause."""
    feeds = {it: {"url": flared.upstream} for it in ("swpc", "jsoc")}
    settings = Settings.model_construct(
        state_dir=flared.state_dir,
        device=flared.bench.device,
        sources=SourceSettings.model_validate(feeds | {"archives": {"mirror": flared.upstream}}),
    )
    clock, times = SetClock(now), count(now)
    station = Station(settings, Registry.built_in(), State(flared.state_dir, clock))
    for poller in station.pollers:
        station.poll(poller)
    address = server.answer(create_app(station, Schedule()), settings.http.listen._replace(port=0))
    repeats, enough = 2 if flared.bench.quick else 25, threading.Event()

    def cycle() -> None:
        clock.now = next(times)
        station.forecast()

    def keep_cycling() -> None:
        while not enough.is_set():
            cycle()

    seconds = np.median([timed(cycle)[1].wall for _ in range(repeats)])
    yield Figure(f"A cycle with its alert rules, with {age} in the store", seconds * 1e3, "ms", 200)
    with ThreadPoolExecutor(1) as background:
        cycling = background.submit(keep_cycling)
        try:
            for name, path in {"`/metrics`": "metrics", "The status page": ""}.items():
                command = [
                    sys.executable,
                    "-P",
                    client.__file__,
                    str(repeats),
                    f"http://{address}/{path}",
                ]
                seconds = np.median(list(map(float, subprocess.check_output(command).split())))
                yield Figure(
                    f"{name} during a cycle, with {age} in the store", seconds * 1e3, "ms", 50
                )
        finally:
            enough.set()
        cycling.result()
    station.stop()

import logging
import threading
import time

import pandas as pd
import pytest

from flared.config.settings import Settings
from flared.domain.tables import FLARES, FLUX, Coverage, Records
from flared.domain.times import DAY, HOUR, MINUTE
from flared.service.catching_up import CatchUp
from flared.store.retention import prune
from flared.store.state import State
from tests.support import NOON
from tests.support.daemon import running_daemon, write_config
from tests.support.mirror import Mirror
from tests.support.reports import dated, events_file, flare_line, xrs_file
from tests.support.upstream import FakeUpstream

TODAY = NOON // DAY * DAY


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    with Mirror(tmp_path / "mirror") as running:
        monkeypatch.setenv("FLARED_SOURCES__ARCHIVES__MIRROR", running.url)
        yield running


@pytest.fixture
def catch_up(state, mirror):
    def run(**more):
        settings = Settings(state_dir=state.folder, **more)
        CatchUp(state, lambda: None, sleep=lambda seconds: None).run(settings)
        return settings

    return run


def ages(mirror, pattern):
    """How many days back each day lies whose file was asked for."""
    asked = "\n".join(mirror.requests)
    return [it for it in range(400) if dated(TODAY - it * DAY, pattern) in asked]


def watch(state, clock, days_ago):
    """Have the daemon run for the week up to some days ago."""
    clock.now = end = TODAY - days_ago * DAY
    minutes = range(end - 7 * DAY, end, MINUTE)
    flux = pd.DataFrame({"time": minutes, "satellite": 18, "long": 1e-6})
    state.observations.receive(Records(FLUX, flux))
    state.observations.receive_coverage(Coverage(end - 7 * DAY, end))
    clock.now = NOON


def test_a_first_start_asks_for_just_what_forecasts_look_at(catch_up, mirror):
    catch_up()
    assert ages(mirror, "%Y%m%devents") == list(range(7, 121))
    assert ages(mirror, "%Y%m%dSRS") == list(range(7, 31))
    assert not mirror.asked("RSGA") + mirror.asked("xrsf")


def test_downtime_is_filled_and_flux_that_was_watched_is_left_alone(catch_up, mirror, state, clock):
    watch(state, clock, days_ago=10)
    for day in range(TODAY - 20 * DAY, TODAY, DAY):
        mirror.put_flux(18, day, xrs_file(day, 18, [1e-6] * 1440))
        mirror.put_report("events", day, events_file(day))
    catch_up()
    assert ages(mirror, "_d%Y%m%d_") == [7, 8, 9, 10]
    assert len(state.observations.current(FLUX, TODAY - 10 * DAY)) == 4 * 1440
    assert state.observations.coverage()["end"].max() == TODAY - 6 * DAY


def test_what_retention_deletes_is_not_fetched_again(catch_up, mirror, state, clock):
    watch(state, clock, days_ago=60)
    watch(state, clock, days_ago=0)
    for day in range(TODAY - 33 * DAY, TODAY - 28 * DAY, DAY):
        mirror.put_flux(18, day, xrs_file(day, 18, [1e-6] * 1440))
    for _ in range(2):
        prune(state, catch_up(retention={"observations": "30d"}).retention)
    assert len(mirror.asked(".nc")) == 1


def test_unreachable_archives_make_no_noise_and_are_tried_again(state, mirror, caplog):
    mirror.faults[""] = lambda request: True
    settings = Settings(state_dir=state.folder)
    catching_up = CatchUp(state, lambda: None, sleep=lambda seconds: None)
    with caplog.at_level(logging.INFO):
        catching_up.run(settings)
    assert (len(mirror.requests), caplog.text) == (12, "")
    assert catching_up.is_due
    mirror.faults.clear()
    catching_up.run(settings)
    assert not catching_up.is_due


@pytest.mark.slow
def test_a_new_daemon_forecasts_first_and_again_once_it_has_the_flare_history(tmp_path, mirror):
    day = int(time.time()) // DAY * DAY - 10 * DAY
    line = flare_line(day + HOUR, day + 2 * HOUR, day + 3 * HOUR, "X1.0")
    mirror.put_report("events", day, events_file(day, [line]))
    released = threading.Event()
    mirror.faults[""] = lambda request: not released.wait()
    with (
        FakeUpstream() as upstream,
        running_daemon(write_config(tmp_path), env=upstream.env() | mirror.env()) as daemon,
    ):
        daemon.wait_until_ready()
        daemon.wait_for(lambda: mirror.requests, "a request to the archive")
        released.set()
        daemon.wait_for_log(r"back-filled flares(?s:.*)consensus")
        assert daemon.stop() == 0
    assert State(tmp_path / "state").observations.current(FLARES, 0)["flux"].tolist() == [1e-4]

import logging
import threading
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

from flared.config.loading import load_settings
from flared.domain.tables import FLARES, FLUX, SHARP, Records
from flared.domain.times import DAY, HOUR, MINUTE
from flared.plugin.hooks import hookimpl
from flared.plugin.registry import Registry
from flared.sources.polling import Poller, pollers
from tests.support.upstream import april_week, body, drip, edited, hang, status

PATHS = {
    "swpc_flux": "xrays",
    "swpc_flares": "xray-flares",
    "swpc_flare_regions": "edited_events",
    "swpc_regions": "solar_regions",
    "swpc_probabilities": "solar_probabilities",
    "jsoc_sharp": "jsoc_info",
}


class Beacon:
    """A third party's source, which gives one minute of flux and then runs ``after``."""

    table, interval, stale_after = FLUX, MINUTE, HOUR

    def __init__(self, clock, after=lambda: None):
        self.clock, self.after, self.fetches = clock, after, 0

    def fetch(self):
        self.fetches += 1
        yield Records(FLUX, pd.DataFrame({"time": [self.clock()], "satellite": 1, "long": 1e-6}))
        self.after()

    def newest(self):
        return self.clock() + DAY


@pytest.fixture
def feeds(upstream, state, monkeypatch):
    upstream.patch(monkeypatch)
    return pollers(load_settings(), Registry.built_in(), state)


def poll_together(feeds):
    with ThreadPoolExecutor(len(feeds)) as threads:
        return dict(zip(PATHS, threads.map(Poller.poll, feeds), strict=True))


def test_the_real_week_arrives_as_it_was_recorded(real_data, upstream, feeds, state, clock):
    upstream.sky = week = april_week()
    poll_together(feeds)
    assert [it.health.error for it in feeds] == [None] * 6
    for table, since, until in [
        (FLUX, 0, clock.now - 4 * MINUTE),
        (SHARP, clock.now - 4 * DAY - MINUTE, clock.now - 72 * MINUTE),
        (FLARES, clock.now - 7 * DAY, clock.now - HOUR),
    ]:
        stored, recorded = (
            table.conform(rows.assign(satellite=18)).sort_values(list(table.key), ignore_index=True)
            for rows in (state.observations.read(table, 0, until), week(table, since, until))
        )
        assert len(stored) > 10
        pd.testing.assert_frame_equal(stored, recorded, rtol=1e-6, atol=0)


@pytest.mark.parametrize("name", ["swpc_regions", "jsoc_sharp"])
@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (status(404), "HTTP 404"),
        (drip(), "no whole answer within 2s"),
        (body(b"<html>Flooded</html>"), "not whole JSON; it starts"),
        (edited(lambda _: [["time", "value"], [1, 2]]), "the format has changed"),
    ],
    ids=["gone", "dripping", "html", "reshaped"],
)
def test_a_fault_is_named_and_logged_once(start, upstream, clock, caplog, name, fault, message):
    caplog.set_level(logging.INFO, "flared")
    upstream.faults[""] = fault
    poller = start(name, timeout="2s" if "2s" in message else "60s")
    assert not poller.poll()
    assert message in poller.health.error
    upstream.faults[""] = status(500)
    assert not poller.poll()
    upstream.clear()
    upstream.faults["jsoc_info"] = edited(lambda _: {"status": 0, "count": 0})
    clock.now += HOUR
    poller.poll()
    poller.poll()
    assert [it.levelname for it in caplog.records] == ["WARNING", "INFO"]
    health = poller.health
    assert (health.error, health.failures, health.last_success) == (None, 2, clock.now)


@pytest.mark.parametrize("broken", ["swpc_flux", "swpc_flares", "jsoc_sharp"])
def test_a_hanging_feed_costs_only_its_own_data(upstream, feeds, clock, broken):
    upstream.faults[PATHS[broken]] = hang
    stuck = next(it for it in feeds if it.name == broken)
    with ThreadPoolExecutor() as threads:
        waiting = threads.submit(stuck.poll)
        assert all(it.poll() for it in feeds if it is not stuck)
        upstream.clear()
        waiting.result()
    stuck.poll()
    assert [it.name for it in feeds if it.health.is_stale(clock.now)] == []


def test_a_stuck_source_neither_holds_the_poll_nor_piles_up_threads(state, clock):
    release = threading.Event()
    source = Beacon(clock, release.wait)
    poller = Poller("beacon", source, state, deadline=0.05)
    while not poller.poll():
        pass
    assert [poller.poll(), poller.poll()] == [False, False]
    workers = [it for it in threading.enumerate() if it.name == "beacon"]
    assert ([it.daemon for it in workers], source.fetches) == ([True], 1)
    assert poller.health.error == "nothing has arrived for 0.05s"
    release.set()
    workers[0].join()
    assert poller.health.error is None


def test_plugins_are_polled_and_their_faults_stay_their_own(state, clock, caplog):
    class Plugin:
        @hookimpl
        def register_sources(self, register):
            register("unbuildable", "no_such_module:Source")
            register("beacon", lambda context: Beacon(context.clock, lambda: 1 / 0))

    registry = Registry()
    registry.add(Plugin())
    (beacon,) = pollers(load_settings(), registry, state)
    assert "unbuildable cannot be set up" in caplog.text
    assert beacon.poll()
    health = beacon.health
    assert (health.stored, health.newest) == (1, clock.now)
    assert health.error == "ZeroDivisionError: division by zero"


def test_a_clock_that_is_set_back_ends_a_wait(start, upstream, clock):
    upstream.faults[""] = status(503, {"Retry-After": "600"})
    regions = start("swpc_regions")
    regions.poll()
    upstream.clear()
    clock.now -= DAY
    assert regions.poll()

import pandas as pd
import pytest

from flared.alerts import builtin as sinks
from flared.domain.errors import StoreError
from flared.domain.tables import FLUX, Records
from flared.domain.times import HOUR, MINUTE
from flared.models import builtin as bundled_models
from flared.plugin.hooks import hookimpl
from flared.plugin.registry import Registry


class Feed:
    """A source of flux that can be switched off."""

    table, interval, stale_after = FLUX, 60, 15 * MINUTE

    def __init__(self, clock):
        self.up = True
        self._clock = clock
        self._newest = None

    def fetch(self):
        if not self.up:
            raise ConnectionError("down")
        self._newest = int(self._clock()) // MINUTE * MINUTE
        yield Records(FLUX, pd.DataFrame({"time": [self._newest], "satellite": 18, "long": 1e-7}))

    def newest(self):
        return self._newest

    @hookimpl
    def register_sources(self, register):
        register("feed", lambda context: self)


@pytest.fixture
def feed(clock):
    return Feed(clock)


@pytest.fixture
def registry(feed):
    registry = Registry()
    for plugin in (bundled_models, sinks, feed):
        registry.add(plugin)
    return registry


def test_a_feed_that_comes_back_outdates_the_forecast_once(make_station, registry, feed, clock):
    station = make_station(registry)

    def poll(seconds_later):
        clock.now += seconds_later
        station.poll(*station.pollers)
        return station.is_outdated()

    poll(0)
    station.forecast()
    feed.up = False
    assert not poll(MINUTE)
    feed.up = True
    assert not poll(MINUTE), "a blip cost the forecast nothing"

    feed.up = False
    poll(HOUR)
    station.forecast()
    assert not poll(MINUTE)
    feed.up = True
    assert poll(HOUR)
    station.forecast()
    assert not poll(MINUTE)


def test_a_new_issue_waits_for_a_second_of_its_own(make_station, registry, feed, clock):
    station = make_station(registry)
    feed.up = False
    station.poll(*station.pollers)
    station.forecast()
    feed.up = True
    station.poll(*station.pollers)
    assert not station.is_outdated()
    clock.now += 1
    assert station.is_outdated()


@pytest.fixture
def two_feeds(make_station, registry, clock, monkeypatch):
    """A station that has not polled yet, its feeds, and the cycles that warnings were moved by."""
    monkeypatch.setattr("flared.service.arrivals._FIRST_POLLS_SECONDS", 0)

    class Second(Feed):
        @hookimpl
        def register_sources(self, register):
            register("second", lambda context: self)

    registry.add(second := Second(clock))
    station, judged = make_station(registry), []
    monkeypatch.setattr(station.alerter, "on_forecast", lambda *cycle: judged.append(clock.now))
    return station, second, judged


@pytest.mark.parametrize("comes", [True, False])
def test_warnings_wait_until_every_feed_has_had_its_first_poll(two_feeds, clock, comes):
    station, second, judged = two_feeds
    station.poll(station.pollers[0])
    station.forecast()
    assert (judged, bool(station.current_forecasts())) == ([], True)
    second.up, clock.now = comes, clock.now + 30
    station.poll(station.pollers[1])
    assert station.is_outdated()
    station.forecast()
    assert judged == [clock.now]


def test_after_an_outage_the_first_feed_back_moves_no_warning_before_the_next_cycle(
    two_feeds, feed, clock
):
    def cycle_after(seconds):
        clock.now += seconds
        for poller in station.pollers:
            station.poll(poller)
        station.forecast()
        return clock.now in judged

    station, second, judged = two_feeds
    feed.up = second.up = False
    assert cycle_after(0)
    feed.up = True
    assert not cycle_after(MINUTE)
    assert cycle_after(12 * MINUTE)


def test_a_failing_shadow_is_down_and_costs_nothing_else(make_station, registry, state):
    @hookimpl
    def register_models(register):
        register("broken", lambda context: 1 / 0)

    registry.add(type("Plugin", (), {"register_models": staticmethod(register_models)}))
    station = make_station(registry)
    station.poll(*station.pollers)
    station.forecast()
    assert station.forecaster.errors["broken"] == "division by zero"
    assert station.forecaster.errors["consensus"] is None


def test_the_cycle_fails_on_a_full_disk_and_works_once_there_is_room(
    make_station, registry, state, clock
):
    def limit_pages(count):
        with state.database.reading() as connection:
            connection.execute(f"PRAGMA max_page_count = {count}")

    def fill():
        for _ in range(100):
            clock.now += MINUTE
            station.forecast()

    station = make_station(registry)
    station.poll(*station.pollers)
    limit_pages(1)
    with pytest.raises(StoreError, match="disk is full"):
        fill()
    limit_pages(10**6)
    clock.now += MINUTE
    station.forecast()
    assert "consensus" in [it.model for it in state.forecasts.latest(clock.now, clock.now)]


def test_a_job_finds_damage_that_no_cycle_reads(make_station, registry, state):
    rows = pd.DataFrame({"time": range(0, 10**6, 60), "satellite": 0})
    state.observations.load(Records(FLUX, rows))
    check = next(it for it in make_station(registry).jobs() if it.name == "integrity").work
    check()
    with state.database.reading() as connection:
        [[pages]] = connection.execute("PRAGMA page_count")
    state.database.close()
    with state.database.path.open("r+b") as file:
        file.seek((pages - 20) * 4096)
        file.write(b"\xff" * 4096)
    with pytest.raises(StoreError, match="is damaged"):
        check()


def test_retention_is_a_job_only_when_it_is_set(make_station, registry):
    def names(**settings):
        return [it.name for it in make_station(registry, **settings).jobs()]

    assert names() == ["feed", "forecast", "images", "verify", "integrity", "backfill"]
    assert names(retention={"alerts": "90d"}) == [*names(), "retention"]

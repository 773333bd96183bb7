import numpy as np
import pandas as pd
import pytest
from pydantic import ValidationError

from flared.config.settings import RetentionSettings
from flared.domain.alerts import Alert, FlareEpisode
from flared.domain.forecasts import Forecasts
from flared.domain.tables import FLARES, FLUX, Coverage, Records
from flared.domain.targets import ALERT_TARGETS, FlareClass
from flared.domain.times import DAY, HOUR
from flared.snapshot.lookback import LOOKBACK
from flared.store.retention import prune
from tests.support import NOON

FIRST = NOON - 200 * DAY
EVERYTHING = RetentionSettings(observations="30d", forecasts="30d", alerts="30d")


@pytest.fixture(autouse=True)
def history(state):
    hours, days = np.arange(FIRST, NOON + 1, HOUR), np.arange(FIRST, NOON + 1, DAY)
    flux = pd.DataFrame({"time": hours, "satellite": 18, "long": 1e-6})
    state.observations.load(Records(FLUX, flux))
    flares = pd.DataFrame({"time": days, "peak": days, "flux": 2e-6})
    state.observations.load(Records(FLARES, flares))
    state.observations.load_coverage(Coverage(FIRST, FIRST + 10 * DAY))
    state.observations.load_coverage(Coverage(FIRST + 20 * DAY, NOON))
    for time in (NOON - 30 * DAY - 1, NOON - 30 * DAY):
        samples = pd.DataFrame({"issued_at": [time]})
        forecasts = Forecasts("model", "1", ALERT_TARGETS, samples, np.zeros((1, 3, 1)))
        state.forecasts.save(time, forecasts)


def issue_times(state):
    return [it.samples["issued_at"][0] for it in state.forecasts.between(0, NOON)]


def test_nothing_is_deleted_by_default(state):
    assert prune(state, RetentionSettings()) == 0
    assert state.observations.span(FLUX) == (FIRST, NOON)


def test_each_kind_has_its_own_retention(state):
    assert prune(state, RetentionSettings(forecasts="30d")) == 1
    assert issue_times(state) == [NOON - 30 * DAY]
    assert state.observations.span(FLUX) == (FIRST, NOON)


def test_what_forecasts_read_is_kept_and_deleted_flares_are_unknown_not_absent(state):
    before = state.observations.history(NOON, NOON)
    prune(state, EVERYTHING)
    assert state.observations.span(FLUX) == (NOON - 30 * DAY, NOON)
    oldest_flare = NOON - LOOKBACK[FLARES]
    assert state.observations.span(FLARES) == (oldest_flare, NOON)
    assert state.observations.coverage()[["start", "end"]].values.tolist() == [[oldest_flare, NOON]]
    after = state.observations.history(NOON, NOON)
    assert after.flares.equals(before.flares)
    assert after.flux.equals(before.flux)


def test_a_clock_that_is_years_ahead_expires_nothing_more(state, clock):
    clock.now += 50 * 365 * DAY
    prune(state, EVERYTHING)
    assert state.observations.span(FLUX) == (NOON - 30 * DAY, NOON)
    assert issue_times(state) == [NOON - 30 * DAY]


def test_a_backlog_is_deleted_in_several_transactions(state):
    changes = []
    with state.database.reading() as connection:
        connection.set_trace_callback(
            lambda sql: sql == "COMMIT" and changes.append(connection.total_changes)
        )
    prune(state, EVERYTHING)
    assert changes[-1] - changes[0] > 4000
    assert np.diff(changes).max() <= 2000


def test_alerts_stay_while_they_are_recent_in_force_or_undelivered(state, clock):
    def announce(name, *, ended=True, sinks=()):
        level, now = FlareClass.parse("X1"), int(clock())
        episode = FlareEpisode(name, name, now, now, level, ended=ended)
        alert = Alert(name, name, name, "observed", "firing", level, now, name)
        state.alerts.save([episode], [alert], lambda alert: sinks)

    clock.now = FIRST
    announce("refused", sinks=["other"])
    state.outbox.settle("other", state.outbox.next("other").number, "HTTP 400")
    announce("old")
    announce("in force", ended=False)
    announce("undelivered", sinks=["hook"])
    clock.now = NOON
    announce("recent")

    assert prune(state, RetentionSettings(alerts="30d")) == 2
    assert [it["id"] for it in state.alerts.recent()] == ["recent", "undelivered", "in force"]
    assert state.outbox.health("other").set_aside == 0


def test_minutes_mistaken_for_months_are_refused():
    with pytest.raises(ValidationError, match="30d or more"):
        RetentionSettings(forecasts="6m")

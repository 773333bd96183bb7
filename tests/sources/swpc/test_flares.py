import json

import pandas as pd
import pytest

from flared.domain.tables import FLARE_REGIONS, FLARES, FLUX
from flared.domain.times import DAY, HOUR, MINUTE, format_time
from tests.support import NOON
from tests.support.upstream import body, edited, sky_of, status

LAG = 4 * MINUTE


def covered(state):
    return state.observations.coverage()[["start", "end"]].values.tolist()


@pytest.fixture
def quiet(upstream):
    """One flare, which peaks at noon, and two days of flat flux."""
    flare = {"time": NOON, "start": NOON - 600, "peak": NOON, "end": NOON + 1200, "flux": 2e-5}
    flux = {"time": range(NOON - HOUR, NOON + 2 * DAY, MINUTE), "satellite": 18, "long": 1e-7}
    upstream.sky = sky_of(
        {
            FLARES: pd.DataFrame([flare]),
            FLUX: pd.DataFrame(flux),
        }
    )


def test_a_flare_is_one_record_from_its_peak_to_its_place_in_the_list(start, quiet, state, clock):
    flares = start("swpc_flares")
    for minutes in (0, 6, 10, 26, 30):
        clock.now = NOON + minutes * MINUTE
        flares.poll()
    revisions = state.observations.read(FLARES, 0).fillna(0)
    assert revisions[["time", "received_at", "end"]].values.tolist() == [
        [NOON, NOON + 6 * MINUTE, 0],
        [NOON, NOON + 26 * MINUTE, NOON + 1200],
    ]


def test_latest_does_not_undo_the_list(start, quiet, upstream, state, clock):
    upstream.faults["latest"] = edited(lambda rows: [{**rows[0], "end_time": "Unk"}])
    flares = start("swpc_flares")
    for _ in range(2):
        clock.now += HOUR
        flares.poll()
    assert state.observations.read(FLARES, 0)["end"].tolist() == [NOON + 1200]


def test_an_unchanged_list_advances_the_coverage(start, quiet, upstream, state, clock):
    clock.now = first = NOON + DAY
    flares = start("swpc_flares")
    flares.poll()
    clock.now += 10 * MINUTE
    assert flares.poll()
    assert "If-None-Match" in [it for path, it in upstream.requests if "7-day" in path][-1]
    assert covered(state) == [[first - 7 * DAY, clock.now - LAG]]
    assert flares.health.newest == start("swpc_flares").health.newest == clock.now - LAG


def test_a_first_start_has_coverage_without_latest_or_stored_flux(
    start, quiet, upstream, state, clock
):
    clock.now += DAY
    upstream.faults["latest"] = status(404)
    flares, flux = start("swpc_flares"), start("swpc_flux")
    flares.poll()
    assert covered(state)[0][1] == clock.now - LAG
    for _ in range(5):
        clock.now += MINUTE
        flux.poll()
        flares.poll()
        assert flares.health.newest == clock.now - LAG
    assert "xray-flares-latest.json: HTTP 404" in flares.health.error


def test_latest_gives_its_flare_but_no_coverage_without_the_list(
    start, quiet, upstream, state, clock
):
    clock.now += HOUR
    upstream.faults["flares-7-day"] = body(b"")
    assert start("swpc_flares").poll()
    assert (len(state.observations.read(FLARES, 0)), covered(state)) == (1, [])


def test_a_week_without_flares_is_covered(start, quiet, upstream, state, clock):
    upstream.faults["xray-flares"] = body(b"[]")
    start("swpc_flares").poll()
    assert covered(state) == [[clock.now - 7 * DAY, clock.now - LAG]]


@pytest.mark.parametrize(("frozen_for", "days_covered"), [(2 * DAY, [5]), (8 * DAY, [])])
def test_a_frozen_feed_covers_nothing_new(
    start, quiet, upstream, state, clock, frozen_for, days_covered
):
    upstream.clock = lambda: NOON + HOUR + LAG
    clock.now = NOON + HOUR + frozen_for
    flares = start("swpc_flares")
    flares.poll()
    assert [(end - begin) / DAY for begin, end in covered(state)] == days_covered
    assert (flares.health.error, flares.health.is_stale(clock.now)) == (None, True)


def test_a_time_from_the_future_is_no_sign_of_life(start, quiet, upstream, clock):
    upstream.clock = lambda: NOON + HOUR
    clock.now = NOON + DAY
    upstream.faults["latest"] = edited(lambda rows: [{**rows[0], "time_tag": "2031-01-01"}])
    flares = start("swpc_flares")
    flares.poll()
    assert flares.health.newest == NOON + HOUR - LAG


def test_both_satellites_reports_number_the_one_flare(start, quiet, upstream, state, clock):
    clock.now += DAY
    events = [
        {"type": "XRA", "max_datetime": format_time(NOON + late)[:-1], "region": 4419}
        for late in (0, MINUTE)
    ]
    upstream.faults["edited_events"] = body(json.dumps(events).encode())
    start("swpc_flares").poll()
    start("swpc_flare_regions").poll()
    numbered = state.observations.read(FLARE_REGIONS, 0)
    assert numbered[["time", "noaa"]].values.tolist() == [[NOON, 14419]]

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from flared.domain.errors import ModelError
from flared.domain.tables import FLUX, Records
from flared.domain.times import DAY, HOUR, MINUTE
from flared.snapshot.indexes import Newest, Revisions
from tests.support import NOON
from tests.support.records import flare, flare_region, load, patch, snapshot, summary

RECENT = NOON - 72 * MINUTE


def regions(state, time=NOON):
    return [tuple(it) for it in snapshot(state, time).regions[["harp", "noaa"]].to_numpy()]


small = st.integers(1, 6)


@given(st.lists(st.tuples(small, small), unique=True), small, small)
def test_revisions_agree_with_a_plain_search(rows, key, time):
    keys, arrivals = np.array(rows, np.int64).reshape(-1, 2).T
    known = [
        (arrival, row) for row, (it, arrival) in enumerate(rows) if it == key and arrival <= time
    ]
    found = Revisions(keys, arrivals).rows(np.array([key]), np.array([time]))
    assert found.tolist() == [max(known, default=(0, -1))[1]]


@given(st.lists(st.tuples(small, small, small)), small, small)
def test_newest_agrees_with_a_plain_search(rows, group, now):
    index = Newest(*np.array(rows, np.int64).reshape(-1, 3).T)
    known = [time for it, time, arrival in rows if it == group and arrival <= now]
    assert index.time(group, np.array([now])).tolist() == [max(known, default=0)]


def test_the_two_series_never_mix(state):
    load(
        state,
        patch(7, RECENT - 2 * DAY, 2, nrt=0, USFLUX=1e21),
        patch(7, RECENT, 9, nrt=0, USFLUX=1e21),
    )
    load(state, patch(7, RECENT, 2, USFLUX=2e21), patch(8, RECENT, nrt=0))
    view = snapshot(state, NOON - 2 * DAY, NOON)
    assert view.regions[["nrt", "harp"]].to_numpy().tolist() == [[0, 7], [1, 7]]
    np.testing.assert_allclose(
        view.sharp(["USFLUX"], 3)[:, 0], [[np.nan, 1e21, 1e21], [np.nan, 2e21, 2e21]]
    )


@pytest.mark.parametrize(
    ("change", "usable"),
    [
        ({"quality": 0x400}, True),
        ({"quality": 0x11C00}, True),
        ({"quality": 0x200}, False),
        ({"quality": 0xC0000000}, False),
        ({"USFLUX": 0}, False),
        ({"LON_FWT": 81}, False),
    ],
)
def test_an_unusable_record_gives_way_to_the_last_good_one(state, change, usable):
    load(state, patch(1, RECENT - 12 * MINUTE), patch(1, RECENT, **change))
    assert snapshot(state, NOON).sharp_age().tolist() == [(72 if usable else 84) * MINUTE]


def test_numbers_in_the_definitive_series_wait_for_their_summary(state):
    load(state, patch(1, RECENT, 300, noaa="14001 14002", nrt=0))
    load(
        state, summary(NOON - 2 * DAY, 13999, -70), summary(NOON - DAY, 14001), summary(NOON, 14002)
    )
    seen = [dict(regions(state, NOON - days * DAY))[1] for days in (2, 1, 0)]
    assert seen == ["", "14001", "14001 14002"]


def test_without_summaries_numbers_are_taken_as_given(state):
    load(state, patch(1, RECENT, noaa="14001", nrt=0))
    assert regions(state) == [(1, "14001")]


def test_a_region_that_jsoc_has_not_numbered_is_matched_by_position(state):
    load(state, patch(1, RECENT, LAT_FWT=11, LON_FWT=8), patch(2, RECENT, LAT_FWT=-20, LON_FWT=8))
    load(state, summary(NOON, 14001), summary(NOON, 14002, longitude=-80))
    assert regions(state) == [(1, "14001"), (2, ""), (0, "14002")]


def test_without_sharp_regions_come_from_summaries_and_flares(state):
    load(state, patch(1, NOON - DAY, noaa="14001"), summary(NOON, 14001))
    load(state, summary(NOON - 2 * DAY, 14000, longitude=85))
    for peak, number in [(NOON - DAY, 14002), (NOON - 2 * DAY, 14000), (NOON - 5 * DAY, 13990)]:
        load(state, flare(peak, 1e-6), flare_region(peak, number))
    assert regions(state) == [(0, "14001"), (0, "14002")]


def test_a_merged_patch_hands_its_number_on(state):
    load(state, patch(1, NOON - 6 * HOUR, noaa="14001"), patch(2, NOON - 6 * HOUR))
    load(state, patch(3, RECENT, noaa="14001 14002"), patch(4, NOON - 6 * HOUR, noaa="14004"))
    assert regions(state) == [(3, "14001 14002"), (4, "14004")]


def test_flux_is_averaged_over_what_arrived_and_the_first_satellite_stands(state, clock):
    def receive(satellite, by_minute):
        times = [NOON + it * MINUTE for it in by_minute]
        rows = pd.DataFrame({"time": times, "satellite": satellite, "long": by_minute.values()})
        state.observations.receive(Records(FLUX, rows))

    clock.now -= 10
    receive(18, {-10: 1e-6, -9: 3e-6})
    clock.now += 20
    receive(19, {-20: 7e-6, -10: 9e-6, -8: 5e-6})
    means = snapshot(state, NOON, NOON + 20).flux(3, 5 * MINUTE)
    np.testing.assert_allclose(means, [[np.nan, np.nan, 2e-6], [7e-6, np.nan, 3e-6]], rtol=1e-6)


def test_asking_for_more_than_a_snapshot_holds_is_an_error(state):
    with pytest.raises(ModelError, match="holds 48h of SHARP data, not 200h"):
        snapshot(state, NOON).sharp(["USFLUX"], 1000)
    with pytest.raises(ModelError, match="USFLUXL is not a SHARP keyword"):
        snapshot(state, NOON).sharp(["USFLUXL"])

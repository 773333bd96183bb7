import sqlite3

import numpy as np
import pandas as pd
import pytest

from flared.domain.errors import StoreError
from flared.domain.tables import FLARE_REGIONS, FLARES, SHARP, Coverage, Records
from flared.domain.times import DAY, HOUR, MINUTE
from flared.store.database import MIGRATIONS
from flared.store.observations import Receipt
from flared.store.state import State
from tests.support import NOON
from tests.support.records import flare, flare_region, patch, snapshot


def test_the_database_is_in_wal_mode_and_fully_migrated(state):
    with sqlite3.connect(state.database.path) as connection:
        assert connection.execute("PRAGMA journal_mode").fetchone() == ("wal",)
        assert connection.execute("PRAGMA user_version").fetchone() == (len(MIGRATIONS),)
    assert [int(it.name[:3]) for it in MIGRATIONS] == list(range(1, len(MIGRATIONS) + 1))


def test_another_programs_database_is_left_alone(tmp_path):
    with sqlite3.connect(tmp_path / "flared.db") as connection:
        connection.execute("CREATE TABLE theirs (x)")
    with pytest.raises(StoreError, match="not flared's database"):
        State(tmp_path)


@pytest.mark.parametrize("write", ["receive", "load"])
def test_writing_twice_changes_nothing(state, clock, write):
    records = patch(1, NOON - 2 * HOUR, steps=3, MEANSHR=float("nan"))
    assert getattr(state.observations, write)(records) == Receipt(stored=3)
    clock.now += 60
    assert getattr(state.observations, write)(records) == Receipt(known=3)
    assert len(state.observations.read(SHARP, 0)) == 3


def test_a_revision_does_not_rewrite_what_was_known(state, clock):
    for flux in (1e-5, 2e-5, 1e-5):
        state.observations.receive(flare(NOON - HOUR, flux))
        clock.now += 60
    seen = snapshot(state, NOON - 1, NOON, NOON + 60, NOON + 120).flares(DAY)
    assert dict(zip(seen["sample"], seen["flux"], strict=True)) == {1: 1e-5, 2: 2e-5, 3: 1e-5}


def test_a_late_region_number_counts_from_its_arrival(state, clock):
    state.observations.receive(flare(NOON - HOUR, 1e-5))
    clock.now += HOUR
    state.observations.receive(flare_region(NOON - HOUR + MINUTE, 14419))
    assert snapshot(state, NOON, NOON + HOUR).flares(DAY)["noaa"].tolist() == [0, 14419]


def test_an_import_never_backdates_what_arrived_live(state, clock):
    state.observations.receive(flare(NOON - DAY, 1e-5))
    clock.now += HOUR
    state.observations.load(flare(NOON - DAY, 3e-5))
    state.observations.load(flare(NOON - DAY, 3e-5))
    stored = state.observations.read(FLARES, 0)[["received_at", "flux"]]
    assert stored.to_numpy().tolist() == [[NOON, 1e-5], [NOON + HOUR, 3e-5]]


def test_history_gets_assumed_arrivals_unless_it_has_real_ones(state):
    peak = NOON - DAY
    real = flare(peak + 2 * HOUR, 1e-6).rows.assign(received_at=peak + 9 * HOUR)
    for records in (
        flare(peak, 1e-6),
        flare(peak + HOUR, 1e-6, end=None),
        Records(FLARES, real),
        flare_region(peak, 14419),
        patch(1, peak),
    ):
        state.observations.load(records)
    rows = pd.concat([state.observations.read(it, 0) for it in (FLARES, FLARE_REGIONS, SHARP)])
    assert ((rows["received_at"] - rows["time"]) // MINUTE).tolist() == [15, 30, 420, 180, 72]
    assert rows["assumed"].tolist() == [True, True, False, True, True]


@pytest.mark.parametrize("write", ["receive", "load"])
def test_a_record_from_the_future_is_refused_and_counted(state, write):
    receipt = getattr(state.observations, write)(patch(1, NOON + 24 * MINUTE, steps=4))
    assert receipt == Receipt(stored=2, future=2)
    assert state.observations.span(SHARP) == (NOON - 12 * MINUTE, NOON)


def test_one_flare_from_two_satellites_is_one_flare(state, clock):
    state.observations.receive(flare(NOON - HOUR, 1.0e-5))
    clock.now += 60
    state.observations.receive(flare(NOON - HOUR + MINUTE, 1.1e-5))
    assert state.observations.current(FLARES, 0)["flux"].tolist() == [1.1e-5]


def test_the_peak_of_a_running_flare_may_move(state, clock):
    start = NOON - HOUR
    state.observations.receive(flare(start + 600, 1e-5, start=start, end=None))
    clock.now += 60
    state.observations.receive(flare(start + 2400, 4e-5, start=start))
    assert state.observations.current(FLARES, 0)["peak"].tolist() == [start + 2400]


def test_what_arrives_in_the_second_of_an_issue_is_not_part_of_it(state):
    issued_at = state.observations.seal()
    state.observations.receive(flare(NOON - HOUR, 1e-5))
    assert snapshot(state, issued_at, issued_at + 1).flares(DAY)["sample"].tolist() == [1]


def test_coverage_reads_back_as_it_was_known(state, clock):
    seen_live = {}
    for minutes, polled in [(0, 1), (10, 1), (30, 0), (100, 0), (300, 1), (310, 1), (400, 0)]:
        clock.now = NOON + minutes * MINUTE
        if polled:
            end = clock.now - 4 * MINUTE
            state.observations.receive_coverage(Coverage(end - 7 * DAY, end))
        seen_live[clock.now] = snapshot(state, clock.now).flare_coverage([DAY])[0, 0]
    assert [(DAY - it) / MINUTE for it in seen_live.values()] == [0, 0, 0, 64, 0, 0, 64]
    assert snapshot(state, *seen_live).flare_coverage([DAY])[:, 0].tolist() == [*seen_live.values()]
    assert len(state.observations.coverage()) == 2


def test_times_may_be_numpy_integers(state):
    state.observations.receive(flare(NOON - HOUR, 1e-5))
    assert len(snapshot(state, np.int64(NOON)).flares(DAY)) == 1

import re
from itertools import pairwise

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from flared.domain.sharp import CADENCE
from flared.domain.tables import SHARP, Records
from flared.domain.times import DAY, HOUR, MINUTE
from flared.sources.jsoc.gaps import Period, gaps, in_days
from flared.sources.jsoc.keywords import read_tai
from tests.support import NOON
from tests.support.upstream import edited, sky_of, status

LAG = 72 * MINUTE


def one_patch(since, until, **values):
    times = range(since - 37, until, CADENCE)
    return pd.DataFrame({"time": times, "nrt": 1, "harp": 7, "USFLUX": 1e22, **values})


@pytest.fixture
def sun():
    return sky_of({SHARP: one_patch(NOON - 9 * DAY, NOON + 40 * DAY)})


def periods(upstream):
    """What was asked for since the last call."""
    found = [re.search(r"nrt\[\]\[(.*)-(.*)\]", it).groups() for it in upstream.asked()]
    upstream.requests.clear()
    return [Period(*map(read_tai, it)) for it in found]


def slots_lacking(state, clock):
    expected = one_patch(NOON - 4 * DAY, clock.now - LAG)["time"]
    return len(set(expected) - set(state.observations.current(SHARP, 0)["time"]))


def test_a_first_start_takes_four_days_newest_first_and_then_overlaps(
    start, upstream, state, clock
):
    sharp = start("jsoc_sharp")
    assert sharp.poll()
    assert periods(upstream) == [(NOON - (n + 1) * DAY, NOON - n * DAY) for n in range(4)]
    assert (slots_lacking(state, clock), sharp.health.newest) == (0, NOON - LAG - 37)
    assert not start("jsoc_sharp").poll()
    assert periods(upstream) == [(NOON - LAG - 2 * HOUR, NOON)]


def test_a_slot_that_fills_late_is_completed(start, upstream, state, clock):
    sharp = start("jsoc_sharp")
    sharp.poll()
    both = [one_patch(NOON - 2 * HOUR, NOON, harp=it) for it in (7, 8)]
    upstream.sky = sky_of({SHARP: pd.concat(both)})
    assert sharp.poll()
    assert state.observations.read(SHARP, sharp.health.newest)["harp"].tolist() == [7, 8]


@pytest.mark.parametrize("restarts", [False, True])
def test_a_long_outage_is_caught_up_in_bounded_steps(start, upstream, state, clock, restarts):
    sharp = start("jsoc_sharp")
    sharp.poll()
    clock.now += 14 * DAY + 5 * HOUR
    for _ in range(4):
        periods(upstream)
        sharp = start("jsoc_sharp") if restarts else sharp
        sharp.poll()
        asked = periods(upstream)
        assert len(asked) <= 5
        assert max(it.end - it.start for it in asked) <= DAY
        assert not sharp.health.is_stale(clock.now)
    assert slots_lacking(state, clock) == 0


@pytest.mark.parametrize("outage", [21 * HOUR, 22 * HOUR, 25 * HOUR, 3 * DAY])
def test_an_interruption_after_the_first_query_leaves_no_hole(
    start, upstream, state, clock, outage
):
    start("jsoc_sharp").poll()
    clock.now += outage

    def only_once(upstream, request):
        upstream.faults["jsoc_info"] = status(500)
        request.send_json(upstream.document(request.path))

    upstream.faults["jsoc_info"] = only_once
    start("jsoc_sharp").poll()
    assert slots_lacking(state, clock) > 0
    upstream.clear()
    start("jsoc_sharp").poll()
    assert slots_lacking(state, clock) == 0


def test_a_day_that_fails_holds_up_nothing_else(start, upstream, state, clock):
    upstream.faults["[2026.04.18_12"] = edited(lambda _: {"status": 6, "error": "Too large"})
    sharp = start("jsoc_sharp")
    for _ in range(3):
        assert sharp.poll()
        clock.now += CADENCE
    assert "Too large [status=6]" in sharp.health.error
    upstream.clear()
    sharp.poll()
    assert (slots_lacking(state, clock), sharp.health.error) == (0, None)


def test_a_frozen_series_is_asked_politely_and_caught_up_when_it_thaws(
    start, upstream, state, clock
):
    sharp = start("jsoc_sharp")
    sharp.poll()
    upstream.clock = lambda: NOON
    clock.now += 3 * DAY
    sharp.poll()
    periods(upstream)
    assert [sharp.poll(), sharp.poll()] == [False, False]
    assert len(periods(upstream)) == 2
    assert (sharp.health.error, sharp.health.is_stale(clock.now)) == (None, True)
    upstream.clock = clock
    sharp.poll()
    assert slots_lacking(state, clock) == 0


def test_a_gap_that_jsoc_fills_later_is_found(start, upstream, sun, state, clock):
    rows = sun(SHARP, 0, NOON + DAY)
    upstream.sky = sky_of({SHARP: rows[~rows["time"].between(NOON - DAY, NOON - 18 * HOUR)]})
    sharp = start("jsoc_sharp")
    sharp.poll()
    upstream.sky = sun
    clock.now += 3 * HOUR
    sharp.poll()
    assert slots_lacking(state, clock) == 0


def test_a_start_searches_old_records_for_gaps_a_month_at_each_poll(start, upstream, state):
    held = one_patch(NOON - 70 * DAY, NOON - LAG)
    hole = held["time"].between(NOON - 50 * DAY, NOON - 50 * DAY + 6 * HOUR)
    state.observations.receive(Records(SHARP, held[~hole]))
    upstream.sky = sky_of({SHARP: held})
    sharp = start("jsoc_sharp")
    lacking = []
    for _ in range(2):
        sharp.poll()
        lacking.append(len(held) - len(state.observations.current(SHARP, 0)))
    assert lacking == [hole.sum(), 0]


def test_definitive_records_are_neither_health_nor_bookmark(start, state, clock):
    state.observations.receive(Records(SHARP, one_patch(NOON - 5 * DAY, NOON, nrt=0)))
    sharp = start("jsoc_sharp")
    assert sharp.health.newest is None
    sharp.poll()
    assert sharp.health.stored == len(one_patch(NOON - 4 * DAY, NOON - LAG))


def test_records_outside_the_period_are_trimmed_and_future_ones_counted(start, upstream, state):
    times = ["2026.04.01_00:00:00_TAI", "2026.04.20_09:00:00_TAI", "2031.01.01_00:00:00_TAI"]
    keywords = [{"name": "T_REC", "values": times}, {"name": "HARPNUM", "values": ["7"] * 3}]
    upstream.faults["04.20_12"] = edited(lambda _: {"status": 0, "keywords": keywords})
    sharp = start("jsoc_sharp")
    sharp.poll()
    assert state.observations.span(SHARP) == (NOON - 4 * DAY - 37, NOON - 3 * HOUR - 37)
    assert sharp.health.future == 1


@given(st.integers(1, 100 * DAY))
def test_pieces_tile_a_period_and_are_never_slivers(length):
    pieces = list(in_days(Period(0, length)))
    assert (pieces[0].end, pieces[-1].start) == (length, 0)
    assert all(newer.start == older.end for newer, older in pairwise(pieces))
    assert all(min(length, DAY // 2) <= it.end - it.start <= DAY for it in pieces)


@given(st.sets(st.integers(0, 200).map(lambda slot: slot * CADENCE), min_size=2))
def test_every_gap_of_over_two_hours_is_found(times):
    def newest_until(until):
        return max((it for it in times if it <= until), default=None)

    found = list(gaps(newest_until, Period(-1, max(times)), first=max(times)))
    for before, after in pairwise(sorted(times)):
        if after - before > 2 * HOUR:
            assert any(it.start <= before and after <= it.end for it in found)

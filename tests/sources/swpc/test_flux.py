import re

import pytest

from flared.domain.tables import FLUX
from flared.domain.times import DAY, HOUR, MINUTE, format_time
from flared.snapshot.flux import first_satellite
from tests.support.upstream import body, edited, hang, status

LAG = 4 * MINUTE


def files(upstream):
    """The flux files asked for since the last call, such as ``p7-day``."""
    asked = [re.search(r"goes/(.).*xrays-(.*)\.json", it) for it in upstream.asked("xrays")]
    upstream.requests.clear()
    return [it[1] + it[2] for it in asked]


def minutes_lacking(state, clock, span):
    held = state.observations.current(FLUX, clock.now - span)["time"]
    return len(set(range(clock.now - span, clock.now - LAG + 1, MINUTE)) - set(held))


def zeroed(since, until):
    period = format_time(since), format_time(until)
    return edited(
        lambda rows: [
            {**it, "flux": 0.0} if period[0] <= it["time_tag"] <= period[1] else it for it in rows
        ]
    )


def test_a_week_at_first_and_then_the_smallest_file(start, upstream, state, clock):
    flux = start("swpc_flux")
    assert flux.poll()
    assert minutes_lacking(state, clock, 7 * DAY) == 0
    assert not flux.poll()
    clock.now += MINUTE
    assert flux.poll()
    assert files(upstream) == ["p7-day", "p6-hour", "p6-hour"]
    assert (flux.health.newest, flux.health.error) == (clock.now - LAG, None)


def test_a_restart_takes_the_smallest_file_that_closes_the_gap(start, upstream, state, clock):
    start("swpc_flux").poll()
    files(upstream)
    for down, size in [(3 * HOUR, "6-hour"), (7 * HOUR, "1-day"), (2 * DAY, "3-day")]:
        clock.now += down
        flux = start("swpc_flux")
        assert flux.health.newest == clock.now - down - LAG
        flux.poll()
        assert files(upstream) == [f"p{size}"]
    assert minutes_lacking(state, clock, 7 * DAY) == 0


def test_an_outage_is_caught_up_in_the_first_poll_after_it(start, upstream, state, clock):
    flux = start("swpc_flux")
    flux.poll()
    upstream.faults["xrays"] = status(500)
    assert not flux.poll()
    clock.now += 2 * DAY
    upstream.clear()
    files(upstream)
    assert flux.poll()
    assert files(upstream) == ["p6-hour", "p3-day"]
    assert minutes_lacking(state, clock, 7 * DAY) == 0


def test_a_broken_big_file_hides_nothing_and_its_hole_is_filled_later(
    start, upstream, state, clock
):
    upstream.faults["7-day"] = body(b'[{"time_tag": "2026')
    upstream.faults["3-day"] = status(404)
    flux = start("swpc_flux")
    assert flux.poll()
    assert minutes_lacking(state, clock, DAY) == 0
    assert "xrays-7-day.json: the answer is not whole JSON" in flux.health.error
    files(upstream)
    for _ in range(10):
        clock.now += MINUTE
        assert flux.poll()
    asked = files(upstream)
    assert (asked.count("p6-hour"), asked.count("p1-day"), asked.count("p7-day")) == (10, 0, 3)
    upstream.clear()
    clock.now += 16 * MINUTE
    flux.poll()
    assert (minutes_lacking(state, clock, 7 * DAY), flux.health.error) == (0, None)


def test_a_hole_is_remembered_across_a_restart(start, upstream, state, clock):
    upstream.faults["-day"] = status(404)
    start("swpc_flux").poll()
    upstream.clear()
    start("swpc_flux").poll()
    assert minutes_lacking(state, clock, 7 * DAY) == 0


def test_a_larger_file_stands_in_for_a_missing_small_one(start, upstream, clock):
    upstream.faults["6-hour"] = status(404)
    flux = start("swpc_flux")
    flux.poll()
    clock.now += MINUTE
    assert flux.poll()
    assert files(upstream) == ["p7-day", "p6-hour", "p1-day"]


def test_a_hole_that_swpc_has_too_is_asked_for_once(start, upstream, state, clock):
    upstream.faults["xrays"] = zeroed(clock.now - 2 * DAY, clock.now - DAY)
    start("swpc_flux").poll()
    flux = start("swpc_flux")
    for _ in range(3):
        flux.poll()
    assert files(upstream) == ["p7-day", "p3-day", "p6-hour", "p6-hour"]
    assert minutes_lacking(state, clock, 7 * DAY) == 1441


@pytest.mark.parametrize("trouble", ["failing", "hanging", "frozen", "dropouts"])
def test_the_secondary_stands_in_until_the_primary_is_back(start, upstream, state, clock, trouble):
    flux = start("swpc_flux", timeout="2s" if trouble == "hanging" else "20s")
    upstream.faults["-day"] = edited(lambda rows: rows[-800:])
    flux.poll()
    until = clock.now - LAG
    upstream.faults["primary/xrays"] = {
        "failing": status(500),
        "hanging": hang,
        "frozen": edited(lambda rows: [it for it in rows if it["time_tag"] <= format_time(until)]),
        "dropouts": zeroed(until + 1, until + DAY),
    }[trouble]
    steps = 1 if trouble == "dropouts" else 10
    clock.now += steps * MINUTE
    assert flux.poll()
    assert (flux.health.error is None) == (trouble in ("frozen", "dropouts"))
    assert [it for it in files(upstream) if it.startswith("s")] == ["s6-hour"]
    upstream.clear()
    clock.now += MINUTE
    flux.poll()
    assert files(upstream) == ["p6-hour"]
    used = first_satellite(state.observations.read(FLUX, until))
    assert used["satellite"].tolist() == [18, *[19] * steps, 18]
    assert (state.observations.read(FLUX, 0)["long"] > 0).all()


def test_a_frozen_feed_is_stale_though_it_answers_and_is_caught_up(start, upstream, state, clock):
    flux = start("swpc_flux")
    flux.poll()
    frozen_at = clock.now
    upstream.clock = lambda: frozen_at
    clock.now += 20 * HOUR
    files(upstream)
    flux.poll()
    assert not flux.poll()
    assert files(upstream) == ["p6-hour", "s6-hour"] * 2
    assert (flux.health.error, flux.health.is_stale(clock.now)) == (None, True)
    upstream.clock = clock
    flux.poll()
    assert (minutes_lacking(state, clock, DAY), flux.health.is_stale(clock.now)) == (0, False)


def test_future_and_malformed_rows_are_counted_and_do_not_look_fresh(start, upstream, clock):
    future = {"time_tag": "2031-01-01T00:00:00Z"}
    upstream.faults["xrays"] = edited(lambda rows: [*rows[-20:], {**rows[-1], **future}, {}])
    flux = start("swpc_flux")
    flux.poll()
    health = flux.health
    assert (health.stored, health.future, health.skipped) == (10, 1, 1)
    assert (health.newest, files(upstream)) == (clock.now - LAG, ["p7-day"])

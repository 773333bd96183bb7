import pytest

from flared.domain.tables import FLARES, SHARP
from flared.domain.times import DAY, HOUR, MINUTE
from tests.support import NOON
from tests.support.records import flare, patch


@pytest.mark.parametrize("ahead", [HOUR, 3650 * DAY])
def test_what_arrived_under_a_clock_ahead_is_seen_once_it_is_put_right(state, clock, ahead):
    store = state.observations
    store.receive(flare(NOON - HOUR, 1e-5))
    clock.now += ahead
    store.seal()
    for flux in (3e-5, 2e-5):
        clock.now += MINUTE
        store.receive(flare(NOON - HOUR, flux))
    store.receive(patch(1, NOON - 2 * HOUR))
    clock.now -= ahead
    now = store.seal()
    assert len(store.read(SHARP, 0, received_by=now)) == 1
    revisions = store.read(FLARES, 0)[["received_at", "flux"]].to_numpy().tolist()
    assert revisions == [[NOON, 1e-5], [now, 2e-5]]


def test_a_clock_that_falls_behind_moves_no_arrival(state, clock):
    store = state.observations
    store.receive(patch(1, NOON - HOUR, steps=30))
    store.seal()
    clock.now -= 3 * HOUR
    store.seal()
    assert set(store.read(SHARP, 0)["received_at"]) == {NOON}

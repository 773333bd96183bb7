import numpy as np
import pandas as pd

from flared.domain.tables import Coverage
from flared.domain.targets import Targets
from flared.domain.times import DAY, HOUR
from flared.verify.baselines import Persistence, TrailingRate
from flared.verify.outcomes import Outcomes
from tests.support import NOON
from tests.support.records import flare, flare_region, load, patch, snapshot

THEN = NOON - 10 * DAY
TARGETS = Targets.of(["C1", "M1"], ["0h-24h", "24h-48h"])


def labels(state, **sample):
    row = {"issued_at": THEN, "scope": "disk", "nrt": 1, "harp": 0, "noaa": "", **sample}
    return Outcomes(state.observations, THEN, NOON).labels(pd.DataFrame([row]), TARGETS)[0]


def test_a_flare_belongs_to_the_window_that_holds_its_peak(state):
    state.observations.load_coverage(Coverage(THEN - DAY, NOON))
    load(
        state, flare(THEN, 1e-6), flare(THEN + DAY, 1e-5), flare(THEN - 180, 1e-4, end=THEN + HOUR)
    )
    assert labels(state).tolist() == [[1, 1], [0, 1]]


def test_outside_coverage_and_below_its_floor_nothing_is_known(state):
    state.observations.load_coverage(Coverage(THEN, THEN + 30 * HOUR, min_flux=1.43e-6))
    load(state, flare(THEN + 25 * HOUR, 1e-4))
    np.testing.assert_array_equal(labels(state), [[np.nan, np.nan], [0, np.nan]])


def test_a_patch_is_credited_with_a_number_that_it_gets_later_in_its_own_series(state):
    state.observations.load_coverage(Coverage(THEN, NOON))
    load(state, flare(THEN + HOUR, 1e-5), flare_region(THEN + HOUR, 14001))
    load(state, patch(5, THEN + 38 * HOUR, noaa="14001"))
    assert labels(state, scope="region", harp=5)[1].tolist() == [1, 0]
    assert labels(state, scope="region", noaa="14000 14001")[1].tolist() == [1, 0]
    assert labels(state, scope="region", harp=5, nrt=0)[1].tolist() == [0, 0]


def test_baselines(state):
    state.observations.load_coverage(Coverage(NOON - 9 * DAY, NOON))
    for hours, flux in [(5, 2e-6), (30, 1e-5), (31, 1e-5), (80, 1e-5)]:
        load(state, flare(NOON - hours * HOUR, flux))
    view = snapshot(state, NOON)
    assert Persistence().predict(view, TARGETS).disk.probability.tolist() == [[[1, 1], [0, 0]]]
    assert TrailingRate().predict(view, TARGETS).disk.probability[0, :, 0].tolist() == [0.3, 0.2]

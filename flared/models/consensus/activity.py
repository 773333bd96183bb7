"""Flare activity: fading sums over the flare list, as daily rates over the time that is known."""

import numpy as np
import pandas as pd

from flared.domain.arrays import Floats
from flared.domain.times import DAY, HOUR
from flared.snapshot.snapshot import Snapshot

# Ages are binned, finely for recent flares, so that one histogram serves every kernel.
AGE_EDGES = np.unique(
    np.concatenate(
        [
            np.arange(0, 6 * HOUR, HOUR // 2),
            np.arange(6 * HOUR, DAY, 2 * HOUR),
            np.arange(DAY, 3 * DAY, 6 * HOUR),
            np.arange(3 * DAY, 34 * DAY, DAY),
            np.arange(34 * DAY, 83 * DAY, 8 * DAY),
        ]
    )
)
MAX_AGE = int(AGE_EDGES[-1])
_AGES = (AGE_EDGES[:-1] + AGE_EDGES[1:]) / 2
_BIN_OF_HALF_HOUR = np.searchsorted(AGE_EDGES, np.arange(0, MAX_AGE, HOUR // 2), "right") - 1

# The weakest flare that every year's list has: a C1.0 on the scale of the older satellites.
LISTED = 1.42e-6


def fading(timescale: float, max_age: float = MAX_AGE) -> Floats:
    return np.exp(-_AGES / timescale) * (max_age > _AGES)


def between(youngest: float, oldest: float) -> Floats:
    return ((youngest < _AGES) & (oldest > _AGES)).astype(float)


def measures(flux: Floats) -> dict[str, Floats]:
    """Ways to weigh a flare. ``power`` grows as the root of its flux, and is 1 for a C1."""
    return {
        "c": (flux >= LISTED).astype(float),
        "c5": (flux >= 5e-6).astype(float),
        "m": (flux >= 1e-5).astype(float),
        "power": np.sqrt(np.minimum(flux, 3e-4) / 1e-6) * (flux >= LISTED),
        "small": (flux < LISTED).astype(float),
    }


def by_age(flares: pd.DataFrame, count: int) -> dict[str, Floats]:
    """For each measure, its sum shaped (samples, age bins)."""
    bins = len(_AGES)
    cell = flares["sample"].to_numpy() * bins + _BIN_OF_HALF_HOUR[flares["age"] // (HOUR // 2)]
    return {
        name: np.bincount(cell, weights, count * bins).reshape(count, bins)
        for name, weights in measures(flares["flux"].to_numpy()).items()
    }


class Exposure:
    """For each issue time, the days of each age bin for which the flare list is known."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._days = np.diff(snapshot.flare_coverage(AGE_EDGES), axis=1) / DAY

    def days(self, kernel: Floats) -> Floats:
        """The known days under a kernel; NaN where less than half of it is known.

        Dividing by this is what keeps unknown history from reading as quiet history.
        """
        known = self._days @ kernel
        return np.where(known >= 0.5 * np.diff(AGE_EDGES) / DAY @ kernel, known, np.nan)


def log_rate(sums: Floats, kernel: Floats, days: Floats, prior: float = 0.3) -> Floats:
    """The logarithm of a daily rate, with a fraction of a flare added so that none is not −∞."""
    return np.log((sums @ kernel + prior) / days)

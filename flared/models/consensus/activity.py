"""Flare activity: fading sums over the flare list, as daily rates over the time that is known."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from flared.domain.arrays import Floats, Mask
from flared.domain.columns import Columns
from flared.domain.times import DAY, HOUR, MINUTE
from flared.snapshot.snapshot import Snapshot

Features = dict[str, Floats]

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

# A new install knows a week of flares, so only the features of the longer past reach further.
WEEK = 7 * DAY

# The weakest flare that every year's list has: a C1.0 on the scale of the older satellites.
LISTED = 1.42e-6


def younger(flares: Columns, age: int) -> Columns:
    return flares.rows(flares["age"] < age)


def fading(timescale: float, max_age: float = WEEK) -> Floats:
    return np.exp(-_AGES / timescale) * (max_age > _AGES)


def between(youngest: float, oldest: float) -> Floats:
    return ((youngest < _AGES) & (oldest > _AGES)).astype(float)


def _sizes(flares: Columns) -> Floats:
    """Each flare's flux in units of a C1, capped so that no single one dominates; 0 if small."""
    flux = flares["flux"]
    return np.minimum(flux, 3e-4) / 1e-6 * (flux >= LISTED)


def _lengths(flares: Columns) -> Floats:
    """Each flare's duration in units of a typical one."""
    typical = 15 * MINUTE
    return np.nan_to_num(flares["duration"], nan=typical).clip(2 * MINUTE, 2 * HOUR) / typical


# Ways to weigh a flare.
_MEASURES: dict[str, Callable[[Columns], ArrayLike]] = {
    "small": lambda flares: flares["flux"] < LISTED,
    "c": lambda flares: flares["flux"] >= LISTED,
    "c5": lambda flares: flares["flux"] >= 5e-6,
    "m": lambda flares: flares["flux"] >= 1e-5,
    "power": lambda flares: np.sqrt(_sizes(flares)),
    "fluence": lambda flares: np.sqrt(_sizes(flares) * _lengths(flares)),
    "magnitude": lambda flares: np.log(np.maximum(flares["flux"] / LISTED, 1)),
}


def by_age(flares: Columns, count: int, *measures: str) -> dict[str, Floats]:
    """For each measure, its sums shaped (samples, age bins)."""
    bins = len(_AGES)
    cell = flares["sample"] * bins + _BIN_OF_HALF_HOUR[flares["age"] // (HOUR // 2)]
    weights = {name: np.asarray(_MEASURES[name](flares), float) for name in measures}
    return {
        name: np.bincount(cell, it, count * bins).reshape(count, bins).astype(float, copy=False)
        for name, it in weights.items()
    }


class Exposure:
    """For each issue time, the days of each age bin for which the flare list is known.

    Dividing by them is what keeps unknown history from reading as quiet history.
    """

    def __init__(self, snapshot: Snapshot) -> None:
        self._days = np.diff(snapshot.flare_coverage(AGE_EDGES), axis=1) / DAY
        self.is_current: Mask = np.isfinite(self.past_days(between(0, DAY)))

    def past_days(self, kernel: Floats) -> Floats:
        """The known days under a kernel; NaN where less than half of it is known."""
        known = self._days @ kernel
        return np.where(known >= 0.5 * np.diff(AGE_EDGES) / DAY @ kernel, known, np.nan)

    def days(self, kernel: Floats) -> Floats:
        """The same for recent activity, which is unknown once half of the last day is."""
        return np.where(self.is_current, self.past_days(kernel), np.nan)


def log_rate(sums: Floats, kernel: Floats, days: Floats) -> Floats:
    """The logarithm of a daily rate, with a fraction of a flare added so that none is not −∞."""
    return np.log((sums @ kernel + 0.3) / days)

"""Whether flares come as often as a model says."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from flared.domain.arrays import Floats
from flared.store.verification import BIN

# The bins' inner edges. They are narrow at the bottom, where most forecasts of large flares lie.
BIN_EDGES = (0.01, 0.03, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)

# About as long as one region's run of flares.
_SPELL_DAYS = 7
_MIN_SPELLS = 4
# Flares cluster, so their counts vary at least this many times more than independent ones would.
_MIN_DISPERSION = 2.0


class Bin(NamedTuple):
    """A point of a reliability diagram: the mean probability, and how often a flare followed."""

    probability: float
    frequency: float
    samples: int


@dataclass(frozen=True)
class Calibration:
    """Events that came and that were expected, each over its day's number of issue times.

    Attributes:
        slip: Observed minus expected, in standard errors; None with under four weeks of days.
    """

    observed: float
    expected: float
    slip: float | None
    reliability: tuple[Bin, ...]


def binned(probability: Floats, outcome: Floats) -> bytes:
    """The sums of each occupied bin, as they are stored."""
    bins, place = np.unique(np.digitize(probability, BIN_EDGES), return_inverse=True)
    sums = (np.bincount(place, it) for it in (None, outcome, probability))
    return np.rec.fromarrays([bins, *sums], BIN).tobytes()


def calibration(tallies: Mapping[str, np.ndarray]) -> Calibration:
    """From the columns of one model's tallies in one contest."""
    day = np.unique(tallies["day"], return_inverse=True)[1]
    samples, observed, expected = (
        np.bincount(day, tallies[it] / tallies["issues"]).astype(float)
        for it in ("samples", "events", "expected")
    )
    return Calibration(
        float(observed.sum()),
        float(expected.sum()),
        slip(samples, observed, expected),
        _reliability(np.frombuffer(b"".join(tallies["bins"]), BIN)),
    )


def slip(samples: Floats, observed: Floats, expected: Floats) -> float | None:
    """From each day's sums. The standard error is the scatter between weeks, or a floor.

    So one wild week is no slip, however wild, and nor is a lack of events where few were due.
    """
    days = len(observed)
    if (spells := days // _SPELL_DAYS) < _MIN_SPELLS:
        return None
    excess = np.bincount(np.arange(days) * spells // days, observed - expected)
    rate = (observed.sum() + expected.sum()) / (2 * samples.sum())
    floor = _MIN_DISPERSION * max(samples.sum() * rate * (1 - rate), 1)
    return float(excess.sum() / np.sqrt(max(spells * excess.var(ddof=1), floor)))


def _reliability(bins: np.ndarray) -> tuple[Bin, ...]:
    sums = (np.bincount(bins["bin"], bins[it]).tolist() for it in ("samples", "events", "expected"))
    return tuple(
        Bin(expected / samples, events / samples, int(samples))
        for samples, events, expected in zip(*sums, strict=True)
        if samples
    )

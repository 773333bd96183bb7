"""JSOC stamps its records in TAI, which runs ahead of UTC by the leap seconds."""

from functools import cache

import erfa
import numpy as np
from numpy.typing import ArrayLike

from flared.domain.arrays import Ints


@cache
def _leap_seconds() -> tuple[Ints, Ints]:
    table = erfa.leap_seconds.get()
    months = (table["year"] - 1970) * 12 + table["month"] - 1
    starts = months.astype("datetime64[M]").astype("datetime64[s]").astype(np.int64)
    return starts, table["tai_utc"].round().astype(np.int64)


def utc_to_tai(times: ArrayLike) -> Ints:
    """What the TAI clock read, in seconds from 1970, at each UTC time."""
    starts, offsets = _leap_seconds()
    utc = np.asarray(times, np.int64)
    return utc + offsets[np.searchsorted(starts, utc, "right") - 1]


def tai_to_utc(readings: ArrayLike) -> Ints:
    """The UTC time of each reading of the TAI clock."""
    starts, offsets = _leap_seconds()
    tai = np.asarray(readings, np.int64)
    return tai - offsets[np.searchsorted(starts + offsets, tai, "right") - 1]
